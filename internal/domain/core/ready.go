package core

import (
	"slices"
	"time"

	"interlock/internal/domain/ceiling"
	"interlock/internal/domain/model"
	"interlock/internal/domain/quota"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

// Ready is what a run has done since its last commit. It is stored whole or not at all.
type Ready struct {
	Events []run.Event
	// Use counts towards quotas, and Released goes back to the ceilings.
	Use      quota.Use
	Released []ceiling.Charge
	// Grant is a write's ruling, and the last of the events. It is applied only once its charges have been reserved.
	Grant *run.Ruling
	// Turn is what later runs of the conversation will see. It is set when the run parks or ends, and when an action changes after that.
	Turn *run.Turn
	// Idle is set if the run has only tried again in a long outage since it was loaded.
	Idle bool
}

// Uncommitted reports whether there are events to store, and what has been used and not yet counted.
func (m *Machine) Uncommitted() (bool, quota.Use) {
	return len(m.uncommitted.Events) > 0, m.uncommitted.Use
}

// Ready returns what must be stored, with a write's grant if one is given.
func (m *Machine) Ready(now time.Time, grant *run.Event) Ready {
	m.Now = now
	ready := m.uncommitted
	if grant != nil {
		ready = m.with(ready, m.stamp(*grant))
		ready.Grant = grant.Ruled
	}
	showsTurn := func(e run.Event) bool { return e.Parked != nil || e.Settled != nil || m.State.Ending != nil }
	if slices.ContainsFunc(ready.Events, showsTurn) {
		ready.Turn = m.turn()
	}
	ready.Idle = m.loadedAt != outageMark{} && m.loadedAt == outageMarkOf(m.State)
	return ready
}

// Advance says that a Ready is stored, except for some use that is carried to the next.
func (m *Machine) Advance(stored Ready, carried quota.Use) {
	m.uncommitted = Ready{Use: carried}
	if stored.Grant != nil {
		m.apply(stored.Events[len(stored.Events)-1])
		m.fresh = stored.Grant.ID
	}
}

// with adds an event that is about to be applied.
func (f Frame) with(r Ready, e run.Event) Ready {
	r.Events = append(r.Events, e)
	// The tool says that a grant did nothing, or has since failed. An effect that another call made stays charged to that one.
	outcome, call := e.Outcome(), f.State.CallOf(e)
	if outcome != nil && (outcome.Status == contract.Rejected || outcome.Status == contract.AlreadyApplied) && call.Ruling != nil {
		r.Released = append(r.Released, call.Ruling.Charges...)
	}
	if measure, n := f.uses(e); n > 0 {
		use := quota.Use{measure: n}
		for other, used := range r.Use {
			use[other] += used
		}
		r.Use = use
	}
	return r
}

func (f Frame) uses(e run.Event) (quota.Measure, int64) {
	switch {
	case e.Asked != nil && f.uncounted():
		return quota.Runs, 1
	case e.Replied != nil:
		return quota.Spend, e.Replied.CostMicroUSD
	case e.Compacted != nil:
		return quota.Spend, e.Compacted.CostMicroUSD
	case e.Failed != nil && e.Failed.Kind == model.Lost && !e.Failed.Screening, e.Recovered != nil && f.State.Asking:
		return quota.Spend, f.State.Attempt.CostMicroUSD
	case e.Ruled != nil && len(f.State.CallOf(e).Rulings) == 0:
		return quota.ToolCalls, 1
	default:
		return "", 0
	}
}
