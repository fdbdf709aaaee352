package worker_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
)

func takeBack(approval string) Response {
	return Call(Use("withdraw_action", fmt.Sprintf(`{"approval_id":%q}`, approval)))
}

// wantWithdrawn requires that request a's one action is over, unpaid, and that all concerned know.
func (s scene) wantWithdrawn(asked run.Approval) {
	s.t.Helper()
	s.wantTold("b", "SUCCEEDED")
	s.wantTold("a", "withdrawn")
	s.WantEnd(s.get(asked.RunID), run.FinalAnswer, "")
	s.wantActions(asked.RunID, actions.Withdrawn)
	s.wantPaid("[]")
	if pending := s.Pending(); len(pending) > 0 {
		s.t.Errorf("people are still asked %+v", pending)
	}
}

func TestF25TheModelWithdrawsAWaitingActionWhateverDies(t *testing.T) {
	t.Parallel()
	rig.AtEveryDeath(t, func(t *testing.T, arm func(*rig.Rig)) {
		s, asked := sofa(t, rig.Config{})
		s.script(scripts{"b": {takeBack("$apr")}})
		arm(s.Rig)
		s.Run(inConversation("b"))
		s.elapse(7 * time.Minute)
		s.wantWithdrawn(asked)
		if status := s.vote(s.shown(asked).Approval); status != http.StatusConflict {
			t.Errorf("a late yes got %d", status)
		}
	})
}

func TestF25AnActionIsWithdrawnFromAnotherConversationAndCanBeAskedForAgain(t *testing.T) {
	t.Parallel()
	s, asked := sofa(t, rig.Config{})
	refund := Call(rig.Refund("pi_sofa", 20000))
	s.script(scripts{"b": {refund, takeBack("$apr")}, "c": {refund}})
	s.Run(rig.Request("b"))
	s.wantWithdrawn(asked)
	s.Replay(asked.RunID)
	s.Replay(rig.Request("b").RunID())
	s.WantWaiting(s.Run(rig.Request("c")))
}

func TestF25AnApprovedActionIsWithdrawnWhileItIsUnsent(t *testing.T) {
	t.Parallel()
	each(t, map[string]func(scene){
		"before its run wakes": func(s scene) { s.Queue.Take() },
		"during an outage":     func(s scene) { s.Outages.Bank.Begin(http.StatusTooManyRequests, posts) },
	}, func(t *testing.T, delay func(scene)) {
		s, asked := sofa(t, rig.Config{})
		s.Decide(asked, run.Approve)
		delay(s)
		s.Drain()
		s.script(scripts{"b": {takeBack(asked.ID)}})
		s.Send(rig.Request("b"))
		s.Outages.Bank.End()
		s.elapse(2 * time.Minute)
		s.wantWithdrawn(asked)
	})
}

func TestF25AnActionIsWithdrawnByTheIDThatTheModelKnows(t *testing.T) {
	t.Parallel()
	s, first := sofa(t, rig.Config{})
	s.Decide(first, run.Approve)
	s.post("hm", "wait")
	s.Drain()
	s.wantAskedAgain(first, "later_messages")
	s.script(scripts{"b": {takeBack(first.ID)}})
	s.Run(inConversation("b"))
	s.wantWithdrawn(first)
}

func TestF25ASubAgentsActionIsWithdrawn(t *testing.T) {
	t.Parallel()
	s := newScene(t, withClerk())
	s.script(scripts{"a": {askClerk()}, "clerk": {Call(rig.Refund("pi_chair", 24000))}, "b": {takeBack("$apr")}})
	id := s.Run(inConversation("a")).ID
	s.Run(inConversation("b"))
	s.wantTold("b", "SUCCEEDED")
	s.wantTold("clerk", "withdrawn")
	s.wantActions(id, actions.Withdrawn)
}

func TestF25NobodyWithdrawsAnothersAction(t *testing.T) {
	t.Parallel()
	s, asked := sofa(t, rig.Config{})
	s.script(scripts{"user": {takeBack(asked.ID)}, "tenant": {takeBack(asked.ID)}, "unknown": {takeBack("apr_" + strings.Repeat("0", 32))}})
	user, tenant := inConversation("user"), inConversation("tenant")
	user.Actor.ID, tenant.Actor.Tenant = "customer-2", "bank"
	for _, request := range []run.Request{user, tenant, rig.Request("unknown")} {
		s.Run(request)
		s.wantTold(request.RequestID, "approval_not_found")
	}
	s.Decide(asked, run.Approve)
	s.Drain()
	s.wantPaid("[20000]")
}

func TestF25AWithdrawalThatComesTooLateSaysSo(t *testing.T) {
	t.Parallel()
	s, asked := sofa(t, rig.Config{})
	s.Decide(asked, run.Approve)
	s.Drain()
	s.script(scripts{"b": {takeBack(asked.ID)}})
	s.Run(inConversation("b"))
	s.wantTold("b", "too_late")
	s.wantActions(asked.RunID, actions.Succeeded)
}

// Each side is put in whole at each point of the other. The model is told that it withdrew the action only if it is never paid.
func TestF25AWithdrawalRacesAYes(t *testing.T) {
	t.Parallel()
	each(t, map[string]bool{"the yes cuts in": true, "the withdrawal cuts in": false}, func(t *testing.T, yesCutsIn bool) {
		outcomes := map[bool]int{}
		for nth, more := 1, true; more; nth++ {
			s, asked := sofa(t, rig.Config{})
			s.script(scripts{"b": {takeBack(asked.ID)}})
			inner := func() { s.Send(rig.Request("b")) }
			outer := func() {
				s.vote(asked)
				s.Drain()
			}
			if yesCutsIn {
				inner, outer = outer, inner
			}
			happened := meanwhile(s.Rig, nth, inner)
			outer()
			more = happened()
			if !more {
				inner()
			}
			s.elapse(7 * time.Minute)
			paid := len(s.Bank.Refunds()) > 0
			outcomes[paid]++
			if paid {
				s.wantTold("b", "too_late")
				s.wantActions(asked.RunID, actions.Succeeded)
			} else {
				s.wantWithdrawn(asked)
			}
		}
		if len(outcomes) != 2 {
			t.Errorf("one side always won: %v", outcomes)
		}
	})
}

func TestANoIsNotAcknowledgedOnceTheActionCanHaveBeenAskedForAgain(t *testing.T) {
	t.Parallel()
	s, asked := sofa(t, rig.Config{})
	s.script(scripts{"b": {takeBack(asked.ID), Call(rig.Refund("pi_sofa", 20000))}})
	s.Decisions.BeforeNextCommit(func() { s.WantWaiting(s.Run(rig.Request("b"))) })
	for range 2 {
		s.Cast(rig.Approver(1), asked, views.Ballot{Choice: run.Reject}, http.StatusConflict, "rejection_late")
	}
	if pending := s.Pending(); len(pending) != 1 || pending[0].ID == asked.ID {
		t.Errorf("people are asked %+v, want only the new question", pending)
	}
}
