package worker_test

import (
	"sync/atomic"
	"testing"
	"time"

	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

func TestSupportPolicy(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		call   Block
		roles  []string
		result string // Empty if the call escalates.
	}{
		"at the limit":                {rig.Refund("pi_chair", 5000), []string{"customer"}, "SUCCEEDED"},
		"over the limit":              {rig.Refund("pi_chair", 5001), []string{"customer"}, ""},
		"without the role":            {rig.Refund("pi_mug", 1), nil, ""},
		"another currency":            {Use("refund_payment", `{"payment_id":"pi_poster","amount_minor":1,"currency":"eur","reason":"r"}`), []string{"customer"}, ""},
		"the wrong currency":          {rig.Refund("pi_poster", 1), []string{"customer"}, "wrong_currency"},
		"more than was paid":          {rig.Refund("pi_mug", 9000), []string{"customer"}, "amount_too_large"},
		"no such payment":             {rig.Refund("pi_none", 1), []string{"customer"}, "not_found"},
		"someone else's":              {rig.Refund("pi_lamp", 1), []string{"customer"}, "denied_by_policy"},
		"someone else's, and too big": {rig.Refund("pi_lamp", 9000), []string{"customer"}, "denied_by_policy"},
	} {
		t.Run(name, func(t *testing.T) {
			r := support(t)
			r.Model.Play(Call(c.call))
			request := rig.Request("a")
			request.Actor.Roles = c.roles
			if view := r.Run(request); (view.Status == run.Waiting) != (c.result == "") {
				t.Fatalf("the run is %s", view.Status)
			}
			refunds := 0
			if c.result == "SUCCEEDED" {
				refunds = 1
			}
			r.WantRefunds(refunds, refunds)
			if c.result != "" {
				r.WantResults(c.result)
			}
		})
	}
}

func TestARulingOnStaleFactsIsVoid(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Model.Play(Call(rig.Refund("pi_chair", 3000), rig.Refund("pi_chair", 3001))) // Each alone is within the limit.
	if view := r.Run(rig.Request("a")); view.Status != run.Waiting {
		t.Fatalf("the run is %s", view.Status)
	}
	r.WantRefunds(1, 1)
}

func TestF5EachCallOfAMixedReplyGetsOneResult(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Model.Play(Call(
		Use("list_payments", "{}"), rig.Refund("pi_mug", 100), rig.Refund("pi_chair", 6000), rig.Refund("pi_chair", 7000), rig.Refund("pi_lamp", 1),
	))
	view := r.Run(rig.Request("a"))
	if len(view.WaitingFor) != 2 {
		t.Fatalf("waiting for %+v", view.WaitingFor)
	}
	r.WantRefunds(1, 1)

	r.Clock.Skip(20 * time.Hour) // Far past the active-time bound.
	r.Decide(view.WaitingFor[1], run.Approve)
	r.Settle(view.ID)
	r.Decide(view.WaitingFor[0], run.Reject)
	view = r.Settle(view.ID)
	r.WantEnd(view, run.FinalAnswer, "")
	r.WantResults("pi_kettle", "SUCCEEDED", "approval_rejected", "SUCCEEDED", "denied_by_policy")
	wantEffects(t, view, contract.Succeeded, contract.Succeeded)
	r.WantRefunds(2, 2)
}

func park(t *testing.T) (*rig.Rig, run.View) {
	t.Helper()
	r := support(t)
	r.Model.Play(Call(rig.Refund("pi_chair", 24000)))
	view := r.Run(rig.Request("a"))
	if view.Status != run.Waiting {
		t.Fatalf("the run is %s", view.Status)
	}
	return r, view
}

func TestAnApprovalExpires(t *testing.T) {
	t.Parallel()
	r, view := park(t)
	r.Sweep(25 * time.Hour)
	r.WantEnd(r.Settle(view.ID), run.FinalAnswer, "")
	r.WantResults("approval_expired")
	r.WantRefunds(0, 0)
}

