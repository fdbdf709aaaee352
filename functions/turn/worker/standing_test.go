package worker_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/shared/contract"
)

func TestF24AnAnswerOrAQuestionStandsPastMidnight(t *testing.T) {
	t.Parallel()
	each(t, map[string]string{"rejected": "approval_rejected", "pending": "approval_pending"}, func(t *testing.T, code string) {
		r := nearlyFull(t)
		r.Clock.Set(r.Clock.Now().Truncate(day).Add(day - 2*time.Minute))
		asked := r.WantWaiting(r.ask("pi_rug", 2000))
		if code == "approval_rejected" {
			r.Decide(asked, run.Reject)
			r.Settle(asked.RunID)
		}
		r.Clock.Skip(2 * time.Minute)
		r.ask("pi_rug", 2000)
		r.WantResults(code)
		wantEffects(t, r.ask("pi_mug", 1200), contract.Succeeded) // The new day has room.
		wantAmounts(t, r.Rig, "[4500 4500 1200]")
	})
}

func TestF24AnAnswerOrAQuestionStandsAgainstANewPolicy(t *testing.T) {
	t.Parallel()
	type standing struct {
		call   Block
		answer func(scene, run.Approval)
		code   string
	}
	write, read := rig.Refund("pi_mug", 100), Use("list_payments", "{}")
	ignore := func(scene, run.Approval) {}
	reject := func(s scene, asked run.Approval) {
		s.Decide(asked, run.Reject)
		s.Drain()
	}
	each(t, map[string]standing{
		"a rejected write": {write, reject, "approval_rejected"},
		"a rejected read":  {read, reject, "approval_rejected"},
		"a pending write":  {write, ignore, "approval_pending"},
		"a pending read":   {read, ignore, "approval_pending"},
		"a rejection that its run has yet to read": {write, func(s scene, asked run.Approval) {
			s.Decide(asked, run.Reject)
			s.Queue.Take()
		}, "approval_rejected"},
		"a rejection whose run was cancelled first": {write, func(s scene, asked run.Approval) {
			s.Decide(asked, run.Reject)
			s.Cancel(asked.RunID)
			s.Drain()
		}, "approval_rejected"},
	}, func(t *testing.T, c standing) {
		s := newScene(t, rig.Config{Files: demand(1)})
		s.script(scripts{"a": {Call(c.call)}, "b": {Call(c.call)}, "c": {Call(c.call)}})
		c.answer(s, s.WantWaiting(s.Run(rig.Request("a"))))
		s.Deploy(rig.Support("[list_payments, refund_payment]", ""))
		s.Run(rig.Request("b"))
		s.wantTold("b", c.code)
		s.wantPaid("[]")

		s.elapse(25 * time.Hour) // Neither stands for longer than an approval does.
		s.Run(rig.Request("c"))
		s.wantTold("c", "SUCCEEDED")
	})
}

func TestAYesAtTheMomentOfExpiryIsUsedIfItIsAcknowledged(t *testing.T) {
	t.Parallel()
	type slowWrite struct {
		takes        time.Duration
		acknowledged bool
	}
	each(t, map[string]slowWrite{"just after": {2 * time.Second, true}, "long after": {20 * time.Second, false}}, func(t *testing.T, c slowWrite) {
		var s scene
		var slow atomic.Bool
		s, asked := sofa(t, rig.Config{Open: tap("decisions", func(writes bool) error {
			if writes && slow.Swap(false) {
				s.elapse(c.takes)
			}
			return nil
		})})
		s.Clock.Set(asked.ExpiresAt.Add(-time.Second))
		slow.Store(true)
		status := s.vote(asked)
		s.elapse(time.Minute)
		if paid := len(s.Bank.Refunds()) == 1; paid != (status == http.StatusOK) || paid != c.acknowledged {
			t.Fatalf("the approver got %d, and the refunds are %+v", status, s.Bank.Refunds())
		}
		if !c.acknowledged {
			s.wantActions(asked.RunID, actions.Expired)
			if shown := s.shown(asked); s.vote(asked) != http.StatusConflict || shown.Decision != nil && shown.Decision.Choice == run.Approve {
				t.Errorf("a yes that was never used stands: %+v", shown)
			}
		}
	})
}

func TestAYesThatLeavesARunNoTimeToActIsRefused(t *testing.T) {
	t.Parallel()
	s, asked := sofa(t, rig.Config{Files: settings("bounds: {age: 1h}")})
	s.Clock.Set(s.get(asked.RunID).CreatedAt.Add(time.Hour - 5*time.Second))
	if status := s.vote(asked); status != http.StatusConflict {
		t.Fatalf("the approver got %d", status)
	}
	s.elapse(2 * time.Minute)
	s.wantPaid("[]")
	s.wantActions(asked.RunID, actions.Expired)
}

func TestNoCallEndsAsPendingOnAQuestionThatWasNeverPut(t *testing.T) {
	t.Parallel()
	rig.AtEveryDeath(t, func(t *testing.T, arm func(*rig.Rig)) {
		s := newScene(t, rig.Config{Files: demand(1)})
		s.script(scripts{"a": {Call(rig.Refund("pi_mug", 100))}, "b": {Call(rig.Refund("pi_mug", 100))}})
		arm(s.Rig)
		s.Send(rig.Request("a"))
		s.At(func(rig.Point) bool { return false })
		s.Deploy(rig.Support("[refund_payment]", ""))
		id := s.Send(rig.Request("b"))
		s.elapse(10 * time.Minute)
		if entry := s.get(id).Actions[0]; entry.Status == actions.Waiting {
			s.shown(run.Approval{ID: entry.ApprovalID})
		}
	})
}

func TestF24ANoStandsThoughItsRunEndsBetweenAnyTwoReads(t *testing.T) {
	t.Parallel()
	for nth, reached := int64(1), true; reached; nth++ {
		var s scene
		var left atomic.Int64
		s = newScene(t, rig.Config{Files: demand(1), Open: tap("runs", func(writes bool) error {
			if !writes && left.Add(-1) == 0 {
				s.Deliver(fmt.Sprintf(`{"wake":%q}`, rig.Request("a").RunID()))
			}
			return nil
		})})
		s.script(scripts{"a": {Call(rig.Refund("pi_mug", 100))}, "b": {Call(rig.Refund("pi_mug", 100))}})
		s.Decide(s.WantWaiting(s.Run(rig.Request("a"))), run.Reject)
		s.Queue.Take()
		s.Deploy(rig.Support("[list_payments, refund_payment]", ""))
		left.Store(nth)
		s.Send(rig.Request("b"))
		reached = left.Swap(-1) <= 0
		s.wantTold("b", "approval_rejected")
		s.wantPaid("[]")
	}
}
