package worker_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/store"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

func edit(payment string, amount int) views.Ballot {
	return views.Ballot{Choice: run.Edit, Reason: "only the leg broke", Arguments: rig.Refund(payment, amount).ToolUse.Input}
}

func wantAmounts(t *testing.T, r *rig.Rig, want string) {
	t.Helper()
	var amounts []int64
	for _, refund := range r.Bank.Refunds() {
		amounts = append(amounts, refund.Amount)
	}
	if got := fmt.Sprint(amounts); got != want {
		t.Fatalf("the sandbox refunded %s, want %s", got, want)
	}
}

func TestF6AnEditGoesThroughTheGate(t *testing.T) {
	t.Parallel()
	t.Run("and the model is told what ran", func(t *testing.T) {
		r, view := park(t)
		r.Cast(rig.Approver(1), view.WaitingFor[0], edit("pi_chair", 4000), 200, "")
		wantEffects(t, r.Settle(view.ID), contract.Succeeded)
		wantAmounts(t, r, "[4000]")
		r.WantResults(`"arguments":{"amount_minor":4000,"currency":"gbp","payment_id":"pi_chair","reason":"damaged"},"reason":"only the leg broke"`)

		r.Model.Play(Call(rig.Refund("pi_chair", 20000)))
		r.WantWaiting(r.Run(rig.Request("b")))
	})
	t.Run("where a forbid stops it", func(t *testing.T) {
		r, view := park(t)
		r.Cast(rig.Approver(1), view.WaitingFor[0], edit("pi_lamp", 1), 200, "")
		r.Settle(view.ID)
		r.WantResults("denied_by_policy")
		r.WantRefunds(0, 0)
	})
	t.Run("and needs a second person if it escalates", func(t *testing.T) {
		r, view := park(t)
		original := view.WaitingFor[0]
		r.Cast(rig.Approver(1), original, edit("pi_chair", 9000), 200, "")
		edited := r.WantWaiting(r.Settle(view.ID))
		r.Cast(rig.Approver(2), original, views.Ballot{Choice: run.Approve}, 409, "already_decided")
		r.Cast(rig.Approver(2), original, edit("pi_chair", 8000), 409, "already_decided")
		r.Cast(rig.Approver(1), edited, views.Ballot{Choice: run.Approve}, 403, "self_approval")
		r.Cast(rig.Approver(2), edited, views.Ballot{Choice: run.Approve}, 200, "")
		r.Settle(view.ID)
		wantAmounts(t, r, "[9000]")
	})
	t.Run("even if only its wording changed", func(t *testing.T) {
		r, view := park(t)
		ballot := edit("pi_chair", 24000)
		ballot.Arguments = []byte(strings.Replace(string(ballot.Arguments), "damaged", "late", 1))
		r.Cast(rig.Approver(1), view.WaitingFor[0], ballot, 200, "")
		edited := r.WantWaiting(r.Settle(view.ID))
		r.Model.Play(Call(rig.Refund("pi_chair", 24000)))
		r.Run(rig.Request("b"))
		r.WantResults("approval_pending")
		r.Cast(rig.Approver(2), edited, views.Ballot{Choice: run.Approve}, 200, "")
		wantEffects(t, r.Settle(view.ID), contract.Succeeded)
	})
	t.Run("but cannot break the schema or change the tool", func(t *testing.T) {
		r, view := park(t)
		asked := view.WaitingFor[0]
		r.Cast(rig.Approver(1), asked, edit("pi_chair", -1), 400, "amount_minor")
		r.Cast(rig.Approver(1), asked, edit("pi_chair", 24000), 400, "changes nothing")
		r.Cast(rig.Approver(1), asked, views.Ballot{Choice: run.Edit}, 400, "arguments")
		r.Cast(rig.Approver(1), asked, views.Ballot{Choice: run.Approve, Arguments: edit("pi_chair", 1).Arguments}, 400, "arguments")
		r.Want(rig.Approver(1), "POST /v1/approvals/"+asked.ID+"/decision", "",
			`{"decision":"edit","tool":"list_payments","arguments":{},"digest":"`+asked.Digest+`"}`, 400, "unknown_field")
		r.WantWaiting(r.Settle(view.ID))
	})
}

