package edit_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"interlock/internal/domain/edit"
	"interlock/internal/domain/run"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

func catalog(t testing.TB) contract.Catalog {
	type closing struct {
		Numbers    []int  `json:"numbers"`
		Repository string `json:"repository"`
		Resolution string `json:"resolution"`
	}
	published, err := tool.Publish(rig.Tool(tool.Spec[closing, struct{}]{
		Name: "close_tickets", Version: 1, Purpose: "Closes.", Risk: contract.Read,
		Execute: func(context.Context, tool.Call, closing) (struct{}, error) { return struct{}{}, nil },
	}))
	testkit.Must(t, err)
	files := rig.Contracts(t)
	files["tool-close/contract.json"] = &fstest.MapFile{Data: published}
	tools, err := contract.Open(files)
	testkit.Must(t, err)
	return tools
}

// fill returns what a form makes of some of its fields being changed, by label.
func fill(t *testing.T, tool, arguments string, changed map[string]string) string {
	form, err := edit.New(catalog(t), run.Approval{Tool: tool, Arguments: []byte(arguments)})
	testkit.Must(t, err)
	var typed []string
	for _, field := range form.Fields {
		text, given := changed[field.Label]
		if !given {
			text = field.Initial
		}
		typed = append(typed, text)
	}
	proposal, mistakes := form.Read(typed)
	return fmt.Sprint(string(proposal.Arguments), proposal.Changes, mistakes)
}

func TestAnAmountIsTypedAndShownInOrdinaryUnits(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ amount, currency, want string }{
		{"40.00", "gbp", `"amount_minor":4000,"currency":"gbp","payment_id":"pi_1","reason":"r"}[{Amount 240.00 GBP 40.00 GBP}]`},
		{"40", "jpy", `{Amount 240.00 GBP 40 JPY} {currency "gbp" "jpy"}`},
		{"240.00", "kwd", `"amount_minor":240000`},
		{"240.00", "jpy", "0:JPY has no decimals"},
		{"1,000", "gbp", "0:1,000 is ambiguous"},
		{"240", "GBP", "-1:the edit changes nothing"},
		{"0", "gbp", "amount_minor"},
	} {
		const refund = `{"amount_minor":24000,"currency":"gbp","payment_id":"pi_1","reason":"r"}`
		if got := fill(t, "refund_payment", refund, map[string]string{"Amount": c.amount, "currency": c.currency}); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAnAmountThatIsNotMoneyIsJSON(t *testing.T) {
	t.Parallel()
	const closing = `{"numbers":[1,2],"repository":"example/support","resolution":"completed"}`
	for typed, want := range map[string]string{"[2]": "{numbers [1,2] [2]}", "1, 2": "must be JSON"} {
		if got := fill(t, "close_tickets", closing, map[string]string{"numbers": typed}); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", typed, got)
		}
	}
}

func TestWithNoContractThereIsNoForm(t *testing.T) {
	t.Parallel()
	if _, err := edit.New(catalog(t), run.Approval{Tool: "credit", Arguments: []byte(`{"cents":1}`)}); err == nil || !strings.Contains(err.Error(), "units") {
		t.Errorf("got %v", err)
	}
}
