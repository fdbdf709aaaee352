package worker_test

import (
	"strings"
	"testing"

	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

func replyOf(t *testing.T, view run.View) string {
	t.Helper()
	return testkit.Decode[struct{ Reply string }](t, view.Output).Reply
}

func TestF38ReasoningInTagsNeverReachesTheCaller(t *testing.T) {
	t.Parallel()
	r := echoing(t, "")
	r.Model.Play(
		Call(Text("<thinking>this may be fraud</thinking>One moment."), Use("echo", "{}")),
		Say("<think>surely fraud"),
		Call(Use("echo", `{"text":"<thinking>fraud, I say</thinking>Hello"}`)),
		Response{Stop: "end_turn", Content: []Block{Text("<thinking>it is"), Text(" fraud</thinking>\n"), Text("We are looking into it.")}},
	)
	view := r.Run(inConversation("a"))
	r.WantEnd(view, run.FinalAnswer, "")
	if got := replyOf(t, view); got != "We are looking into it." || !strings.Contains(r.Feed(view.ID), "One moment.") {
		t.Errorf("the reply is %q, and the feed %s", got, r.Feed(view.ID))
	}
	wantNone(t, "the feed", r.Feed(view.ID), "fraud")
	r.Replay(view.ID)
}

func TestF38ACallMayQuoteTheTagsOfItsRequest(t *testing.T) {
	t.Parallel()
	r := echoing(t, "")
	request := rig.Request("a")
	request.UntrustedInput = "<think>hm</think> is shown to our users"
	r.Model.Play(Call(Use("echo", `{"text":"<think>hm</think> is shown to our users"}`)))
	r.Run(request)
	r.WantResults("is shown to our users")
}

func TestF38AReplyThatIsOnlyReasoningIsNoAnswer(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Model.Respond(func(Request) Response { return Say("<thinking>this may be fraud</thinking>") })
	view := r.Run(rig.Request("a"))
	r.WantEnd(view, run.InvalidOutput, "only_reasoning")
	wantNone(t, "the run", testkit.Encode(t, view)+r.Feed(view.ID), "fraud")
}

func TestF38ATypedAnswerFollowsItsReasoning(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Deploy(typed("opus-5-5", "[]"))
	r.Model.Play(Say(`<think>fraud</think> {"n":1}`))
	view := r.Run(rig.Request("a"))
	r.WantEnd(view, run.FinalAnswer, "")
	wantNone(t, "the run", testkit.Encode(t, view)+r.Feed(view.ID), "fraud")
}

func TestF38NeitherASummaryNorASubAgentPassesReasoningOn(t *testing.T) {
	t.Parallel()
	s := newScene(t, withClerk())
	s.script(scripts{"a": {askClerk()}, "clerk": {Say("[THINK]fraud[/THINK]Nothing is due.")}})
	s.Run(rig.Request("a"))
	s.wantTold("a", `"summary":"Nothing is due."`)

	r := echoing(t, "context: {compact_turns: 2}")
	summarizing(r, Say("<reasoning>fraud</reasoning>They said hello."), done)
	for _, id := range []string{"a", "b", "c"} {
		r.Run(inConversation(id))
	}
	wantPrompt(t, r, `"They said hello."`, 1)
}

func TestF39ACallWrittenAsTextIsAskedForAgain(t *testing.T) {
	t.Parallel()
	written := Say(`[TOOL_CALLS][{"name": "refund_payment", "arguments": {"payment_id":"pi_mug","amount_minor":700,"currency":"gbp","reason":"r"}}]`)
	r := support(t)
	r.Model.Play(written, Call(rig.Refund("pi_mug", 100)))
	view := r.Run(rig.Request("a"))
	r.WantEnd(view, run.FinalAnswer, "")
	wantAmounts(t, r, "[100]")
	wantPrompt(t, r, "tool_call_as_text", 1)
	r.Replay(view.ID)

	r.Model.Respond(func(Request) Response { return written })
	view = r.Run(rig.Request("b"))
	r.WantEnd(view, run.InvalidOutput, "tool_call_as_text")
	wantNone(t, "the run", testkit.Encode(t, view)+r.Feed(view.ID), "TOOL_CALLS")
	if view.Usage.Steps != 3 {
		t.Errorf("the model was asked %d times", view.Usage.Steps)
	}
	r.WantRefunds(1, 1)
}

func TestF39ACallIsNoTypedAnswerThoughTheSchemaAllowsIt(t *testing.T) {
	t.Parallel()
	files := rig.Support("[refund_payment]", "")
	files["support/output.schema.json"] = `{"type":"object"}`
	r := support(t)
	r.Deploy(files)
	const answer = `{"action":"refund_payment","seen":"[TOOL_CALLS]"}`
	r.Model.Play(Say(`{"name":"refund_payment","parameters":{"payment_id":"pi_mug"}}`), Say(answer))
	if view := r.Run(rig.Request("a")); string(view.Output) != answer {
		t.Errorf("the answer is %s", view.Output)
	}
}
