package worker_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

type planChange struct {
	Account string `json:"account"`
	Plan    string `json:"plan"`
}

type planFacts struct {
	Plan   string `json:"plan"`
	Owed   int    `json:"owed"`
	Visits int    `json:"visits"`
}

type planSpec = tool.Spec[planChange, planChange]

// billing is a downstream with one account, whose plan a write sets.
type billing struct {
	mu sync.Mutex
	planFacts
	// terms are in the preview, and in no fact.
	terms string
	// throttled is a plan that cannot be set for now.
	throttled string
	writes    []string
	lastKey   string
}

// edit changes the account behind the tool's back.
func (b *billing) edit(change func(*billing)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change(b)
}

func (b *billing) wantWrites(t *testing.T, want string) {
	t.Helper()
	b.mu.Lock()
	defer b.mu.Unlock()
	if got := fmt.Sprint(b.writes); got != want {
		t.Fatalf("the plan was set to %s, want %s", got, want)
	}
}

func (b *billing) set(_ context.Context, call tool.Call, in planChange) (planChange, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if in.Plan == b.throttled {
		return in, tool.Throttled("Billing", 0)
	}
	b.Plan, b.lastKey, b.writes = in.Plan, call.IdempotencyKey, append(b.writes, in.Plan)
	return in, nil
}

func (b *billing) bare(*planSpec) {}

func (b *billing) withFacts(spec *planSpec) {
	spec.Facts, spec.Immaterial = planFacts{}, []string{"visits"}
	spec.Prepare = func(_ context.Context, _ tool.Call, in planChange) (tool.Plan, error) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.Visits++
		return tool.Plan{Facts: b.planFacts, Preview: "Move to " + in.Plan + "." + b.terms}, nil
	}
}

func (b *billing) withLookUp(spec *planSpec) {
	spec.Effect.Settle = time.Minute
	spec.Reconcile = func(_ context.Context, call tool.Call, in planChange) (found tool.Finding[planChange], _ error) {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.Plan == in.Plan && b.lastKey == call.IdempotencyKey {
			found.Happened = &in
		}
		return found, nil
	}
}

// billed deploys change_plan under a policy that permits it, or that asks one person.
func billed(t *testing.T, shape func(*billing, *planSpec), asks bool) (scene, *billing) {
	b := &billing{planFacts: planFacts{Plan: "free"}}
	spec := planSpec{
		Name: "change_plan", Version: 1, Purpose: "Sets an account's plan.", Risk: contract.Reversible, Execute: b.set,
		Effect: &tool.Effect{KeyFields: []string{"account", "plan"}, ResourceField: "account", Window: day, Undo: contract.Undo{By: contract.Superseded}},
	}
	shape(b, &spec)
	files := rig.Support("[change_plan]", "")
	if asks {
		files["support/policy.cedar"] = demand(1)["support/policy.cedar"]
	}
	return newScene(t, rig.Config{Tools: []tool.Tool{rig.Tool(spec)}, Files: files}), b
}

func moveTo(plan string) Response {
	return Call(Use("change_plan", fmt.Sprintf(`{"account":"acme","plan":%q}`, plan)))
}
