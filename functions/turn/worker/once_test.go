package worker_test

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"interlock/internal/domain/run"
	"interlock/internal/test/bank"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

func support(t *testing.T) *rig.Rig { return rig.New(t, rig.Config{}) }

func wantEffects(t *testing.T, view run.View, want ...contract.Status) {
	t.Helper()
	var got []contract.Status
	for _, effect := range view.Effects {
		got = append(got, effect.Status)
	}
	if !cmp.Equal(got, want) {
		t.Fatalf("effects are %v, want %v", got, want)
	}
}

func TestRedeliveryReturnsTheFirstResultAndCallsNothing(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Model.Play(Call(Use("list_payments", "{}")), Call(rig.Refund("pi_mug", 1200)))
	request := rig.Request("a")
	first := r.Run(request)
	r.WantEnd(first, run.FinalAnswer, "")
	wantEffects(t, first, contract.Succeeded)
	if p := first.Provenance; p.ModelID != r.Model.Last().Model || p.PromptVersion == "" || p.PromptHash == "" || p.ToolsHash == "" || p.PolicyHash == "" {
		t.Errorf("provenance is %+v", p)
	}

	r.Deploy(map[string]string{"support/prompt.md": "Another prompt."})
	r.Sweep(30 * 24 * time.Hour)
	r.Drain() // The refund is looked up for the last time.
	commits, _, _ := r.Runs.Totals()
	if diff := cmp.Diff(first, r.Run(request)); diff != "" {
		t.Errorf("the result changed:\n%s", diff)
	}
	response := r.Call(request.Actor, "POST /v1/runs", "a", testkit.Encode(t, request.Body))
	status, body := response.Code, response.Body.Bytes()
	if diff := cmp.Diff(first, testkit.Decode[run.View](t, body)); status != http.StatusOK || diff != "" {
		t.Errorf("a repeat through the API gave %d:\n%s", status, diff)
	}
	if after, _, _ := r.Runs.Totals(); after != commits || len(r.Model.Requests()) != 3 {
		t.Errorf("redelivery made %d commits and %d model calls", after-commits, len(r.Model.Requests())-3)
	}
	r.WantRefunds(1, 1)
}

func TestSimultaneousDeliveries(t *testing.T) {
	t.Parallel()
	rig.Stampede(t, rig.Config{Open: testkit.DB(t).Table})
}

func TestDeathAtEveryBoundaryRefundsOnce(t *testing.T) {
	t.Parallel()
	script := []Response{Call(Use("list_payments", "{}")), Call(rig.Refund("pi_kettle", 1000))}
	var boundaries atomic.Int32
	clean := support(t)
	clean.Model.Follow(script...)
	clean.At(func(rig.Point) bool {
		boundaries.Add(1)
		return false
	})
	clean.Run(rig.Request("a"))
	if boundaries.Load() < 20 {
		t.Fatalf("only %d boundaries were seen", boundaries.Load())
	}

	for nth := range boundaries.Load() {
		t.Run(fmt.Sprint(nth), func(t *testing.T) {
			t.Parallel()
			r := support(t)
			r.Model.Follow(script...)
			var passed atomic.Int32
			r.At(func(rig.Point) bool {
				r.Bank.ForgetKeys() // the bank's own deduplication gets no chance to help.
				return passed.Add(1) == nth+1
			})
			view := r.Run(rig.Request("a"))
			r.WantEnd(view, run.FinalAnswer, "")
			wantEffects(t, view, contract.Succeeded)
			r.WantRefunds(1, 1)
		})
	}
}

func TestF1ReplannedRefundIsMadeOnce(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Bank.Inject(bank.DropResponse)
	r.Model.Play(
		Call(rig.Refund("pi_kettle", 1000)),
		Call(Use("refund_payment", `{"reason":"it timed out, so again","currency":"GBP","amount_minor":1000.0,"payment_id":"pi_kettle"}`)),
	)
	view := r.Run(rig.Request("a"))
	r.WantResults("ALREADY_APPLIED")
	r.WantResults(r.Bank.Refunds()[0].ID)
	wantEffects(t, view, contract.Succeeded)
	r.WantRefunds(1, 1)
}

// leaveIntent has a worker and its tool die with the intent recorded and nothing sent.
func leaveIntent(r *rig.Rig, id string) string {
	r.Model.Play(Call(rig.Refund("pi_kettle", 1000)))
	var toolDied atomic.Bool
	r.At(func(p rig.Point) bool {
		return (p == rig.AfterLedger && !toolDied.Swap(true)) || (p == rig.AfterInvoke && toolDied.Load())
	})
	defer r.At(func(rig.Point) bool { return false })
	return r.Send(rig.Request(id))
}

func TestF1OtherWritesToTheResourceWaitMeanwhile(t *testing.T) {
	t.Parallel()
	r := support(t)
	first := leaveIntent(r, "a")
	r.Model.Play(Call(rig.Refund("pi_kettle", 999), rig.Refund("pi_mug", 100)))
	second := r.View(r.Send(rig.Request("b")))
	r.WantRefunds(0, 0)
	if second.Held == nil || second.Held.Code != "resource_busy" {
		t.Errorf("the second run is held by %+v", second.Held)
	}

	wantEffects(t, r.Settle(first), contract.Succeeded)
	wantEffects(t, r.Settle(second.ID), contract.Succeeded, contract.Succeeded)
	r.WantRefunds(3, 3)
}

