package worker_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
)

func quoted(text string) string {
	encoded, _ := json.Marshal(text) // Strings always encode.
	return string(encoded)
}

func refundOf(amount string) string {
	return `{"payment_id":"pi_mug","amount_minor":` + amount + `,"currency":"gbp","reason":"Broken"}`
}

func TestF40EverySpellingOfACallIsTheSameEffect(t *testing.T) {
	t.Parallel()
	for name, input := range map[string]string{
		"a quoted number":  refundOf(`"700"`),
		"an exponent":      refundOf(`7e2`),
		"a string":         quoted(refundOf("700")),
		"a fence":          quoted("```json\n" + refundOf(`"700"`) + "\n```"),
		"a wrapper":        `{"arguments":` + refundOf("700") + `}`,
		"the tool's name":  `{"refund_payment":{"input":` + quoted(refundOf("700")) + `}}`,
		"a call in a call": `{"name":"refund_payment","parameters":` + refundOf("700") + `}`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rig.New(t, rig.Config{})
			r.Model.Play(Call(Use("refund_payment", input)), Call(rig.Refund("pi_mug", 700)), Say("Done."))
			view := r.Run(rig.Request("a"))
			r.WantEnd(view, run.FinalAnswer, "")
			r.WantRefunds(1, 1)
			r.WantResults("ALREADY_APPLIED")
			if action := view.Actions[0]; action.Status != "succeeded" || !strings.Contains(string(action.Arguments), `"amount_minor":700`) {
				t.Errorf("the first action is %+v", action)
			}
			r.Replay(view.ID)
		})
	}
}

func TestF40AnAmountIsNeverGuessed(t *testing.T) {
	t.Parallel()
	for _, amount := range []string{`"7.00"`, `"£7"`, `"007"`, `"1,000"`, `"7e2"`, `""`, `null`, `[700]`} {
		r := rig.New(t, rig.Config{})
		r.Model.Play(Call(Use("refund_payment", refundOf(amount))), Say("Sorry."))
		r.Run(rig.Request("a"))
		r.WantRefunds(0, 0)
		if result := r.Model.Last().Results()[0]; !strings.Contains(result, `amount_minor\" must be an integer`) {
			t.Errorf("for %s the model is told %s", amount, result)
		}
	}
}

func TestF40SpellingsOfOneCallAreAStall(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Config{})
	notes := `{"plan":["a"]}`
	r.Model.Play(Call(Use("keep_notes", notes)), Call(Use("keep_notes", `{"plan":"[\"a\"]","goal":null}`)), Call(Use("keep_notes", `{"input":`+notes+`}`)), Say("Done."))
	r.WantEnd(r.Run(rig.Request("a")), run.Stalled, "repeated_call")
}

func TestF40AnAnswerIsUnwrappedWithoutARepair(t *testing.T) {
	t.Parallel()
	whole := "{" + vague + "}"
	listQuoted := strings.Replace(whole, `["What?","Where?"]`, quoted(`["What?","Where?"]`), 1)
	for name, reply := range map[string]Response{
		"no wrapper":       Call(Use("submit_output", whole)),
		"two wrappers":     Call(Use("submit_output", `{"output":{"output":`+whole+`}}`)),
		"a string":         Call(Use("submit_output", `{"output":`+quoted(whole)+`}`)),
		"a fenced string":  Call(Use("submit_output", `{"output":`+quoted("```\n"+whole+"\n```")+`}`)),
		"a quoted list":    Call(Use("submit_output", `{"output":`+listQuoted+`}`)),
		"fenced text":      Say("```json\n" + whole + "\n```"),
		"text, in wrapper": Say(`{"output":` + whole + `}`),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := triage(t)
			r.Model.Respond(func(Request) Response { return reply })
			view := r.Run(report("a"))
			want := fmt.Sprintf(`{"clarifying_questions":["What?","Where?"],"classification":"too_vague_request_more_info","interpretation":"Something fails.",`+
				`"original_input":"Request a","report_id":%q}`, view.ID)
			if string(view.Output) != want || view.Usage.Steps != 1 {
				t.Errorf("after %d steps the output is %s, and the error %v", view.Usage.Steps, view.Output, view.Error)
			}
			r.Replay(view.ID)
		})
	}
}
