package worker_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/client"
	"interlock/shared/client/api"
)

func wantShown(t *testing.T, screen *rig.Screen, view run.View, once string, never ...string) {
	t.Helper()
	now, ever := screen.Shown()
	if reply, _ := run.ReplyIn(view.Output); now != reply || !strings.Contains(ever, once) {
		t.Errorf("the screen shows %q of the reply %q, and has shown:\n%s", now, reply, ever)
	}
	wantNone(t, "the screen", ever, never...)
}

func TestTextArrivesAsItIsWrittenAndEndsAsTheStoredReply(t *testing.T) {
	t.Parallel()
	r, screen := support(t), rig.NewScreen(t)
	request := rig.Request("a")
	request.Input = "Write to ann@example.com"
	r.Model.Respond(func(prompt Request) Response {
		if prompt.Step() == 0 {
			return Call(Text("Let me look."), Use("list_payments", "{}")).Streamed(1, screen.At("look.", "Let me look.", ""))
		}
		address := regexp.MustCompile(`\[email_\w+]`).FindString(prompt.Prose())
		answer := Response{Stop: "end_turn", Content: []Block{Think("unsaid"), Text("<thinking>fraud?</thinking>Sent to " + address + " just now.")}}
		return answer.Streamed(1, screen.At(" just", "ann@example.com", ""))
	})
	view := r.Watch(request, screen)
	wantShown(t, screen, view, "Let me look.", "unsaid", "fraud", "<", "email_")
	wantNone(t, "the drafts", r.Drafts.Contents(), "Sent to")
	r.Replay(view.ID)
}

func TestTheTextOfAnAttemptThatDoesNotCountIsTakenBack(t *testing.T) {
	t.Parallel()
	refund := rig.Refund("pi_kettle", 1000)
	each(t, map[string]func(*rig.Rig, *rig.Screen) Response{
		"the stream breaks in a call": func(_ *rig.Rig, s *rig.Screen) Response {
			return Call(Text("Wrong."), refund).Streamed(1, s.At(`:100`, "Wrong.", Hangup))
		},
		"the stream fails after a call": func(_ *rig.Rig, s *rig.Screen) Response {
			return Call(Text("Wrong."), refund).Streamed(1, s.At(`"}`, "Wrong.", "modelStreamErrorException"))
		},
		"the reply is cut short": func(_ *rig.Rig, s *rig.Screen) Response {
			return Response{Stop: "max_tokens", Content: []Block{Text("Wrong.")}}.Streamed(1, s.At("Wrong.", "Wrong.", ""))
		},
		"the worker dies": func(r *rig.Rig, s *rig.Screen) Response {
			r.DieAt(rig.AfterModel, 1)
			return Say("Wrong.").Streamed(1, s.At("Wrong.", "Wrong.", ""))
		},
	}, func(t *testing.T, first func(*rig.Rig, *rig.Screen) Response) {
		r, screen := support(t), rig.NewScreen(t)
		r.Model.Play(first(r, screen), Say("Right, at last."))
		wantShown(t, screen, r.Watch(rig.Request("a"), screen), "Wrong.")
		r.WantRefunds(0, 0)
	})
}

func TestTheTextOfARunThatEndsWithNoAnswerIsTakenBack(t *testing.T) {
	t.Parallel()
	r, screen := support(t), rig.NewScreen(t)
	r.Model.Play(Response{Stop: "content_filtered", Content: []Block{Text("Wrong.")}}.Streamed(1, screen.At("Wrong.", "Wrong.", "")))
	wantShown(t, screen, r.Watch(rig.Request("a"), screen), "Wrong.")
}