func TestF2AnAbandonedIntentIsLookedUpAndReleased(t *testing.T) {
	t.Parallel()
	r := support(t)
	leaveIntent(r, "a")
	r.Clock.Skip(3 * time.Minute) // Past the settle time, while its own run is still dead.
	r.Model.Play(Call(rig.Refund("pi_kettle", 999)))
	wantEffects(t, r.Run(rig.Request("b")), contract.Succeeded)
	r.WantRefunds(1, 1)
}

func TestF2ALostAnswerIsFoundAfterStripeForgetsTheKey(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Model.Play(Call(rig.Refund("pi_kettle", 1000)))
	r.At(func(rig.Point) bool { return len(r.Bank.Refunds()) > 0 })
	id := r.Send(rig.Request("a"))
	wantEffects(t, r.View(id), contract.Uncertain)

	r.At(func(rig.Point) bool { return false })
	r.Clock.Skip(48 * time.Hour)
	r.Bank.ForgetKeys()
	wantEffects(t, r.Settle(id), contract.Succeeded)
	r.WantRefunds(1, 1)
}

func TestStripeFaults(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		faults            []bank.Fault
		refunds, requests int
		result            string
	}{
		"a dropped request is resent":        {[]bank.Fault{bank.DropRequest}, 1, 2, "SUCCEEDED"},
		"a dropped response is looked up":    {[]bank.Fault{bank.DropResponse}, 1, 1, "SUCCEEDED"},
		"throttling is retried":              {[]bank.Fault{bank.Throttle, bank.Throttle}, 1, 3, "SUCCEEDED"},
		"a throttled resend settles nothing": {[]bank.Fault{bank.DropRequest, bank.Throttle}, 1, 3, "SUCCEEDED"},
		"a failed refund is no effect":       {[]bank.Fault{bank.FailRefund}, 1, 1, "refund_failed"},
	} {
		t.Run(name, func(t *testing.T) {
			r := support(t)
			r.Bank.Inject(c.faults...)
			r.Model.Play(Call(rig.Refund("pi_mug", 1200)))
			view := r.Run(rig.Request("a"))
			r.WantResults(c.result)
			r.WantRefunds(c.refunds, c.requests)
			if listed := len(view.Effects) == 1; listed != (c.result == "SUCCEEDED") {
				t.Errorf("effects are %+v", view.Effects)
			}
		})
	}
}

func TestWhatCannotBeSettledGoesToAPerson(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Bank.Inject(bank.StoredError)
	r.Model.Play(Call(rig.Refund("pi_mug", 1200), rig.Refund("pi_kettle", 100)))
	view := r.Run(rig.Request("a"))
	r.WantEnd(view, run.NeedsHuman, "outcome_unknown")
	wantEffects(t, view, contract.Uncertain)
	r.WantRefunds(0, 2) // The second answer was a replay. A new key would have made one.

	r.Clock.Skip(48 * time.Hour)
	r.Bank.ForgetKeys()
	r.Model.Play(Call(rig.Refund("pi_mug", 1200)))
	if held := r.View(r.Send(rig.Request("b"))).Held; held == nil || held.Code != "resource_busy" {
		t.Errorf("the second run is held by %+v", held)
	}
	r.WantRefunds(0, 2)
}

func TestTheSameRefundIsNewAfterItsWindow(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Model.Follow(Call(rig.Refund("pi_kettle", 1000)))
	r.Run(rig.Request("a"))
	r.Clock.Skip(23 * time.Hour)
	wantEffects(t, r.Run(rig.Request("b")))
	r.Clock.Skip(2 * time.Hour)
	wantEffects(t, r.Run(rig.Request("c")), contract.Succeeded)
	r.WantRefunds(2, 2)
}

func TestRacingRunsMakeOneRefund(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Model.Follow(Call(rig.Refund("pi_kettle", 1000)))
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() { r.Send(rig.Request(fmt.Sprint(i))) })
	}
	group.Wait()
	effects := 0
	for i := range 8 {
		effects += len(r.Settle(rig.Request(fmt.Sprint(i)).RunID()).Effects)
	}
	if refunds := len(r.Bank.Refunds()); refunds != 1 || effects != 1 {
		t.Fatalf("%d refunds were made and %d listed", refunds, effects)
	}
}

func TestAPausedWorkerIsFencedOut(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Model.Follow(Call(rig.Refund("pi_kettle", 1000)))
	request := rig.Request("a")
	var paused atomic.Bool
	var first run.View
	r.At(func(p rig.Point) bool {
		if p == rig.AfterModel && !paused.Swap(true) {
			first = r.Settle(request.RunID()) // Its lease runs out, and another worker does the whole run.
		}
		return false
	})
	if diff := cmp.Diff(r.Run(request), first); diff != "" || first.Reason != run.FinalAnswer {
		t.Errorf("the late worker changed the result:\n%s", diff)
	}
	r.WantRefunds(1, 1)
}
