package worker_test

import (
	"fmt"
	"strings"
	"testing"

	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
)

const tooLong = "Input is too long for requested model."

// within plays a model that reads only so many bytes of messages.
func within(window int, overflow Response, reply func(Request) Response) func(Request) Response {
	return func(request Request) Response {
		if len(request.Prose()) > window {
			return overflow
		}
		return reply(request)
	}
}

func summaryOrDone(request Request) Response {
	if request.Summarizes() {
		return Say("The summary.")
	}
	return Say("Done.")
}

func wordy(id string, size int) run.Request {
	request := inConversation(id)
	request.Input += ". " + strings.Repeat("word ", size/5)
	return request
}

func TestF41AConversationOutgrowsItsWindowAndGoesOn(t *testing.T) {
	t.Parallel()
	each(t, map[string]Response{
		"an error":        Refuse(tooLong),
		"the stop reason": {Stop: "model_context_window_exceeded", Content: []Block{Text("Half an ans")}},
	}, func(t *testing.T, overflow Response) {
		r := echoing(t, "")
		r.Model.Respond(within(10_000, overflow, summaryOrDone))
		for i := range 12 {
			view := r.Run(wordy(fmt.Sprint("r", i), 2000))
			r.WantEnd(view, run.FinalAnswer, "")
			r.Replay(view.ID)
		}
		for _, fragment := range []string{"The summary.", "Request r10.", "Request r11."} {
			wantPrompt(t, r, fragment, 1)
		}
		if calls := len(r.Model.Requests()); calls > 22 {
			t.Errorf("12 turns took %d calls, so they do not keep their summaries", calls)
		}
	})
}

func TestF41AHistoryOfManyWindowsIsShortened(t *testing.T) {
	t.Parallel()
	each(t, map[string]func(Request) Response{
		"by summaries that overflow at first": summaryOrDone,
		"though every summary overflows": func(request Request) Response {
			if request.Summarizes() {
				return Refuse(tooLong)
			}
			return Say("Done.")
		},
		"though every summary is cut short": func(request Request) Response {
			if request.Summarizes() {
				return Response{Stop: "max_tokens", Content: []Block{Text("The user")}}
			}
			return Say("Done.")
		},
	}, func(t *testing.T, reply func(Request) Response) {
		r := echoing(t, "")
		r.Model.Play(Call(rig.Refund("pi_mug", 100)))
		r.Run(wordy("huge", 30_000))
		for i := range 20 {
			r.Run(wordy(fmt.Sprint("r", i), 2000))
		}
		r.Model.Respond(within(8000, Refuse(tooLong), reply))
		for _, id := range []string{"x", "y", "z"} {
			view := r.Run(inConversation(id))
			r.WantEnd(view, run.FinalAnswer, "")
			r.Replay(view.ID)
			wantPrompt(t, r, "Request r19.", 1)
			wantPrompt(t, r, r.Bank.Refunds()[0].ID, 1)
		}
	})
}

func TestF41ARunOutgrowsItsWindowThroughAnyDeath(t *testing.T) {
	t.Parallel()
	rig.AtEveryDeath(t, func(t *testing.T, arm func(*rig.Rig)) {
		r := echoing(t, "")
		r.Model.Respond(within(4000, Refuse(tooLong), func(request Request) Response {
			switch results := strings.Join(request.Results(), ""); {
			case request.Summarizes():
				return Response{Stop: "max_tokens"}
			case results == "":
				return Call(Think("first"), rig.Refund("pi_mug", 100))
			case strings.Contains(results, "refund_id"):
				return Call(Think("next"), Use("echo", `{"text":"0123456789","times":600}`))
			default:
				return Say("Done.")
			}
		}))
		arm(r)
		view := r.Run(rig.Request("a"))
		r.WantEnd(view, run.FinalAnswer, "")
		r.WantRefunds(1, 1)
		r.WantResults(`"more":`)
		wantPrompt(t, r, r.Bank.Refunds()[0].ID, 1)
		r.Replay(view.ID)
	})
}

func TestF41ARequestThatCannotFitSpoilsNoLaterTurn(t *testing.T) {
	t.Parallel()
	r := echoing(t, "")
	r.Model.Respond(within(5000, Refuse(tooLong), summaryOrDone))
	r.Run(inConversation("a"))
	r.Run(wordy("b", 1000))
	view := r.Run(wordy("huge", 9000))
	r.WantEnd(view, run.Failed, "context_window_exceeded")
	if !strings.Contains(view.Error.Message, "by itself") {
		t.Errorf("the reason is %q", view.Error.Message)
	}
	r.WantEnd(r.Run(inConversation("c")), run.FinalAnswer, "")
	wantPrompt(t, r, "word ", 200)
}

func TestF42ASummaryThatWasCutShortReplacesNothing(t *testing.T) {
	t.Parallel()
	stopped := func(stop string) Response { return Response{Stop: stop, Content: []Block{Text("The user")}} }
	each(t, map[string]Response{
		"max_tokens": stopped("max_tokens"), "a filter": stopped("content_filtered"), "a guardrail": stopped("guardrail_intervened"),
		"over our own limit": Say(strings.Repeat("The user ", 1000)),
	}, func(t *testing.T, summary Response) {
		r := echoing(t, "context: {compact_turns: 2}")
		summarizing(r, summary, done)
		for _, id := range []string{"a", "b", "c", "d"} {
			r.WantEnd(r.Run(inConversation(id)), run.FinalAnswer, "")
		}
		wantPrompt(t, r, "Request ", 4)
		wantPrompt(t, r, "The user", 0)
	})
}
