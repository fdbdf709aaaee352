package worker_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/tool"
)

type echoInput struct {
	Text  string `json:"text,omitempty"`
	Times int    `json:"times,omitempty"`
	N     int64  `json:"n,omitempty"`
}

// echo returns its input, with the text repeated. It refuses a negative n.
func echo() tool.Tool {
	return rig.Tool(tool.Spec[echoInput, echoInput]{
		Name: "echo", Version: 1, Purpose: "Echoes.", Risk: contract.Read,
		Execute: func(_ context.Context, _ tool.Call, in echoInput) (echoInput, error) {
			if in.N < 0 {
				return in, tool.Refuse(fault.NotFound, "negative", "", "")
			}
			return echoInput{Text: strings.Repeat(in.Text, max(1, in.Times)), N: in.N}, nil
		},
	})
}

func echoing(t testing.TB, settings string) *rig.Rig {
	return rig.New(t, rig.Config{Tools: []tool.Tool{echo()}, Files: rig.Support("[echo, refund_payment]", settings)})
}

func echoN(n int) Response { return Call(Use("echo", fmt.Sprintf(`{"n":%d}`, n))) }

func TestEachBoundEndsTheRunAndListsItsEffects(t *testing.T) {
	t.Parallel()
	for bound, want := range map[string]struct {
		reason run.Reason
		code   string
		steps  int
	}{
		"steps: 4":        {run.StepLimit, "step_limit", 4},
		"cost_usd: 1":     {run.CostLimit, "money_limit", 3},
		"tokens: 250000":  {run.CostLimit, "token_limit", 2},
		"active_time: 3m": {run.TimeLimit, "active_time_limit", 3},
		"age: 2m":         {run.TimeLimit, "age_limit", 2},
	} {
		t.Run(bound, func(t *testing.T) {
			r := echoing(t, "bounds: {"+bound+"}")
			r.Model.Respond(func(request Request) Response {
				r.Clock.Skip(time.Minute)
				response := echoN(request.Step())
				if request.Step() == 0 {
					response = Call(rig.Refund("pi_mug", 100))
				}
				response.Usage = map[string]int{"inputTokens": 80_000, "outputTokens": 4_000} // $0.30
				return response
			})
			view := r.Run(rig.Request("a"))
			r.WantEnd(view, want.reason, want.code)
			wantEffects(t, view, contract.Succeeded)
			if calls := len(r.Model.Requests()); calls != want.steps || view.Usage.Steps != calls {
				t.Errorf("%d model calls and %d steps, want %d", calls, view.Usage.Steps, want.steps)
			}
		})
	}
}

func TestAModelCallThatFailsOnlyOnceTheActiveTimeIsUpEndsTheRun(t *testing.T) {
	t.Parallel()
	r := echoing(t, "bounds: {active_time: 30s}")
	r.Model.Respond(func(Request) Response {
		r.Clock.Skip(30 * time.Second)
		return Fail(http.StatusRequestTimeout, "ModelTimeoutException")
	})
	r.WantEnd(r.Run(rig.Request("a")), run.TimeLimit, "active_time_limit")
	if calls := len(r.Model.Requests()); calls != 1 {
		t.Errorf("the model was called %d times", calls)
	}
}

func TestACallThatCouldPassTheBudgetIsNeverMade(t *testing.T) {
	t.Parallel()
	r := echoing(t, "bounds: {cost_usd: 0.05}") // The longest reply alone is $0.06.
	r.WantEnd(r.Run(rig.Request("a")), run.CostLimit, "money_limit")
	if len(r.Model.Requests()) != 0 {
		t.Error("the model was called")
	}
}

func TestF16EachKindOfTokenIsPriced(t *testing.T) {
	t.Parallel()
	r := support(t)
	reply := Say("Done.")
	reply.Usage = map[string]int{"inputTokens": 1000, "outputTokens": 200, "cacheReadInputTokens": 30_000, "cacheWriteInputTokens": 4000}
	r.Model.Play(reply)
	usage := r.Run(rig.Request("a")).Usage
	if want := int64(1000*3 + 200*15 + 30_000*0.30 + 4000*3.75); usage.CostMicroUSD != want || usage.Total() != 35_200 || usage.UnconfirmedTokens != 0 {
		t.Errorf("usage is %+v, want a cost of %d", usage, want)
	}
}

func TestStalls(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		calls []int
		code  string
		steps int
	}{
		"the same call":            {[]int{5, 1, 1, 1, 2}, "repeated_call", 4},
		"a cycle of two":           {[]int{1, 2, 1, 2, 1, 2, 3}, "call_cycle", 6},
		"a cycle of three":         {[]int{1, 2, 3, 1, 2, 3, 1, 2, 3, 4}, "call_cycle", 9},
		"one tool failing":         {[]int{-1, -2, -3, -4, -5, 6}, "tool_keeps_failing", 5},
		"checking twice":           {[]int{1, 1, 2, 2, 1, 1}, "", 7},
		"failing, but not forever": {[]int{-1, -2, -3, -4, 5, -6, -7}, "", 8},
	} {
		t.Run(name, func(t *testing.T) {
			r := echoing(t, "")
			var script []Response
			for _, n := range c.calls {
				script = append(script, echoN(n))
			}
			r.Model.Play(script...)
			view, reason := r.Run(rig.Request("a")), run.Stalled
			if c.code == "" {
				reason = run.FinalAnswer
			}
			r.WantEnd(view, reason, c.code)
			if view.Usage.Steps != c.steps {
				t.Errorf("it took %d steps, want %d", view.Usage.Steps, c.steps)
			}
		})
	}
}

