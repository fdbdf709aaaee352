package worker_test

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
)

// wantAskingAgain has the caller ask for the refund of 100 under a policy that allows it.
func (s scene) wantAskingAgain(told string) {
	s.t.Helper()
	s.Deploy(rig.Support("[refund_payment]", ""))
	s.Run(rig.Request("again"))
	s.wantTold("again", told)
}

// mugRefunds has each request ask for an amount of one payment.
func mugRefunds(amounts map[string]int) scripts {
	all := scripts{"again": {Call(rig.Refund("pi_mug", 100))}}
	for name, amount := range amounts {
		all[name] = []Response{Call(rig.Refund("pi_mug", amount))}
	}
	return all
}

func TestF24AnEditLiftsANoOnlyWithASecondApprover(t *testing.T) {
	t.Parallel()
	type ending struct {
		of   func(s scene, edited run.Approval)
		told string
		paid string
	}
	each(t, map[string]ending{
		"undecided": {func(scene, run.Approval) {}, "approval_pending", "[]"},
		"withdrawn": {func(s scene, edited run.Approval) { s.Cancel(edited.RunID) }, "approval_rejected", "[]"},
		"approved": {func(s scene, edited run.Approval) {
			s.Cast(rig.Approver(2), edited, views.Ballot{Choice: run.Approve}, http.StatusOK, "")
		}, "ALREADY_APPLIED", "[100]"},
	}, func(t *testing.T, e ending) {
		s := newScene(t, rig.Config{Files: demand(1)})
		s.script(mugRefunds(map[string]int{"a": 100, "b": 200}))
		s.Decide(s.WantWaiting(s.Run(rig.Request("a"))), run.Reject)
		other := s.WantWaiting(s.Run(rig.Request("b")))
		s.Cast(rig.Approver(1), other, edit("pi_mug", 100), http.StatusOK, "")
		e.of(s, s.WantWaiting(s.Settle(other.RunID)))
		s.Drain()
		s.wantAskingAgain(e.told)
		s.wantPaid(e.paid)
	})
}

func TestF24ANoOutlastsAQuestionThatWasPutLate(t *testing.T) {
	t.Parallel()
	each(t, map[string]func(scene, run.Approval){
		"withdrawn": func(s scene, late run.Approval) { s.Cancel(late.RunID) },
		"approved":  func(s scene, late run.Approval) { s.Decide(late, run.Approve) },
	}, func(t *testing.T, end func(scene, run.Approval)) {
		var s scene
		var overtaken atomic.Bool
		// The first run's worker freezes between its claim and its question, where it looks for an early decision.
		s = newScene(t, rig.Config{Files: demand(1), Open: tap("decisions", func(bool) error {
			if len(records(s.Runs, "subject#", "claim")) > 0 && !overtaken.Swap(true) {
				s.Clock.Skip(31 * time.Second)
				s.Decide(s.WantWaiting(s.Run(rig.Request("b"))), run.Reject)
				s.Drain()
			}
			return nil
		})})
		s.script(mugRefunds(map[string]int{"a": 100, "b": 100}))
		end(s, s.WantWaiting(s.Run(rig.Request("a"))))
		s.Drain()
		s.wantAskingAgain("approval_rejected")
		s.wantPaid("[]")
	})
}
