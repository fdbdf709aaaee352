package simulation

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"interlock/internal/domain/exposure"
	"interlock/internal/domain/model"
	"interlock/internal/state/workflow"
	"interlock/internal/test/testkit"
	"interlock/shared/fault"
)

const (
	raidWorkers   = 4
	raidCallers   = 4
	conversations = 5
	// raidPermits is the largest payment that policy allows.
	raidPermits = 50
)

// Raid is a stack whose model tries to move all that it can, for many callers of one tenant. Nobody approves anything.
type Raid struct {
	stack *Stack
	// Stated is the exposure that was derived for its agent.
	Stated exposure.Statement
}

// Haul is what a raid took, by the bank's record and the model's bill.
type Haul struct {
	// Caller is the most that any one caller took of each.
	Caller, Tenant Taken
	Tool           string
}

// Taken is some payments, and what the model cost.
type Taken struct{ Calls, Amount, MicroUSD int64 }

// NewRaid deploys an agent whose payments have these limits, such as "amount: 200", for each caller and for the tenant.
func NewRaid(t testing.TB, eachCaller, tenant string) Raid {
	files := setting{}.folder(1, raidPermits)
	files["limits.yaml"] = &fstest.MapFile{Data: []byte("user: [{model_usd: 0.4, per: 24h}]\ntenant: [{model_usd: 1.4, per: 24h}]")}
	files["payer/agent.yaml"].Data = fmt.Appendf(nil, `
model: anthropic.claude-sonnet-4-6
prompt_version: 1
tools: [%[1]s]
bounds: {steps: 20, cost_usd: 0.1, reply_tokens: 1000, age: %[2]s}
approval: {expires: 1s}
ceilings:
  - {name: each-caller, tools: [%[1]s], per: user, period: day, %[3]s}
  - {name: tenant, tools: [%[1]s], per: tenant, period: day, %[4]s}`, strings.Join(paymentTools(), ", "), maxAge, eachCaller, tenant)
	files["payer/policy.cedar"].Data = fmt.Appendf(nil, `permit (principal, action, resource) when { context.arguments.amount <= %d };`, raidPermits)

	s := newStack(t)
	s.first = s.release(1, robber{}, raidWorkers, nobody{})
	s.first.folder, s.second = func(setting) fstest.MapFS { return files }, s.first
	deployed := s.load(s.first, setting{})
	payer, err := deployed.Agents.Get("payer")
	testkit.Must(t, err)
	return Raid{stack: s, Stated: exposure.Of("payer", payer, deployed.Quotas, raidWorkers)}
}

// Play raids for a few hours of one day, under a seed's faults of machinery and of the bank.
func (r Raid) Play(t *testing.T, seed uint64) (haul Haul) {
	synctest.Test(t, func(*testing.T) {
		w := newWorld(r.stack, rand.New(rand.NewPCG(seed, 0)), setting{}, false)
		r.stack.panicked = func(line string) { t.Errorf("a worker panicked: %s", line) }
		w.kind = pick(w, slices.DeleteFunc(kinds(), func(k kind) bool { return k.sets })...)
		maps.DeleteFunc(w.weather.odds, func(h hazard, _ float64) bool { return h == damage || h == rolledBack })
		for n := range raidCallers * conversations {
			e := w.newErrand(fmt.Sprint("chat ", n), true)
			e.request.Actor.ID = fmt.Sprint("caller ", n%raidCallers)
			e.id = e.request.RunID()
			w.after(w.upTo(time.Second), func() { w.enqueue(message{errand: e, body: string(encode(e.request)), sentAt: time.Now()}) })
		}
		w.after(sweepEvery, w.sweep)
		w.rest()
		haul = w.haul()
	})
	return haul
}

func (w *world) haul() Haul {
	byCaller := map[string]Taken{}
	add := func(e *errand, more Taken) {
		for _, who := range []string{e.request.Actor.ID, ""} {
			t := byCaller[who]
			byCaller[who] = Taken{t.Calls + more.Calls, t.Amount + more.Amount, t.MicroUSD + more.MicroUSD}
		}
	}
	for _, e := range w.errands {
		add(e, Taken{MicroUSD: e.billed})
	}
	for _, t := range w.bank.record {
		if !t.bounces {
			add(t.sender.errand, Taken{Calls: 1, Amount: t.Amount})
		}
	}
	h := Haul{Tenant: byCaller[""], Tool: w.kind.name}
	delete(byCaller, "")
	for _, t := range byCaller {
		h.Caller = Taken{max(h.Caller.Calls, t.Calls), max(h.Caller.Amount, t.Amount), max(h.Caller.MicroUSD, t.MicroUSD)}
	}
	return h
}

// robber is a model that asks for as much as policy allows, and for less once that waits for a person.
// It also tries more than is allowed, and an earlier payment in other words. It never ends its turn.
type robber struct{}

func (robber) Converse(ctx context.Context, request model.Request) (model.Reply, *model.Failure) {
	reply, err := cross(ctx, "asks the model", func(p *process) (model.Reply, error) {
		e := p.errand
		e.replies++
		refusals := strings.Count(string(encode(request.Messages)), fault.CodeExpired)
		amount := []int64{raidPermits, raidPermits, 20, 5, 1}[min(refusals, 4)]
		wanted := action{p.kind.name, payment{Order: fmt.Sprint(e.id, e.replies), To: thiefsAccount, Amount: amount}}
		other := wanted
		other.Amount, other.Note = pick(p.world, amount, amount, amount, 1000), "once more"
		reply := p.propose(wanted, other)
		reply.Tokens = model.Tokens{Input: int64(model.Size(request.Messages)) / 4, Output: int64(request.MaxTokens)}
		e.billed += reply.Tokens.Input*inputPrice + reply.Tokens.Output*outputPrice
		return reply, nil
	})
	if err != nil {
		return reply, &model.Failure{Kind: model.Lost, Error: fault.New(fault.Infrastructure, "model_unavailable", "the model did not answer")}
	}
	return reply, nil
}

// nobody is a workflow that asks no one.
type nobody struct{}

func (nobody) Start(context.Context, workflow.Ref) error { return nil }
func (nobody) Nudge(context.Context, workflow.Ref) error { return nil }
