// Package exposure says what an agent can do with no approver asked, if its model is wholly in an attacker's hands.
// It is pure. It derives this from ceilings, limits, contracts and policy, and errs only upwards.
package exposure

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"interlock/internal/domain/agent"
	"interlock/internal/domain/gate"
	"interlock/internal/domain/quota"
)

const day = 24 * time.Hour

// Statement is one agent's exposure in one day, from midnight UTC.
type Statement struct {
	Agent  string `json:"agent"`
	Policy string `json:"policy_hash"`
	// Bounded is set if every write is, for a whole tenant.
	Bounded bool      `json:"bounded"`
	Writes  []Write   `json:"writes"`
	Model   ModelCost `json:"model_cost_micro_usd"`
	// Workers is how many runs were taken to be worked on at once, each of which can overshoot a rate limit.
	Workers int `json:"workers"`
}

// ModelCost is the most that the model can cost.
type ModelCost struct {
	Run    Bound `json:"run"`
	Caller Bound `json:"caller"`
	Tenant Bound `json:"tenant"`
}

// Of derives the statement of an agent, under a deployment's limits.
func Of(name string, a agent.Agent, quotas quota.Set, workers int) Statement {
	limits, run := rateLimits{quotas, quota.ShareOf(workers)}, Bound(a.Spec.Bounds.CostMicroUSD)
	s := Statement{Agent: name, Policy: a.Policy.Hash(), Bounded: true, Writes: []Write{}, Workers: workers}
	s.Model.Run = run
	s.Model.Caller, s.Model.Tenant = limits.most(quota.Spend, day, run)
	// A call is counted when it first reaches policy, and an outage can hold it for as long as its run lasts.
	callerCalls, tenantCalls := limits.most(quota.ToolCalls, day+a.Spec.Bounds.Age, Bound(gate.MaxCalls).times(Bound(a.Spec.Bounds.Steps)))
	for _, tool := range slices.Sorted(maps.Keys(a.Tools)) {
		if c := a.Tools[tool]; c.Writes() && !c.IsCompensation() {
			w := writeOf(a, c, callerCalls, tenantCalls)
			s.Writes, s.Bounded = append(s.Writes, w), s.Bounded && w.Bounded
		}
	}
	return s
}

type rateLimits struct {
	quotas quota.Set
	share  quota.Share
}

// most is what the limits on a measure allow in a span from midnight. In each window, every run that has a worker can pass one by all that a run can use.
func (l rateLimits) most(measure quota.Measure, span time.Duration, eachRun Bound) (caller, tenant Bound) {
	caller, tenant = Unbounded, Unbounded
	for _, q := range l.quotas {
		if q.Measure != measure {
			continue
		}
		windows, running := Bound((span+q.Window-1)/q.Window), l.share.User
		if day%q.Window != 0 || span%q.Window != 0 {
			windows++ // The span can begin in the middle of one.
		}
		if q.Tenant {
			running = l.share.Tenant
		}
		most := Bound(q.Limit).plus(eachRun.times(Bound(running))).times(windows)
		caller = min(caller, most)
		if q.Tenant {
			tenant = min(tenant, most)
		}
	}
	return caller, tenant
}

// Review lists the material writes of some agents that nothing bounds: those that stop a production deploy, and those that are accepted.
func Review(agents agent.Set, quotas quota.Set) (refused, accepted []string) {
	for _, name := range agents.Names() {
		for _, w := range Of(name, agents[name], quotas, 1).Writes { // Whether a write is bounded does not turn on the workers.
			switch {
			case w.Bounded || !w.Material:
			case w.Accepted != "":
				accepted = append(accepted, fmt.Sprintf("%s: %s is unbounded, and accepted: %s", name, w.Tool, w.Accepted))
			default:
				refused = append(refused, fmt.Sprintf("%s: %s is unbounded", name, w.Tool))
			}
		}
	}
	return refused, accepted
}
