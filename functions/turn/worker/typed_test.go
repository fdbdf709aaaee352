package worker_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

const vague = `"classification":"too_vague_request_more_info","interpretation":"Something fails.","clarifying_questions":["What?","Where?"]`

func submit(fields string) Response { return Call(Use("submit_output", `{"output":{`+fields+`}}`)) }

func triage(t *testing.T) *rig.Rig { return rig.New(t, rig.Config{Files: rig.Fixture(t, "triage")}) }

func report(id string) run.Request {
	request := rig.Request(id)
	request.Agent = "triage"
	return request
}

func TestTriageGivesEachVariantInOneForcedCall(t *testing.T) {
	t.Parallel()
	const ticket = `"title":"T","summary":"S","severity":"low","category":"other","confidence":"high","steps_to_reproduce":[],"missing_information":[],"observed_behavior":"O"`
	for i, fields := range []string{
		vague,
		`"classification":"actionable_ticket","expected_behavior":"E",` + ticket,
		`"classification":"partial_ticket_needs_clarification","expected_behavior":null,"clarifying_questions":["What?"],` + ticket,
		`"classification":"non_bug_support_question","suggested_route":"billing","suggested_reply":"R"`,
	} {
		r, request := triage(t), report(fmt.Sprint(i))
		r.Model.Play(submit(fields))
		view := r.Run(request)
		r.WantEnd(view, run.FinalAnswer, "")
		want := testkit.Decode[map[string]any](t, fmt.Appendf(nil, `{%s,"report_id":%q,"original_input":%q}`, fields, view.ID, request.Input))
		if got := testkit.Decode[map[string]any](t, view.Output); !reflect.DeepEqual(got, want) || len(r.Model.Requests()) != 1 {
			t.Errorf("after %d calls the output is %s", len(r.Model.Requests()), view.Output)
		}
		sent := r.Model.Last()
		if tools := string(sent.ToolConfig); !strings.Contains(tools, `"toolChoice":{"tool":{"name":"submit_output"}}`) || strings.Count(tools, "toolSpec") != 1 ||
			strings.Contains(tools, "report_id") || strings.Contains(tools, "oneOf") || sent.InferenceConfig.Temperature == nil {
			t.Errorf("the model was sent %s, at temperature %v", tools, sent.InferenceConfig.Temperature)
		}
	}
}

func TestABadAnswerIsRepairedTwiceAndNeverPassedOn(t *testing.T) {
	t.Parallel()
	for problem, bad := range map[string]Response{
		"severity":             submit(vague + `,"severity":"high"`), // Another variant's field.
		"not yours to set":     submit(vague + `,"report_id":"mine"`),
		"minItems":             submit(strings.Replace(vague, `,"Where?"`, "", 1)),
		"must have one of":     submit(`"classification":"urgent"`),
		"must be a JSON":       Call(Use("submit_output", `{"output":"text"}`)),
		"is prose":             Say("It is too vague."),
		"only call in its rep": Call(submit(vague).Content[0], submit(vague).Content[0]),
	} {
		t.Run(problem, func(t *testing.T) {
			r := triage(t)
			r.Model.Play(bad, bad, submit(vague))
			repaired := r.Run(report("a"))
			r.WantEnd(repaired, run.FinalAnswer, "")
			if prose := r.Model.Last().Prose(); !strings.Contains(prose[strings.LastIndex(prose, `"problem"`):], problem) {
				t.Errorf("the model was not told why:\n%s", prose)
			}
			r.Replay(repaired.ID)

			r.Model.Follow(bad, bad, bad, submit(vague))
			view := r.Run(report("b"))
			r.WantEnd(view, run.InvalidOutput, "invalid_model_output")
			if string(view.Output) != "null" || view.Usage.Steps != 3 {
				t.Errorf("the run is %+v", view)
			}
		})
	}
}

func TestAnAgentWithNoToolsHasNoLoop(t *testing.T) {
	t.Parallel()
	r := triage(t)
	r.Model.Respond(func(Request) Response { return Call(rig.Refund("pi_mug", 100)) })
	r.WantEnd(r.Run(report("a")), run.InvalidOutput, "unknown_tool")
	r.WantRefunds(0, 0)
}

func typed(model, tools string) map[string]string {
	files := rig.Support(tools, "output: {supplied: {asked: input}}")
	files["support/agent.yaml"] = strings.Replace(files["support/agent.yaml"], "sonnet-4-6", model, 1)
	files["support/output.schema.json"] = `{"type":"object","required":["n","asked"],"properties":{"n":{"type":"integer"},"asked":{"maxLength":9},"to":{"pattern":"^[^@]+@example.com$"}}}`
	return files
}

func TestTheFinalValueIsValidatedToo(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Config{Files: typed("sonnet-4-6", "[]")})
	r.Model.Respond(func(Request) Response { return Call(Use("submit_output", `{"n":9007199254740993}`)) })
	if view := r.Run(rig.Request("a")); string(view.Output) != `{"asked":"Request a","n":9007199254740993}` {
		t.Errorf("the output is %s", view.Output)
	}
	r.WantEnd(r.Run(rig.Request("too long")), run.InvalidOutput, "invalid_final_output")
}

func TestAModelThatCannotBeForcedIsAskedAndChecked(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Config{Files: typed("sonnet-5-5", "[]")}) // The server refuses it a tool choice and a temperature.
	r.Model.Play(Say(`{"n":"one"}`), Say(` {"n": 1} `), Call(Think("hm"), Use("submit_output", `{"n":2}`)))
	for id, want := range []string{`{"asked":"Request 0","n":1}`, `{"asked":"Request 1","n":2}`} {
		if view := r.Run(inConversation(fmt.Sprint(id))); string(view.Output) != want {
			t.Errorf("the run is %+v", view)
		}
	}
}

func TestATypedAgentUsesItsToolsFirst(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Config{Files: typed("sonnet-4-6", "[refund_payment]")})
	answer := Use("submit_output", `{"n":1}`)
	r.Model.Play(Call(rig.Refund("pi_kettle", 100), answer), Call(rig.Refund("pi_mug", 100)), Call(answer))
	view := r.Run(rig.Request("a"))
	r.WantEnd(view, run.FinalAnswer, "")
	r.WantRefunds(1, 1)
	if !strings.Contains(string(r.Model.Last().ToolConfig), `"toolChoice":{"any":{}}`) {
		t.Errorf("the model was sent %s", r.Model.Last().ToolConfig)
	}
}

func TestARepairDoesNotShowWhatAPlaceholderStandsFor(t *testing.T) {
	t.Parallel()
	r, request := rig.New(t, rig.Config{Files: typed("sonnet-4-6", "[]")}), rig.Request("a")
	request.UntrustedInput = "wrong@example.org or right@example.com"
	r.Model.Respond(func(request Request) Response {
		return Call(Use("submit_output", fmt.Sprintf(`{"n":1,"to":%q}`, placeholder.FindAllString(request.Prose(), 2)[request.Step()])))
	})
	if view := r.Run(request); !strings.Contains(string(view.Output), "right@example.com") || view.Usage.Steps != 2 {
		t.Errorf("the run is %+v", view)
	}
	wantPrompt(t, r, "wrong@", 0)
}