func demand(n int) map[string]string {
	return map[string]string{"support/policy.cedar": fmt.Sprintf(`@approvers("%d") permit (principal, action, resource);`, n)}
}

func TestPolicyCanAskForSeveralApprovers(t *testing.T) {
	t.Parallel()
	approve := views.Ballot{Choice: run.Approve}
	start := func(t *testing.T, n int) (*rig.Rig, run.Approval) {
		r := rig.New(t, rig.Config{Files: demand(n)})
		r.Model.Play(Call(rig.Refund("pi_mug", 100)))
		return r, r.WantWaiting(r.Run(rig.Request("a")))
	}
	t.Run("who must be different people", func(t *testing.T) {
		r, asked := start(t, 2)
		for range 2 {
			r.Cast(rig.Approver(1), asked, approve, 200, `"awaiting_approvers":1`)
			r.WantWaiting(r.Settle(asked.RunID))
		}
		r.Cast(rig.Approver(2), asked, approve, 200, `"approved_by":["approver-1","approver-2"]`)
		wantEffects(t, r.Settle(asked.RunID), contract.Succeeded)
	})
	t.Run("any of whom can reject", func(t *testing.T) {
		r, asked := start(t, 2)
		r.Cast(rig.Approver(1), asked, approve, 200, "")
		r.Cast(rig.Approver(2), asked, views.Ballot{Choice: run.Reject}, 200, "")
		r.Cast(rig.Approver(3), asked, approve, 409, "already_decided")
		wantEffects(t, r.Settle(asked.RunID))
	})
	t.Run("who can answer at once", func(t *testing.T) {
		r, asked := start(t, 10)
		var group sync.WaitGroup
		for n := range 20 {
			group.Go(func() {
				r.Call(rig.Approver(n%10), "POST /v1/approvals/"+asked.ID+"/decision", "", `{"decision":"approve","digest":"`+asked.Digest+`"}`)
			})
		}
		group.Wait()
		wantEffects(t, r.Settle(asked.RunID), contract.Succeeded)
	})
	t.Run("and asks again if it wants more by the time the action runs", func(t *testing.T) {
		r, asked := start(t, 1)
		r.Decide(asked, run.Approve)
		r.Deploy(demand(2))
		if again := r.WantWaiting(r.Settle(asked.RunID)); again.ID == asked.ID || again.Approvers != 2 {
			t.Errorf("it asks %+v", again)
		}
		r.WantRefunds(0, 0)
	})
}

func TestAskingAgainTroublesNobody(t *testing.T) {
	t.Parallel()
	again := Call(Use("refund_payment", `{"payment_id":"pi_chair","amount_minor":24000,"currency":"GBP","reason":"in other words"}`))
	t.Run("after a rejection", func(t *testing.T) {
		r, view := park(t)
		r.Cast(rig.Approver(1), view.WaitingFor[0], views.Ballot{Choice: run.Reject, Reason: "it arrived whole"}, 200, "")
		r.Model.Play(again, Say("Sorry."), again, Say("Sorry."), again)
		r.WantEnd(r.Settle(view.ID), run.FinalAnswer, "")
		r.WantResults("it arrived whole")
		r.WantEnd(r.Run(rig.Request("b")), run.FinalAnswer, "")
		r.WantResults("approval_rejected")
		r.Clock.Skip(25 * time.Hour)
		r.WantWaiting(r.Run(rig.Request("c")))
	})
	t.Run("after an expiry, unless it is a new request", func(t *testing.T) {
		r, view := park(t)
		r.Model.Play(again, Say("Sorry."), again)
		r.Sweep(25 * time.Hour)
		r.WantEnd(r.Settle(view.ID), run.FinalAnswer, "")
		r.WantResults("approval_expired")
		r.WantWaiting(r.Run(rig.Request("b")))
	})
	t.Run("at the same moment", func(t *testing.T) {
		r := support(t)
		r.Model.Follow(again)
		var group sync.WaitGroup
		for i := range 20 {
			group.Go(func() { r.Send(rig.Request(fmt.Sprint(i))) })
		}
		group.Wait()
		if len(r.Pending()) != 1 {
			t.Errorf("%d approvals are pending", len(r.Pending()))
		}
	})
	t.Run("but a cancelled request is no answer", func(t *testing.T) {
		r, view := park(t)
		r.Cancel(view.ID)
		r.Model.Play(again)
		r.WantWaiting(r.Run(rig.Request("b")))
	})
}

