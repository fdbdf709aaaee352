package edit_test

import (
	"strings"
	"testing"

	"interlock/internal/domain/edit"
	"interlock/internal/domain/run"
	"interlock/internal/test/testkit"
)

func FuzzEditForm(f *testing.F) {
	f.Add(true, "40,00|gbp|pi_mug|Broken\r\nin two")
	f.Add(false, "1, 2\n3|a/b|done")
	tools := catalog(f)
	f.Fuzz(func(t *testing.T, refund bool, typed string) {
		asked := run.Approval{Tool: "close_tickets", Arguments: []byte(`{"numbers":[1],"repository":"a/b","resolution":"r"}`)}
		if refund {
			asked = run.Approval{Tool: "refund_payment", Arguments: []byte(`{"payment_id":"pi_mug","amount_minor":500,"currency":"gbp","reason":"r"}`)}
		}
		form, err := edit.New(tools, asked)
		testkit.Must(t, err)
		texts := make([]string, len(form.Fields))
		copy(texts, strings.Split(typed, "|"))
		proposal, mistakes := form.Read(texts)
		if _, rejection := tools[asked.Tool].CheckInput(proposal.Arguments); len(mistakes) == 0 && rejection != nil {
			t.Fatalf("%q proposed %s, which the tool refuses: %v", texts, proposal.Arguments, rejection.Error)
		}
	})
}