func TestWhatMustPassFirstIsNotStreamed(t *testing.T) {
	t.Parallel()
	typed := rig.Support("[]", "")
	typed["support/output.schema.json"] = `{"type":"object","properties":{"n":{"type":"integer"}},"required":["n"]}`
	each(t, map[string]struct {
		files  map[string]string
		answer Response
	}{
		"a typed answer":  {typed, Call(Text("Unchecked."), Use("submit_output", `{"n":1}`))},
		"a guarded reply": {rig.Support("[]", "guardrail: {id: g, version: 1}"), Say("It passed.")},
	}, func(t *testing.T, c struct {
		files  map[string]string
		answer Response
	}) {
		r, screen := rig.New(t, rig.Config{Files: c.files}), rig.NewScreen(t)
		r.Model.Play(c.answer)
		view := r.Watch(rig.Request("a"), screen)
		r.WantEnd(view, run.FinalAnswer, "")
		wantShown(t, screen, view, "", "Unchecked")
		if r.Model.Last().Streams {
			t.Error("it was streamed")
		}
	})
}

func TestARunThatNobodyWatchesWritesNoDraft(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Model.Play(Say("Nobody reads this.").Streamed(1, func(string) Break {
		time.Sleep(time.Millisecond)
		return ""
	}))
	id := r.Run(rig.Request("a")).ID
	_, err := r.Client().Follow(t.Context(), &client.Feed{RunID: id, Text: func(client.StreamEvent) {}})
	testkit.Must(t, err)
	erase(t, r)
	if commits, _, _ := r.Drafts.Totals(); commits != 0 || !r.Model.Last().Streams {
		t.Errorf("there were %d writes of drafts", commits)
	}
}

// Each connection is dropped after one event.
func TestAStreamResumesAfterAnyEvent(t *testing.T) {
	t.Parallel()
	r, screen := support(t), rig.NewScreen(t)
	r.Model.Play(Say("Wrong.").Streamed(1, screen.At("Wrong.", "Wrong.", Hangup)), Say("Right, at last.").Streamed(1, screen.At("Right,", "Right,", "")))
	server := r.Client()
	created, err := server.Create(t.Context(), "a", rig.Request("a").Body)
	testkit.Must(t, err)
	go r.Drain()
	query, seq := api.StreamQuery{ID: created.ID}, 0
	for finished := false; !finished; {
		events, err := server.Routes().StreamRun(t.Context(), query)
		testkit.Must(t, err)
		for event, err := range events {
			testkit.Must(t, err)
			screen.See(event)
			query.LastEventID, finished = event.ID, event.Type == run.EventFinished
			if event.FeedEvent != nil {
				seq++
				if event.Seq != seq {
					t.Fatalf("event %d came in the place of %d", event.Seq, seq)
				}
			}
			break
		}
	}
	wantShown(t, screen, r.View(created.ID), "Wrong.")
}

func TestAnErasureInMidStreamLeavesNoDraft(t *testing.T) {
	t.Parallel()
	r, screen := support(t), rig.NewScreen(t)
	r.Model.Play(Say("Marked, and marked again, and again.").Streamed(1, func(sent string) Break {
		if sent == "Marked," {
			screen.Await(sent)
			erase(t, r)
		}
		time.Sleep(time.Millisecond)
		return ""
	}))
	server := r.Client()
	created, err := server.Create(t.Context(), "a", rig.Request("a").Body)
	testkit.Must(t, err)
	go func() { _, _ = server.Follow(t.Context(), &client.Feed{RunID: created.ID, Text: screen.See}) }()
	r.Drain()
	if left := r.Drafts.Contents(); left != "" {
		t.Errorf("the drafts hold %s", left)
	}
	r.Want(rig.Customer(), "GET /v1/runs/"+created.ID+"/stream", "", "", http.StatusNotFound, "run_removed")
}

func TestOnlyItsCallerStreamsARunAndWaitGivesOneAnswer(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Want(rig.Customer(), "POST /v1/runs", "a", testkit.Encode(t, rig.Request("a").Body), http.StatusAccepted, "queued")
	path := "GET /v1/runs/" + rig.Request("a").RunID()
	r.Want(rig.Approver(1), path+"/stream", "", "", http.StatusNotFound, "run_not_found")
	r.Want(rig.Customer(), path+"?wait=soon", "", "", http.StatusBadRequest, "invalid_wait")
	r.Want(rig.Customer(), path+"?wait=0", "", "", http.StatusOK, "queued")
	time.AfterFunc(20*time.Millisecond, r.Drain)
	r.Want(rig.Customer(), path+"?wait=600", "", "", http.StatusOK, "final_answer")
}