func TestAnApprovalDoesNotCoverALaterRepeatOfItsAction(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Deploy(settings("approval: {expires: 48h}"))
	r.Model.Follow(Call(rig.Refund("pi_chair", 6000)))
	partner := rig.Request("b")
	partner.Actor.ID = "customer-2"
	mine, theirs := r.Run(rig.Request("a")), r.Run(partner)
	r.Decide(mine.WaitingFor[0], run.Approve)
	r.Queue.Take()
	r.Decide(theirs.WaitingFor[0], run.Approve)
	r.Settle(theirs.ID)

	r.Sweep(25 * time.Hour) // Past the dedupe window, what was approved would be a second refund.
	if again := r.Settle(mine.ID); len(again.WaitingFor) != 1 || again.WaitingFor[0].Digest == mine.WaitingFor[0].Digest {
		t.Fatalf("the run is %+v", again)
	}
	r.WantRefunds(1, 1)
}

func TestADecisionSurvivesALostWakeUp(t *testing.T) {
	t.Parallel()
	r, view := park(t)
	r.Decide(view.WaitingFor[0], run.Approve)
	r.Queue.Take()
	r.Sweep(6 * time.Minute)
	wantEffects(t, r.Settle(view.ID), contract.Succeeded)
}

func TestADecisionMadeWhileTheWorkerHoldsTheRunIsSeen(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Model.Play(Call(rig.Refund("pi_mug", 100), rig.Refund("pi_chair", 24000)))
	request := rig.Request("a")
	var decided atomic.Bool
	r.At(func(p rig.Point) bool {
		// The commit that parks the run is the first after the small refund.
		if p == rig.BeforeCommit && len(r.Bank.Refunds()) == 1 && !decided.Swap(true) {
			r.Decide(r.View(request.RunID()).WaitingFor[0], run.Approve)
			r.Deliver(r.Queue.Take()[0])
		}
		return false
	})
	r.WantEnd(r.View(r.Send(request)), run.FinalAnswer, "")
	r.WantRefunds(2, 2)
}

func TestAuthorityIsCheckedAgainstThePolicyDeployedNow(t *testing.T) {
	t.Parallel()
	forbidden := map[string]string{"support/policy.cedar": "forbid (principal, action, resource);"}
	t.Run("after an approval", func(t *testing.T) {
		r, view := park(t)
		r.Decide(view.WaitingFor[0], run.Approve)
		r.Deploy(forbidden)
		r.Settle(view.ID)
		r.WantResults("denied_by_policy")
		r.WantRefunds(0, 0)
	})
	t.Run("after a grant that was not used", func(t *testing.T) {
		r := support(t)
		r.Model.Play(Call(rig.Refund("pi_mug", 100)))
		r.DieAt(rig.BeforeInvoke, 2)
		id := r.Send(rig.Request("a"))
		r.Deploy(forbidden)
		wantEffects(t, r.Settle(id))
		r.WantResults("denied_by_policy")
		r.WantRefunds(0, 0)
	})
	t.Run("but a grant that was used is reported", func(t *testing.T) {
		r := support(t)
		r.Model.Play(Call(rig.Refund("pi_mug", 100)))
		r.DieAt(rig.AfterInvoke, 2)
		id := r.Send(rig.Request("a"))
		r.Deploy(forbidden)
		wantEffects(t, r.Settle(id), contract.Succeeded)
		r.WantRefunds(1, 1)
	})
}

func TestARunKeepsItsPromptOverADeploy(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Model.Play(Call(Think("plan"), rig.Refund("pi_chair", 24000)))
	waiting := r.Run(rig.Request("a"))
	r.Deploy(map[string]string{
		"support/prompt.md":  "Another prompt.",
		"support/agent.yaml": "model: global.anthropic.claude-opus-5-5\nprompt_version: 2\ntools: [search_articles, refund_payment, list_payments]\nattributes: [customer_id]",
	})
	r.Decide(waiting.WaitingFor[0], run.Approve)
	done := r.Settle(waiting.ID) // The server checks the signature against model, prompt and tools.
	r.WantEnd(done, run.FinalAnswer, "")
	if *done.Provenance != *waiting.Provenance {
		t.Errorf("provenance went from %+v to %+v", waiting.Provenance, done.Provenance)
	}
	if fresh := r.Run(rig.Request("b")).Provenance; fresh.PromptVersion != "2" || fresh.PromptHash == done.Provenance.PromptHash {
		t.Errorf("a new run has %s", testkit.Encode(t, fresh))
	}
}
