package worker_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/slackapi"
	"interlock/shared/actor"
)

const confirmRefunds = `@confirm permit (principal, action == Action::"refund_payment", resource);`

// confirming returns a scene in which request a waits for the customer to confirm 12 pounds of the sofa.
func confirming(t *testing.T, policy, more string) (scene, run.Approval) {
	files := rig.Support("[refund_payment]", "attributes: [customer_id]\n"+more)
	files["support/policy.cedar"], files["slack.yaml"] = policy, slackapi.Settings
	s := newScene(t, rig.Config{Files: files})
	s.Bank.Sell("pi_sofa", 50000, "gbp")
	s.script(scripts{"a": {Call(rig.Refund("pi_sofa", 1200))}, "b": {Call(rig.Refund("pi_sofa", 1200))}})
	return s, s.wantConfirmation(s.Run(inConversation("a")))
}

func (s scene) wantConfirmation(view run.View) run.Approval {
	s.t.Helper()
	asked := s.WantWaiting(view)
	if !asked.IsConfirmation() || !strings.Contains(asked.Summary, "12.00") || !strings.Contains(view.Notice, "confirmation") {
		s.t.Fatalf("the run says %q, and waits for %+v", view.Notice, asked)
	}
	s.wantPaid("[]")
	return asked
}

func (s scene) answer(asked run.Approval, choice run.Choice) {
	s.t.Helper()
	s.Cast(rig.Customer(), asked, views.Ballot{Choice: choice}, http.StatusOK, "")
}

func TestAConfirmedCallIsMadeOnceWhateverDies(t *testing.T) {
	t.Parallel()
	rig.AtEveryDeath(t, func(t *testing.T, arm func(*rig.Rig)) {
		s, asked := confirming(t, confirmRefunds, "")
		if len(s.Pending())+len(s.Slack.Messages()) > 0 || heard(s.bus) != "a Run Waiting confirmation" {
			t.Errorf("approvers are asked %+v, and producers heard %q", s.Pending(), heard(s.bus))
		}
		s.answer(asked, run.Approve)
		arm(s.Rig)
		s.elapse(12 * time.Minute)
		s.WantEnd(s.get(asked.RunID), run.FinalAnswer, "")
		s.answer(asked, run.Approve)
		s.Drain()
		s.wantPaid("[1200]")
		s.Want(rig.Operator(), "GET /v1/audit?run="+asked.RunID, "", "", http.StatusOK, `"approved_by":[],"confirmed":true`)
		for _, entry := range s.Replay(asked.RunID) {
			if entry.Decision != nil && entry.Decision.Differs {
				t.Errorf("a replay differs: %+v", entry.Decision)
			}
		}
	})
}

func TestOnlyTheRequesterConfirmsAndOnlyWhatWasShown(t *testing.T) {
	t.Parallel()
	s, asked := confirming(t, confirmRefunds, "")
	neighbour, operator := rig.Customer(), rig.Operator()
	neighbour.ID, operator.Tenant = "customer-2", "shop"
	for _, other := range []actor.Actor{rig.Approver(1), neighbour, operator} {
		s.Cast(other, asked, views.Ballot{Choice: run.Approve}, http.StatusForbidden, "not_the_requester")
		s.Want(other, "GET /v1/approvals/"+asked.ID, "", "", http.StatusForbidden, "not_the_requester")
	}
	s.Cast(rig.Customer(), run.Approval{ID: asked.ID, Digest: "other"}, views.Ballot{Choice: run.Approve}, http.StatusConflict, "digest_mismatch")
	s.Cast(rig.Customer(), asked, views.Ballot{Choice: run.Edit, Arguments: asked.Arguments}, http.StatusBadRequest, "decision")

	yes := inConversation("b")
	yes.Input += ". Yes, I confirm."
	s.Run(yes)
	s.wantTold("b", "approval_pending")
	s.wantPaid("[]")
	s.answer(asked, run.Approve) // Their own later message does not outdate what they were shown.
	s.Drain()
	s.wantPaid("[1200]")
}

func TestADeclinedConfirmationBindsOnlyItsRun(t *testing.T) {
	t.Parallel()
	s, asked := confirming(t, confirmRefunds, "")
	refund := Call(rig.Refund("pi_sofa", 1200))
	s.script(scripts{"a": {refund, refund}, "b": {refund}})
	s.answer(asked, run.Reject)
	s.Cast(rig.Customer(), asked, views.Ballot{Choice: run.Approve}, http.StatusConflict, "already_decided")
	s.WantEnd(s.Settle(asked.RunID), run.FinalAnswer, "")
	s.wantTold("a", "declined")
	s.wantActions(asked.RunID, actions.Rejected, actions.Rejected)
	s.wantConfirmation(s.Run(inConversation("b")))
}