func TestAnApprovalThatIsNotUsedInTimeLapses(t *testing.T) {
	t.Parallel()
	r, view := park(t)
	r.Decide(view.WaitingFor[0], run.Approve)
	r.DieAt(rig.BeforeInvoke, 2)
	r.Deliver(r.Queue.Take()[0])
	r.Sweep(25 * time.Hour)
	r.Settle(view.ID)
	r.WantResults("approval_expired")
	r.WantRefunds(0, 0)
}

func TestAnApprovalByAFormerRoleIsAskedForAgain(t *testing.T) {
	t.Parallel()
	r, view := park(t)
	r.Decide(view.WaitingFor[0], run.Approve)
	r.Deploy(settings("approval: {role: finance}"))
	if again := r.WantWaiting(r.Settle(view.ID)); again.ApproverRole != "finance" {
		t.Errorf("it asks %+v", again)
	}
}

func TestTheToolDoesNotTakeTheWorkersWordForAnApproval(t *testing.T) {
	t.Parallel()
	db := testkit.DB(t)
	r := rig.New(t, rig.Config{Open: db.Table})
	r.Model.Play(Call(rig.Refund("pi_chair", 24000)))
	asked := r.WantWaiting(r.Run(rig.Request("a")))
	r.Decide(asked, run.Approve)
	r.At(func(p rig.Point) bool {
		if decision := (store.Key{Partition: "decision#" + asked.ID, Sort: "decision"}); p == rig.BeforeInvoke { // The worker has read it.
			testkit.Must(t, db.Table("decisions").Commit(t.Context(), store.Write{Item: store.Item{Key: decision}, IfRev: store.Any, Delete: true}))
		}
		return false
	})
	r.Settle(asked.RunID)
	r.WantResults("approval_mismatch")
	r.WantRefunds(0, 0)
}

func TestPreconditionsAreCheckedAgainAfterApproval(t *testing.T) {
	t.Parallel()
	r, view := park(t)
	r.Model.Play(Call(rig.Refund("pi_chair", 100)))
	r.Run(rig.Request("b"))
	r.Decide(view.WaitingFor[0], run.Approve)
	r.Settle(view.ID)
	r.WantResults("amount_too_large")
	r.WantRefunds(1, 1)
}

func TestAGrantDoesNotOutlastItsPermission(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Config{Files: map[string]string{
		"support/policy.cedar": `permit (principal, action, resource) when { context.now.durationSince(context.requested_at) < duration("1h") };`,
	}})
	r.Model.Play(Call(rig.Refund("pi_mug", 100)))
	r.DieAt(rig.BeforeInvoke, 2)
	id := r.Send(rig.Request("a"))
	r.Sweep(2 * time.Hour)
	r.WantWaiting(r.Settle(id))
	r.WantRefunds(0, 0)
}

func TestEachRulingIsInTheFeedWithItsGrounds(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Model.Play(Call(Use("list_payments", "{}")), Call(rig.Refund("pi_mug", 1200), rig.Refund("pi_lamp", 1)))
	request := rig.Request("a")
	view := r.Run(request)
	type event struct {
		ID      string `json:"decision_id"`
		Policy  string `json:"policy_hash"`
		Why     string
		Rules   []string
		Origins map[string]string
	}
	byRule, ids := map[string]event{}, map[string]bool{}
	for _, e := range testkit.Decode[struct{ Events []event }](t, r.Want(request.Actor, "GET /v1/runs/"+view.ID+"/events", "", "", 200, "")).Events {
		if e.ID != "" && e.Why != "" && e.Policy == view.Provenance.PolicyHash {
			byRule[e.Rules[0]], ids[e.ID] = e, true
		}
	}
	if len(ids) != 3 || byRule["small-refund"].Origins["payment_id"] != "trusted" || byRule["own-payments-only"].Origins["payment_id"] != "untrusted" {
		t.Errorf("the rulings are %+v", byRule)
	}
}
