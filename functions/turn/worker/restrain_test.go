package worker_test

import (
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/state/store"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

const hello = `{"agent":"support","input":"hello"}`

func setPause(r *rig.Rig, route, scope, name string) {
	r.Want(rig.Operator(), "POST /v1/pauses"+route, "", fmt.Sprintf(`{"scope":%q,"name":%q}`, scope, name), http.StatusOK, "")
}

func wantHeld(t *testing.T, view run.View, code string) {
	t.Helper()
	if view.Status != run.Waiting || view.Held == nil || view.Held.Code != code {
		t.Fatalf("the run is %s and held by %+v, want %s", view.Status, view.Held, code)
	}
}

func TestPausedWorkWaits(t *testing.T) {
	t.Parallel()
	for scope, c := range map[string]struct {
		name       string
		modelCalls int
	}{"tool": {"refund_payment", 2}, "agent": {"support", 0}, "tenant": {"shop", 0}} {
		t.Run(scope, func(t *testing.T) {
			r := support(t)
			r.Model.Follow(Call(Use("list_payments", "{}")), Call(Use("list_payments", "{}"), rig.Refund("pi_mug", 100)))
			setPause(r, "", scope, c.name)
			id := r.Run(rig.Request("a")).ID
			r.Sweep(time.Hour)
			wantHeld(t, r.Settle(id), "paused")
			if len(r.Model.Requests()) != c.modelCalls {
				t.Errorf("%d model calls were made", len(r.Model.Requests()))
			}
			r.WantRefunds(0, 0)
			setPause(r, "/resume", scope, c.name)
			wantEffects(t, r.Settle(id), contract.Succeeded)
		})
	}
}

func TestAPauseStopsOnlyItsTarget(t *testing.T) {
	t.Parallel()
	r := support(t)
	setPause(r, "", "tenant", "support")
	setPause(r, "", "tool", "list_payments")
	r.Model.Play(Call(rig.Refund("pi_mug", 100)))
	wantEffects(t, r.Run(rig.Request("a")), contract.Succeeded)
}

func TestAPauseStopsAWriteThatIsAlreadyGranted(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Model.Play(Call(rig.Refund("pi_mug", 100)))
	var paused atomic.Bool
	r.At(func(p rig.Point) bool {
		if p == rig.AfterInvoke && !paused.Swap(true) {
			setPause(r, "", "tool", "refund_payment")
		}
		return false
	})
	view := r.Run(rig.Request("a"))
	wantHeld(t, view, "paused")
	wantEffects(t, view)
	r.WantRefunds(0, 0)
}

func TestAnApprovalDoesNotOverrideAPause(t *testing.T) {
	t.Parallel()
	r, view := park(t)
	setPause(r, "", "tool", "refund_payment")
	r.Decide(view.WaitingFor[0], run.Approve)
	wantHeld(t, r.Settle(view.ID), "paused")
	r.WantRefunds(0, 0)
	setPause(r, "/resume", "tool", "refund_payment")
	wantEffects(t, r.Settle(view.ID), contract.Succeeded)
}

func TestAPausedRunCanStillEnd(t *testing.T) {
	t.Parallel()
	r := support(t)
	setPause(r, "", "agent", "support")
	cancelled, old := r.Run(rig.Request("a")).ID, r.Run(rig.Request("b")).ID
	r.Cancel(cancelled)
	r.WantEnd(r.Settle(cancelled), run.Cancelled, "")
	r.Sweep(73 * time.Hour)
	r.WantEnd(r.Settle(old), run.TimeLimit, "age_limit")
}

func TestOnlyAnOperatorPauses(t *testing.T) {
	t.Parallel()
	r, body := support(t), `{"scope":"agent","name":"support"}`
	for _, route := range []string{"GET /v1/pauses", "POST /v1/pauses", "POST /v1/pauses/resume"} {
		r.Want(rig.Approver(1), route, "", body, http.StatusForbidden, "not_an_operator")
	}
	r.Want(rig.Operator(), "POST /v1/pauses", "", `{"scope":"tool","name":"refund"}`, http.StatusBadRequest, "refund_payment")
	r.Want(rig.Operator(), "POST /v1/pauses", "", `{"scope":"user","name":"u"}`, http.StatusBadRequest, "scope")
	r.Want(rig.Operator(), "POST /v1/pauses/resume", "", body, http.StatusNotFound, "not_paused")
	r.Want(rig.Operator(), "GET /v1/pauses", "", "", http.StatusOK, `{"pauses":[]}`)
}

func limited(t *testing.T, limits string) *rig.Rig {
	return rig.New(t, rig.Config{Files: map[string]string{"limits.yaml": limits}})
}

func TestTheAPIRefusesARunOverItsLimit(t *testing.T) {
	t.Parallel()
	r := limited(t, "user: [{runs: 2, per: 1h}]\ntenant: [{runs: 3, per: 24h}]")
	me, colleague, stranger := rig.Request("").Actor, rig.Approver(1), rig.Operator()
	r.Want(me, "POST /v1/runs", "a", hello, 202, "")
	r.Want(me, "POST /v1/runs", "b", hello, 202, "")
	r.Want(me, "POST /v1/runs", "a", hello, 200, "") // A repeat is not a new run.
	refused := r.Call(me, "POST /v1/runs", "c", hello)
	wait, _ := strconv.Atoi(refused.Header().Get("Retry-After"))
	if refused.Code != http.StatusTooManyRequests || wait < 1 || wait > 3600 {
		t.Fatalf("got %d, Retry-After %d: %s", refused.Code, wait, refused.Body)
	}
	r.WantEnd(r.Settle(rig.Request("b").RunID()), run.FinalAnswer, "") // It is not counted again when it starts.

	r.Clock.Skip(time.Duration(wait) * time.Second)
	r.Want(me, "POST /v1/runs", "c", hello, 202, "")
	r.Want(colleague, "POST /v1/runs", "a", hello, 429, "tenant's limit of 3 runs")
	r.Want(stranger, "POST /v1/runs", "a", hello, 202, "")
}

func TestASmallLimitIsExactUnderABurst(t *testing.T) {
	t.Parallel()
	for path, send := range map[string]func(*rig.Rig, run.Request){
		"API": func(r *rig.Rig, q run.Request) { r.Call(q.Actor, "POST /v1/runs", q.RequestID, hello) },
		"SQS": func(r *rig.Rig, q run.Request) { r.Send(q) },
	} {
		r := limited(t, "tenant: [{runs: 5, per: 1h}]")
		var group sync.WaitGroup
		for i := range 30 {
			group.Go(func() { send(r, rig.Request(fmt.Sprint(i))) })
		}
		group.Wait()
		for _, body := range r.Queue.Take() {
			r.Deliver(body)
		}
		if started := len(r.Model.Requests()); started != 5 {
			t.Errorf("%s: %d runs started", path, started)
		}
	}
}

func TestAMessageOverTheLimitWaitsAndIsNotLost(t *testing.T) {
	t.Parallel()
	r := limited(t, "user: [{runs: 1, per: 1h}]")
	r.Run(rig.Request("a"))
	if !r.Deliver(testkit.Encode(t, rig.Request("b"))) || len(r.Queue.Dead()) > 0 {
		t.Fatal("the message was not accepted")
	}
	id := rig.Request("b").RunID()
	wantHeld(t, r.Settle(id), "rate_limited")
	r.Sweep(time.Hour)
	r.WantEnd(r.Settle(id), run.FinalAnswer, "")
	r.Want(rig.Request("").Actor, "POST /v1/runs", "c", hello, 429, "rate_limited")
}

func TestToolCallsAndSpendAreLimited(t *testing.T) {
	t.Parallel()
	t.Run("tool calls", func(t *testing.T) {
		r := limited(t, "tenant: [{tool_calls: 2, per: 1h}]")
		r.Model.Play(Call(rig.Refund("pi_mug", 1), rig.Refund("pi_mug", 2), rig.Refund("pi_mug", 3)))
		view := r.Run(rig.Request("a"))
		wantHeld(t, view, "rate_limited")
		r.WantRefunds(2, 2)
		r.Want(rig.Approver(1), "POST /v1/runs", "b", hello, 429, "2 tool calls")
		r.Sweep(time.Hour)
		r.WantEnd(r.Settle(view.ID), run.FinalAnswer, "")
		r.WantRefunds(3, 3)
	})
	t.Run("spend", func(t *testing.T) {
		r := limited(t, "user: [{model_usd: 0.0009, per: 24h}]") // Two replies, at 100 tokens in and 10 out.
		r.Model.Play(Call(rig.Refund("pi_mug", 1)), Call(rig.Refund("pi_mug", 2)))
		view := r.Run(rig.Request("a"))
		wantHeld(t, view, "rate_limited")
		if len(r.Model.Requests()) != 2 {
			t.Errorf("%d model calls were made", len(r.Model.Requests()))
		}
		r.Want(rig.Request("").Actor, "POST /v1/runs", "b", hello, 429, "$0.0009")
		r.Sweep(24 * time.Hour)
		r.WantEnd(r.Settle(view.ID), run.FinalAnswer, "")
	})
}

func TestALargeQuotaHasNoHotItem(t *testing.T) {
	t.Parallel()
	const runs = 160
	r := limited(t, "tenant: [{runs: 10000, per: 24h}]")
	for i := range runs {
		caller := rig.Approver(i)
		r.Want(caller, "POST /v1/runs", "a", hello, 202, "")
	}
	var hottest store.Key
	writes := r.Runs.Writes()
	for key, n := range writes {
		if n > writes[hottest] {
			hottest = key
		}
	}
	if writes[hottest] > runs/3 {
		t.Errorf("%v took %d writes from %d runs", hottest, writes[hottest], runs)
	}
}
