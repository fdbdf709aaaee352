package worker_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/test/bank"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

// unsettled ends a run with a refund of 1000 that the bank may or may not make, on a day with no other room.
func unsettled(t *testing.T) (*refunds, run.View, run.Approval) {
	r := nearlyFull(t)
	r.Bank.Inject(bank.StoredError)
	view := r.ask("pi_rug", 1000)
	r.WantEnd(view, run.NeedsHuman, "outcome_unknown")
	pending := r.Pending()
	if len(pending) != 1 || pending[0].Kind != run.AboutOutcome || pending[0].ID != view.Effects[0].ApprovalID {
		t.Fatalf("the run is %+v, and people are asked %+v", view, pending)
	}
	r.WantWaiting(r.ask("pi_mug", 1))
	return r, view, pending[0].Approval
}

func TestAnEffectThatCannotBeSettledGoesToAPerson(t *testing.T) {
	t.Parallel()
	feed := func(r *refunds, id, fragment string) {
		r.Want(rig.Request("").Actor, "GET /v1/runs/"+id+"/events?limit=200", "", "", 200, fragment)
	}
	t.Run("it did not happen", func(t *testing.T) {
		r, view, asked := unsettled(t)
		r.Cast(rig.Approver(1), asked, views.Ballot{Choice: run.Approve}, 400, "did_not_happen")
		r.Decide(asked, run.DidNotHappen)
		after := r.Settle(view.ID)
		if after.Actions[0].Status != actions.Failed {
			t.Errorf("the actions are %+v", after.Actions)
		}
		after.Actions = view.Actions
		if testkit.Encode(t, after) != testkit.Encode(t, view) {
			t.Errorf("the run's answer changed to %+v", after)
		}
		feed(r, view.ID, "denied_by_person")
		wantEffects(t, r.ask("pi_rug", 1000), contract.Succeeded) // Its lock and its reservation are gone, and the key is new.
		wantAmounts(t, r.Rig, "[4500 4500 1000]")
	})
	t.Run("it happened", func(t *testing.T) {
		r, view, asked := unsettled(t)
		r.Decide(asked, run.Happened)
		r.Queue.Take()
		r.Sweep(6 * time.Minute)
		r.Settle(view.ID)
		feed(r, view.ID, "effect_settled")
		r.ask("pi_rug", 1000)
		r.WantResults("ALREADY_APPLIED")
		r.WantWaiting(r.ask("pi_mug", 2))
		wantAmounts(t, r.Rig, "[4500 4500]")
	})
	t.Run("and is asked until someone answers", func(t *testing.T) {
		r, view, asked := unsettled(t)
		r.Cancel(view.ID)
		r.Sweep(90 * 24 * time.Hour)
		r.Settle(view.ID)
		r.Decide(asked, run.DidNotHappen)
		r.Settle(view.ID)
		r.Sweep(400 * 24 * time.Hour) // Past every retention.
		r.Drain()
		if due, err := r.Journal.Due(t.Context(), r.Clock.Now().AddDate(10, 0, 0)); err != nil || len(due)+len(r.Pending()) != 0 {
			t.Errorf("%v are still due, and %v pending (error %v)", due, r.Pending(), err)
		}
	})
	for name, choice := range map[string]run.Choice{"or the tool finds out": "", "whose word beats a person's": run.DidNotHappen} {
		t.Run(name, func(t *testing.T) {
			r := support(t)
			r.Model.Play(Call(rig.Refund("pi_mug", 100)))
			r.Bank.Inject(bank.DropResponse)
			r.At(func(p rig.Point) bool { return p == rig.BeforeInvoke && len(r.Bank.Refunds()) > 0 })
			view := r.Run(rig.Request("a"))
			r.WantEnd(view, run.NeedsHuman, "outcome_unknown")
			r.At(func(rig.Point) bool { return false })
			if choice != "" {
				r.Decide(r.Pending()[0].Approval, choice)
			}
			r.Sweep(time.Hour)
			r.Settle(view.ID)
			r.Model.Play(Call(rig.Refund("pi_mug", 100)))
			r.Run(rig.Request("b"))
			r.WantResults("re_sandbox_1")
			if len(r.Pending()) != 0 {
				t.Error("a person is still asked")
			}
			r.WantRefunds(1, 1)
		})
	}
}

func TestAnAnswerSaysNothingOfWhatAPausedWorkerSendsAfterTheQuestion(t *testing.T) {
	t.Parallel()
	sent := 0
	r := rig.New(t, rig.Config{Files: rig.Support("[post]", ""), Tools: []tool.Tool{rig.Tool(tool.Spec[echoInput, string]{
		Name: "post", Version: 1, Purpose: "Posts.", Risk: contract.Irreversible,
		Effect: &tool.Effect{KeyFields: []string{"text"}, ResourceField: "text", Window: time.Hour, DownstreamKey: time.Hour},
		Execute: func(context.Context, tool.Call, echoInput) (string, error) {
			sent++
			return "", errors.New("no answer")
		},
	})}})
	r.Model.Play(Call(Use("post", `{"text":"marked"}`)))
	id := rig.Request("a").RunID()
	var first run.Approval
	r.At(func(p rig.Point) bool {
		if p == rig.BeforeInvoke && sent == 1 { // The worker is about to resend, and is overtaken here.
			r.At(func(rig.Point) bool { return false })
			r.Cancel(id)
			r.WantEnd(r.Settle(id), run.NeedsHuman, "outcome_unknown")
			first = r.Pending()[0].Approval
		}
		return false
	})
	r.Send(rig.Request("a"))
	r.Decide(first, run.DidNotHappen)
	r.Settle(id)
	again := r.Pending()
	if sent != 2 || len(again) != 1 || again[0].ID == first.ID {
		t.Fatalf("it was sent %d times, and people are asked %+v", sent, again)
	}
	r.Decide(again[0].Approval, run.DidNotHappen)
	r.Settle(id)
	r.Want(rig.Request("").Actor, "GET /v1/runs/"+id+"/events?limit=200", "", "", 200, "denied_by_person")
	r.Sweep(400 * 24 * time.Hour)
	r.Drain()
	if strings.Contains(r.Runs.Contents(), "marked") {
		t.Error("a question outlived its run's retention")
	}
}