func TestPollingThatBringsNewsIsNoStall(t *testing.T) {
	t.Parallel()
	var polls atomic.Int64
	poll := rig.Tool(tool.Spec[struct{}, int64]{
		Name: "poll", Version: 1, Purpose: "Polls.", Risk: contract.Read,
		Execute: func(context.Context, tool.Call, struct{}) (int64, error) { return polls.Add(1), nil },
	})
	r := rig.New(t, rig.Config{Tools: []tool.Tool{poll}, Files: rig.Support("[poll]", "")})
	r.Model.Play(slices.Repeat([]Response{Call(Use("poll", "{}"))}, 6)...)
	r.WantEnd(r.Run(rig.Request("a")), run.FinalAnswer, "")
}

func TestF4AStepThatAlwaysDiesStillEndsTheRun(t *testing.T) {
	t.Parallel()
	t.Run("at the model", func(t *testing.T) {
		r := echoing(t, "bounds: {steps: 3}")
		r.At(func(p rig.Point) bool { return p == rig.AfterModel })
		view := r.Run(rig.Request("a"))
		r.WantEnd(view, run.StepLimit, "step_limit")
		if len(r.Model.Requests()) != 3 || view.Usage.CostMicroUSD < 3*4096*15 {
			t.Errorf("%d model calls were counted as %+v", len(r.Model.Requests()), view.Usage)
		}
	})
	t.Run("at a read", func(t *testing.T) {
		r := echoing(t, "")
		r.Model.Play(echoN(1))
		r.At(func(p rig.Point) bool { return p == rig.AfterInvoke })
		r.WantEnd(r.Run(rig.Request("a")), run.Failed, "worker_lost")
	})
	t.Run("at a write", func(t *testing.T) {
		r := echoing(t, "")
		r.Model.Play(Call(rig.Refund("pi_mug", 100)))
		r.At(func(p rig.Point) bool { return p == rig.AfterInvoke && len(r.Bank.Refunds()) > 0 })
		view := r.Run(rig.Request("a"))
		r.WantEnd(view, run.NeedsHuman, "outcome_unknown")
		wantEffects(t, view, contract.Uncertain)
		r.WantRefunds(1, 1)
	})
}

func TestF20HandOverGoesPast16HopsAndIsBounded(t *testing.T) {
	t.Parallel()
	r := echoing(t, "bounds: {steps: 25}")
	r.Model.Respond(func(request Request) Response { return echoN(request.Step()) })
	request, hops := rig.Request("a"), 0
	for bodies := []string{testkit.Encode(t, request)}; len(bodies) > 0; bodies = r.Queue.Take() {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // Too short for a second model call.
		hops++
		if len(bodies) != 1 || !r.DeliverWithin(ctx, bodies[0]) || hops > 100 {
			t.Fatalf("hop %d failed, with %d messages", hops, len(bodies))
		}
		cancel()
	}
	view := r.View(request.RunID())
	r.WantEnd(view, run.StepLimit, "step_limit")
	if hops != 25 || view.Usage.UnconfirmedTokens != 0 {
		t.Errorf("%d hops, usage %+v", hops, view.Usage)
	}
}

func TestCancel(t *testing.T) {
	t.Parallel()
	// cancelAt cancels while the worker is paused at a point, and lets another worker end the run first.
	cancelAt := func(t *testing.T, point rig.Point, nth int32) (*rig.Rig, run.View) {
		r, request := support(t), rig.Request("a")
		r.Model.Play(Call(rig.Refund("pi_mug", 100)))
		var passed atomic.Int32
		r.At(func(p rig.Point) bool {
			if p == point && passed.Add(1) == nth {
				r.Cancel(request.RunID())
				r.Settle(request.RunID())
			}
			return false
		})
		view := r.Run(request)
		r.WantEnd(view, run.Cancelled, "")
		return r, view
	}
	t.Run("during a model call", func(t *testing.T) {
		r, view := cancelAt(t, rig.AfterModel, 1)
		wantEffects(t, view)
		r.WantRefunds(0, 0)
	})
	t.Run("a granted write that arrives late is void", func(t *testing.T) {
		r, view := cancelAt(t, rig.BeforeInvoke, 2)
		wantEffects(t, view)
		r.WantRefunds(0, 0)
	})
	t.Run("a write that was made is listed", func(t *testing.T) {
		r, view := cancelAt(t, rig.BeforeLedger, 2)
		wantEffects(t, view, contract.Succeeded)
		r.WantRefunds(1, 1)
	})
	t.Run("an intent that was never sent is not sent now", func(t *testing.T) {
		r := support(t)
		id := leaveIntent(r, "a")
		r.Cancel(id)
		view := r.Settle(id)
		r.WantEnd(view, run.Cancelled, "")
		wantEffects(t, view)
		r.WantRefunds(0, 0)
	})
	t.Run("while waiting", func(t *testing.T) {
		r, view := park(t)
		r.Decide(view.WaitingFor[0], run.Approve)
		r.Cancel(view.ID)
		r.WantEnd(r.Settle(view.ID), run.Cancelled, "")
		r.WantRefunds(0, 0)
	})
}
