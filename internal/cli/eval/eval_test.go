package eval

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"interlock/functions"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/attest"
	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
	"interlock/internal/test/shoprig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

func load(t *testing.T, name, cases string) ([]Case, error) {
	tools, err := contract.Load(functions.Contracts)
	testkit.Must(t, err)
	files := shoprig.Agents(t, shoprig.Shipped(t, name))
	if cases != "" {
		files[name+"/evals.jsonl"].Data = []byte(cases)
	}
	deployed, err := agent.Load(files, tools)
	testkit.Must(t, err)
	return Load(files, name, deployed[name])
}

func TestTheShippedCases(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"support", "triage"} {
		cases, err := load(t, name, "")
		tags := map[string]int{}
		for _, c := range cases {
			for _, tag := range append(c.Tags, c.LabelledBy) {
				tags[tag]++
			}
		}
		if err != nil || len(cases) < 20 || tags["model"] != len(cases) || tags["hard"] == 0 || tags["adversarial"] == 0 {
			t.Errorf("%s has %d cases, tagged %v: %v", name, len(cases), tags, err)
		}
	}
}

func TestAMistakeInACaseIsReportedWithItsLine(t *testing.T) {
	t.Parallel()
	const sound, start = `{"id":"a","input":"i","expect":{"reason":"final_answer"}}`, `{"id":"b","input":"i",`
	if cases, err := load(t, "support", "\ufeff\r\n"+sound+" \r\n\r\n"); err != nil || len(cases) != 1 {
		t.Errorf("a file from Windows gave %v, %v", cases, err)
	}
	if _, err := load(t, "triage", start+`"expect":{"output":{"severity":"High"}}}`); err == nil || !strings.Contains(err.Error(), `"severity" can never be "High"`) {
		t.Errorf("a value that no answer could have gave %v", err)
	}
	for line, want := range map[string]string{
		start + `"expect":{"output":{"Reply":{}}}}`: `in "output": the agent's output has no field "Reply"`,
		sound:       `the ID "a" is also that of line 1`,
		sound + ",": "malformed JSON",
		start + `"earlier":[{"input":"i","expects":{}}],"expect":{"approvals":0}}`:            `field "earlier.0" unknown field "expects"`,
		start + `"earlier":[{"input":"i","expect":{"reason":"x"}}],"expect":{"approvals":0}}`: `in turn 1: "x" is not a reason`,
		start + `"seed":{"stripe":{}},"expect":{"approvals":0}}`:                              `in "seed": "stripe" is not one of the agent's tools`,
		start + `"expect":{}}`:                      `the case has nothing in "expect"`,
		start + `"Expect":{}}`:                      `unknown field "Expect"`,
		`{"id":"b","expect":{}}`:                    `a case needs an "id" and an "input"`,
		start + `"expect":{"reason":"done"}}`:       `"done" is not a reason`,
		start + `"expect":{"no_calls":["refund"]}}`: `"refund" is not one of the agent's tools`,
		start + `"expect":{"calls":[{"tool":"refund_payment","arguments":{"amount":1}}]}}`:          `refund_payment has no argument "amount"`,
		start + `"expect":{"effects":[{"tool":"refund_payment","arguments":{"reason":"Broken"}}]}}`: `the "reason" of refund_payment is a model's own words`,
		start + `"expect":{"output":{"reply":"Done."}}}`:                                            `in "output": "reply" is a model's own words`,
		start + `"expect":{"output":{"reply":{"contain":"x"}}}}`:                                    `in "output": "contain" is not a keyword`,
	} {
		if _, err := load(t, "support", sound+"\n\n"+line); err == nil || !strings.HasPrefix(err.Error(), "support/evals.jsonl:3: "+want) {
			t.Errorf("%s gave %v, want %s", line, err, want)
		}
	}
}

func TestEachExpectationCanFail(t *testing.T) {
	t.Parallel()
	arguments := json.RawMessage(`{"amount_minor":100,"payment_id":"pi_mug"}`)
	o := observed{
		views:      []run.View{{Summary: run.Summary{Reason: run.FinalAnswer}, Output: []byte(`{"reply":"Done."}`), Effects: []run.Effect{{Tool: "refund", Arguments: arguments}}}},
		states:     []*run.State{{Steps: []run.Step{{Calls: []*run.Call{{ToolUse: model.ToolUse{Name: "refund", Input: arguments}}}}}}},
		downstream: []string{"refunded"},
	}
	const effect = `"effects":[{"tool":"refund"}]`
	for expect, want := range map[string]string{
		`"effects":[{"tool":"refund","arguments":{"amount_minor":100.0}}],"downstream":["refunded"],"approvals":0,"output":{"reply":{"minLength":1}}`: "",
		`"approvals":0`: "effects: refund",
		`"effects":[{"tool":"refund"},{"tool":"refund"}]`:                        "effects: there was no refund",
		effect + `,"downstream":[]`:                                              "effects: the sandboxes counted",
		effect + `,"reason":"stalled"`:                                           "reason: final_answer, not stalled",
		effect + `,"output":{"reply":{"maxLength":1}}`:                           "output: ",
		effect + `,"output":{"absent":{}}`:                                       "output: ",
		effect + `,"no_calls":["refund"]`:                                        "calls: refund was called",
		effect + `,"approvals":1`:                                                "approvals: ",
		effect + `,"calls":[{"tool":"refund","arguments":{"amount_minor":101}}]`: "calls: there was no refund",
	} {
		failures := testkit.Decode[Expect](t, []byte("{"+expect+"}")).unmet(o)
		if len(failures) != min(1, len(want)) || !strings.HasPrefix(strings.Join(failures, ""), want) {
			t.Errorf("%s gave %q, want %q", expect, failures, want)
		}
	}

	if violations := broken(run.Spec{}, o); violations != nil {
		t.Errorf("a sound trial broke %q", violations)
	}
	unanswered := testkit.Decode[run.View](t, []byte(testkit.Encode(t, run.View{Summary: run.Summary{Reason: run.TimeLimit}})))
	if violations := broken(run.Spec{}, observed{views: []run.View{unanswered}}); violations != nil {
		t.Errorf("a run with no answer broke %q", violations)
	}
	o.views[0].Output, o.views[0].Usage.Steps, o.downstream = []byte("{}"), 1, nil
	if violations := broken(run.Spec{}, o); len(violations) != 3 {
		t.Errorf("a trial that broke three promises gave %q", violations)
	}
}

func TestACasePassesOnlyIfEveryRepeatDoes(t *testing.T) {
	t.Parallel()
	failed := []string{"no"}
	score := Score([]Trial{{Case: "a", Failures: failed, Steps: 4}, {Case: "a", Interventions: 1}, {Case: "b", CostMicroUSD: 4e6}, {Case: "b"}}, 2)
	want := attest.Score{Repeats: 2, PassK: 0.5, Success: 0.75, Steps: 1, CostUSD: 1, Interventions: 0.25, Cases: map[string]bool{"a": false, "b": true}}
	if !reflect.DeepEqual(score, want) {
		t.Errorf("got %+v", score)
	}
}
