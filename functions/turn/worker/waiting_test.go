package worker_test

import (
	"errors"
	"testing"
	"time"

	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
)

// idle sweeps each minute for some time, and returns how many messages that led to.
func (s scene) idle(d time.Duration) (messages int) {
	for range d / time.Minute {
		s.Sweep(time.Minute)
		for _, body := range s.Queue.Take() {
			messages++
			s.Deliver(body)
		}
	}
	return messages
}

func TestARunThatWaitsADayTakesFewMessagesAndCommits(t *testing.T) {
	t.Parallel()
	s, asked := sofa(t, rig.Config{})
	before, _, _ := s.Runs.Totals()
	messages := s.idle(24*time.Hour - time.Minute)
	after, _, _ := s.Runs.Totals()
	t.Logf("%d messages and %d commits", messages, after-before)
	s.WantWaiting(s.get(asked.RunID))
	if messages == 0 || messages+after-before > 20 {
		t.Error("want at most 20 in all")
	}
}

func TestADecisionWhoseWakeUpIsLostIsTakenUpWithinTwoMinutes(t *testing.T) {
	t.Parallel()
	s, asked := sofa(t, rig.Config{})
	s.idle(12 * time.Hour)
	s.Queue.Break(errors.New("the queue is down"))
	s.Decide(asked, run.Approve)
	s.Queue.Break(nil)
	s.idle(2 * time.Minute)
	s.WantEnd(s.get(asked.RunID), run.FinalAnswer, "")
	if messages := s.idle(time.Hour); messages > 0 {
		t.Errorf("it was woken %d more times", messages)
	}
}

func TestARunThatFallsDueUnderALeaseKeepsItsWorker(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Config{})
	woken := 0
	s.Model.Respond(func(Request) Response {
		woken += s.idle(4 * time.Minute)
		return Say("Done.")
	})
	s.WantEnd(s.Run(rig.Request("a")), run.FinalAnswer, "")
	if calls := len(s.Model.Requests()); calls != 1 || woken != 1 {
		t.Errorf("the model was called %d times, and the run was woken %d", calls, woken)
	}
}