func TestAConfirmationExpires(t *testing.T) {
	t.Parallel()
	each(t, map[string]func(scene, run.Approval){
		"unanswered": func(s scene, asked run.Approval) {
			s.elapse(61 * time.Minute)
			s.Cast(rig.Customer(), asked, views.Ballot{Choice: run.Approve}, http.StatusConflict, "approval_expired")
		},
		"unused": func(s scene, asked run.Approval) {
			s.answer(asked, run.Approve)
			s.Clock.Skip(2 * time.Hour)
			s.Drain()
		},
	}, func(t *testing.T, wait func(scene, run.Approval)) {
		s, asked := confirming(t, confirmRefunds, "approval: {expires: 1h}")
		wait(s, asked)
		s.wantActions(asked.RunID, actions.Expired)
		s.wantPaid("[]")
		s.WantSums(map[string]float64{"ApprovalsExpired": 0})
	})
}

func TestAConfirmationIsAskedForAgainIfItsSituationChanges(t *testing.T) {
	t.Parallel()
	each(t, map[string]func(scene, run.Approval){
		"the facts": func(s scene, asked run.Approval) {
			s.Bank.RefundByHand("pi_sofa", 100)
			s.answer(asked, run.Approve)
		},
		"a message after the yes": func(s scene, asked run.Approval) {
			s.answer(asked, run.Approve)
			s.post("c", "Wait!")
		},
	}, func(t *testing.T, change func(scene, run.Approval)) {
		s, asked := confirming(t, confirmRefunds, "")
		change(s, asked)
		s.Drain()
		again := s.WantWaiting(s.get(asked.RunID))
		if !again.IsConfirmation() || again.ID == asked.ID || len(again.Changes) == 0 {
			t.Fatalf("the run waits for %+v", again)
		}
		s.wantActions(asked.RunID, actions.Waiting)
		wantNone(t, "the requester's view", string(s.Want(rig.Customer(), "GET /v1/approvals/"+again.ID, "", "", http.StatusOK, "")), run.FactPrefix)
		s.answer(again, run.Approve)
		s.Drain()
		s.wantActions(asked.RunID, actions.Succeeded)
	})
}

func TestAConfirmationStandsInForNoApproverAndNoCeiling(t *testing.T) {
	t.Parallel()
	each(t, map[string][2]string{
		"a ceiling":         {confirmRefunds, "ceilings: [{name: daily, tools: [refund_payment], per: user, period: day, money: {gbp: 1000}}]"},
		"the same rule":     {`@approvers("1") ` + confirmRefunds, ""},
		"another rule":      {confirmRefunds + `@approvers("1") permit (principal, action, resource);`, ""},
		"a rule that fails": {`@confirm permit (principal, action, resource) when { context.facts.paid_minor * 9223372036854775807 > 0 };`, ""},
	}, func(t *testing.T, c [2]string) {
		s, asked := confirming(t, c[0], c[1])
		s.answer(asked, run.Approve)
		approval := s.WantWaiting(s.Settle(asked.RunID))
		s.wantPaid("[]")
		s.Cast(rig.Customer(), approval, views.Ballot{Choice: run.Approve}, http.StatusForbidden, "not_an_approver")
		if approval.Kind != run.AboutAction || approval.Digest == asked.Digest {
			t.Fatalf("the run waits for %+v", approval)
		}
		s.Clock.Skip(23 * time.Hour)
		s.Decide(approval, run.Approve)
		s.Drain()
		s.wantPaid("[1200]")
	})
}

func TestAPlainPermitDoesNotLiftAConfirmationAndAnEditNeedsAnother(t *testing.T) {
	t.Parallel()
	const small = `permit (principal, action, resource) when { context.arguments.amount_minor < 2000 };`
	s, asked := confirming(t, small+confirmRefunds+`@approvers("1") permit (principal, action, resource) when { context.arguments.amount_minor > 1000 };`, "")
	s.answer(asked, run.Approve)
	edit := views.Ballot{Choice: run.Edit, Arguments: rig.Refund("pi_sofa", 600).ToolUse.Input}
	s.Cast(rig.Approver(1), s.WantWaiting(s.Settle(asked.RunID)), edit, http.StatusOK, "")
	again := s.WantWaiting(s.Settle(asked.RunID))
	s.wantPaid("[]")
	s.answer(again, run.Approve)
	s.Drain()
	s.wantPaid("[600]")
}

func TestTheModelWithdrawsWhatWaitsForConfirmation(t *testing.T) {
	t.Parallel()
	s, asked := confirming(t, confirmRefunds, "")
	s.script(scripts{"b": {takeBack("$apr")}})
	s.Run(inConversation("b"))
	s.wantWithdrawn(asked)
	s.Cast(rig.Customer(), asked, views.Ballot{Choice: run.Approve}, http.StatusConflict, "approval_withdrawn")
}

func TestASubAgentsCallIsConfirmedThroughItsParent(t *testing.T) {
	t.Parallel()
	cfg := withClerk()
	cfg.Files["support/policy.cedar"] = confirmRefunds
	s := newScene(t, cfg)
	s.script(scripts{"a": {askClerk()}, "clerk": {Call(rig.Refund("pi_kettle", 500))}})
	waiting := s.Run(inConversation("a"))
	s.answer(s.WantWaiting(waiting), run.Approve)
	time.AfterFunc(20*time.Millisecond, s.Drain)
	s.Want(rig.Customer(), "GET /v1/runs/"+waiting.ID+"?wait=600", "", "", http.StatusOK, "final_answer")
	s.wantPaid("[500]")
}
