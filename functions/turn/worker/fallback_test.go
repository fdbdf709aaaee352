package worker_test

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"interlock/internal/cli/tracetree"
	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

const (
	pinnedModel = "global.anthropic.claude-sonnet-4-6"
	spareModel  = "global.anthropic.claude-opus-5-5"
	withSpare   = "fallback_model: " + spareModel + "\n"
)

func noCapacity(Request) Response { return Fail(503, "ServiceUnavailableException") }

func byModel(r *rig.Rig, pinned, spare func(Request) Response) {
	r.Model.Respond(func(request Request) Response {
		if request.Model == pinnedModel {
			return pinned(request)
		}
		return spare(request)
	})
}

func callsToSpare(r *rig.Rig) (n int) {
	for _, request := range r.Model.Requests() {
		if request.Model == spareModel {
			n++
		}
	}
	return n
}

func TestAFallbackAnswersInAnOutageAndIsRecorded(t *testing.T) {
	t.Parallel()
	r := echoing(t, withSpare)
	byModel(r, func(request Request) Response {
		if request.Step() == 0 {
			return Call(Think("signed by the pinned model"), rig.Refund("pi_mug", 100))
		}
		return noCapacity(request)
	}, func(request Request) Response {
		if request.Step() == 1 {
			return Call(Think("signed by the fallback"), Use("echo", "{}"))
		}
		return Say("Done.")
	})
	view := r.Run(rig.Request("a"))
	r.WantEnd(view, run.FinalAnswer, "")
	r.WantRefunds(1, 1)
	if p := view.Provenance; p.ModelID != pinnedModel || p.FallbackModelID != spareModel || p.FallbackCalls != 2 {
		t.Errorf("the provenance is %+v", p)
	}
	if want := int64(100*3 + 10*15 + 2*(100*4+10*20)); view.Usage.CostMicroUSD != want {
		t.Errorf("the cost is %d, want %d", view.Usage.CostMicroUSD, want)
	}
	if got := strings.Count(r.Feed(view.ID), `"type":"model_replied","fallback_model":"`+spareModel); got != 2 {
		t.Errorf("the feed names the fallback in %d replies", got)
	}
	replayed := 0
	for _, entry := range r.Replay(view.ID) {
		if entry.Prompt != nil && entry.Prompt.Model == spareModel {
			replayed++
		}
	}
	if spans := spansOfModel(t, r, view.ID, spareModel); replayed != 2 || spans != 2 {
		t.Errorf("the fallback has %d prompts in the replay, and %d spans", replayed, spans)
	}

	byModel(r, done, done)
	if next := r.Run(rig.Request("b")); next.Provenance.FallbackModelID != "" || callsToSpare(r) != 2 {
		t.Errorf("after the outage the provenance is %+v", next.Provenance)
	}
}

func TestAFallbackIsForOutagesOnly(t *testing.T) {
	t.Parallel()
	blip := noCapacity(Request{})
	each(t, map[string][]Response{
		"a blip":        {blip, Fail(429, "ThrottlingException"), blip},
		"a refusal":     {{Stop: "refusal"}},
		"a bad request": {Fail(400, "ValidationException")},
		"no access":     {Fail(403, "AccessDeniedException")},
		"bad replies":   {Say(""), Say(""), Say("")},
	}, func(t *testing.T, script []Response) {
		r := echoing(t, withSpare)
		r.Model.Play(script...)
		if view := r.Run(rig.Request("a")); view.Status != run.Done || callsToSpare(r) > 0 {
			t.Errorf("the run is %s, after %d calls to the fallback", view.Status, callsToSpare(r))
		}
	})
}

func TestARunGoesBackToItsPinnedModel(t *testing.T) {
	t.Parallel()
	r := echoing(t, withSpare)
	var recovered atomic.Bool
	byModel(r, func(request Request) Response {
		if !recovered.Load() {
			return noCapacity(request)
		}
		return Say("Done.")
	}, func(Request) Response {
		recovered.Store(true)
		r.Clock.Skip(70 * time.Second)
		return Call(Think("signed by the fallback"), Use("echo", "{}"))
	})
	view := r.Run(rig.Request("a"))
	r.WantEnd(view, run.FinalAnswer, "")
	if r.Model.Last().Model != pinnedModel || view.Provenance.FallbackCalls != 1 {
		t.Errorf("the last call was to %s, and the provenance is %+v", r.Model.Last().Model, view.Provenance)
	}
}

