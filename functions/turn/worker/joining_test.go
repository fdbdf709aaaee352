package worker_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

const (
	noPlanIsPermitted = `forbid (principal, action, resource) when { false };`
	basicIsPermitted  = `permit (principal, action, resource) when { context.arguments.plan == "basic" };`
)

func billedUnder(t *testing.T, policy string, plays scripts) (scene, *billing) {
	s, b := billed(t, (*billing).bare, false)
	files := rig.Support("[change_plan]", "")
	files["support/policy.cedar"] = policy
	s.Deploy(files)
	s.script(plays)
	return s, b
}

// approveAll says yes to whatever each of some requests waits for, in turn.
func (s scene) approveAll(names ...string) {
	for _, name := range names {
		id := rig.Request(name).RunID()
		for waiting := s.get(id).WaitingFor; len(waiting) > 0; waiting = s.get(id).WaitingFor {
			s.Decide(waiting[0], run.Approve)
			s.Drain()
		}
	}
}

func TestF29ProBasicProEndsOnProThroughApprovals(t *testing.T) {
	t.Parallel()
	type story struct {
		policy   string
		approved []string
		writes   string
	}
	each(t, map[string]story{
		"pro is approved first":   {noPlanIsPermitted, []string{"a", "b"}, "[pro]"},
		"basic is approved first": {noPlanIsPermitted, []string{"b", "a"}, "[basic pro]"},
		"basic is permitted":      {basicIsPermitted, []string{"a"}, "[basic pro]"},
	}, func(t *testing.T, st story) {
		s, b := billedUnder(t, st.policy, proBasicPro())
		for _, name := range []string{"a", "b", "c"} {
			s.Run(rig.Request(name))
		}
		s.wantTold("c", "approval_pending")
		s.approveAll(st.approved...)
		b.wantWrites(t, st.writes)
	})
}

func TestF29ARequestThatWasDelayedYieldsToOneThatJoinedAnApproval(t *testing.T) {
	t.Parallel()
	s, b := billedUnder(t, noPlanIsPermitted, proBasicPro())
	s.Run(rig.Request("a"))
	s.Want(rig.Customer(), "POST /v1/runs", "b", testkit.Encode(t, rig.Request("b").Body), http.StatusAccepted, "")
	s.Queue.Take()
	s.Run(rig.Request("c"))
	s.wantTold("c", "approval_pending")
	s.elapse(2 * time.Minute)
	s.approveAll("b", "a")
	b.wantWrites(t, "[basic pro]")
}

func TestF29OneReplyGoesThereAndBackThroughApprovals(t *testing.T) {
	t.Parallel()
	all := Call(slices.Concat(moveTo("pro").Content, moveTo("basic").Content, moveTo("pro").Content)...)
	s, b := billedUnder(t, noPlanIsPermitted, scripts{"a": {all}})
	s.Run(rig.Request("a"))
	s.approveAll("a")
	b.wantWrites(t, "[pro basic pro]")
}

func TestF29ANoCoversEveryRequestForThatState(t *testing.T) {
	t.Parallel()
	s, b := billedUnder(t, noPlanIsPermitted, proBasicPro())
	first := s.WantWaiting(s.Run(rig.Request("a")))
	s.Run(rig.Request("b"))
	s.Run(rig.Request("c"))
	if open := s.Pending(); len(open) != 2 {
		t.Fatalf("%d approvals are open for two states", len(open))
	}
	s.Decide(first, run.Reject)
	s.Run(rig.Request("d"))
	s.wantTold("d", "approval_rejected")
	s.approveAll("b")
	b.wantWrites(t, "[basic]")
}

func TestF29ARunThatJoinsAnApprovalKeepsItsOwnOrder(t *testing.T) {
	t.Parallel()
	each(t, map[string][]string{"joins first": {"pro", "basic"}, "joins last": {"basic", "pro"}}, func(t *testing.T, plans []string) {
		s, b := billedUnder(t, basicIsPermitted, scripts{"a": {moveTo("pro")}, "b": {moveTo(plans[0]), moveTo(plans[1])}})
		s.Run(rig.Request("a"))
		s.Run(rig.Request("b"))
		s.approveAll("a")
		if b.Plan != plans[1] {
			t.Errorf("the plan is %s", b.Plan)
		}
	})
}

func TestACallThatWaitedBehindItsTwinGetsTheSameAnswer(t *testing.T) {
	t.Parallel()
	each(t, map[string]func(scene, run.Approval){
		"expired":  func(s scene, _ run.Approval) { s.elapse(25 * time.Hour) },
		"rejected": func(s scene, asked run.Approval) { s.Decide(asked, run.Reject) },
		"edited": func(s scene, asked run.Approval) {
			s.Cast(rig.Approver(1), asked, views.Ballot{Choice: run.Edit, Arguments: []byte(`{"account":"acme","plan":"basic"}`)}, http.StatusOK, "")
		},
	}, func(t *testing.T, answer func(scene, run.Approval)) {
		twice := Call(slices.Concat(moveTo("pro").Content, moveTo("pro").Content)...)
		s, b := billedUnder(t, basicIsPermitted, scripts{"a": {twice}})
		asked := s.WantWaiting(s.Run(rig.Request("a")))
		answer(s, asked)
		s.Drain()
		if view := s.get(asked.RunID); view.Status != run.Done || b.Plan == "pro" {
			t.Errorf("the plan is %s, and the run waits for %d more approvals", b.Plan, len(view.WaitingFor))
		}
	})
}