func TestAFallbackThatCannotAnswerEndsNoRun(t *testing.T) {
	t.Parallel()
	type trouble struct {
		settings string
		answer   Response
		asked    bool
	}
	each(t, map[string]trouble{
		"it is down too":    {"", noCapacity(Request{}), true},
		"it is denied":      {"", Fail(403, "AccessDeniedException"), true},
		"it is too small":   {"", Refuse(tooLong), true},
		"it costs too much": {"bounds: {cost_usd: 0.3, reply_tokens: 15000}", Say("Too dear."), false},
	}, func(t *testing.T, c trouble) {
		r := echoing(t, withSpare+c.settings)
		var tries atomic.Int64
		byModel(r, func(request Request) Response {
			if tries.Add(1) < 20 {
				return noCapacity(request)
			}
			return Say("Done.")
		}, func(Request) Response { return c.answer })
		began := r.Clock.Now()
		view := r.Run(rig.Request("a"))
		r.WantEnd(view, run.FinalAnswer, "")
		if calls := callsToSpare(r); (calls > 0) != c.asked || view.Provenance.FallbackCalls > 0 || r.Clock.Now().Sub(began) < time.Minute {
			t.Errorf("the fallback had %d calls in %s, and the provenance is %+v", calls, r.Clock.Now().Sub(began), view.Provenance)
		}
	})
}

func TestAFallbackThatRecoversFirstEndsALongWait(t *testing.T) {
	t.Parallel()
	r := echoing(t, withSpare)
	var tries atomic.Int64
	byModel(r, noCapacity, func(request Request) Response {
		if tries.Add(1) < 30 {
			return noCapacity(request)
		}
		return Say("Done.")
	})
	r.WantEnd(r.Run(rig.Request("a")), run.FinalAnswer, "")
}

func TestASubAgentsFallbackIsInItsParentsProvenance(t *testing.T) {
	t.Parallel()
	cfg := withClerk()
	cfg.Files["support/agent.yaml"] += "\n" + withSpare
	s := newScene(t, cfg)
	byModel(s.Rig, func(request Request) Response {
		if name, _ := turnOf(request); name == "clerk" {
			return noCapacity(request)
		}
		return scripts{"a": {askClerk()}}.follow(request)
	}, done)
	id := s.Send(rig.Request("a"))
	s.elapse(2 * time.Minute)
	if p := s.get(id).Provenance; p.FallbackModelID != spareModel || p.FallbackCalls != 1 {
		t.Errorf("the provenance is %+v", p)
	}
}

func spansOfModel(t *testing.T, r *rig.Rig, runID, id string) (n int) {
	head, err := r.Journal.Head(t.Context(), runID)
	testkit.Must(t, err)
	recording, err := r.Journal.Recording(t.Context(), head)
	testkit.Must(t, err)
	root, err := tracetree.Of(recording.Events)
	testkit.Must(t, err)
	for _, span := range root.Children {
		if span.Name == "chat "+id && span.ModelID == id {
			n++
		}
	}
	return n
}

func TestAFallbacksSmallWindowTakesNothingFromThePinnedModel(t *testing.T) {
	t.Parallel()
	r := echoing(t, withSpare)
	r.Run(wordy("a", 3000))
	var tries atomic.Int64
	byModel(r, func(request Request) Response {
		if tries.Add(1) < 10 {
			return noCapacity(request)
		}
		return Say("Done.")
	}, func(Request) Response { return Refuse(tooLong) })
	view := r.Run(inConversation("b"))
	r.WantEnd(view, run.FinalAnswer, "")
	wantPrompt(t, r, "word ", 600)
	r.Replay(view.ID)
}
