package core

import (
	"fmt"
	"slices"

	"interlock/shared/decision"
	"interlock/shared/quota"
	"interlock/shared/run"
)

// Restraint is what operators and quotas allow now.
type Restraint struct {
	Paused decision.Paused
	// Room is for the measures that Needs gave.
	Room quota.Room
}

// Needs returns the quotas that an action draws on, and whether anything can restrain it.
// Settling what has already begun is never held up.
func (f Frame) Needs(action Action) (measures []quota.Measure, restrainable bool) {
	switch a := action.(type) {
	case Ask:
		if f.uncounted() {
			return []quota.Measure{quota.Runs, quota.Spend}, true
		}
		return []quota.Measure{quota.Spend}, true
	case Gate:
		if len(a.Calls[0].Rulings) > 0 || f.State.Request.Order != nil {
			return nil, true // It has been counted, or is an operator's.
		}
		return []quota.Measure{quota.ToolCalls}, true
	case Execute:
		return nil, true
	default:
		return nil, false
	}
}

// Restrain returns as much of an action as may be done now. It can only narrow it.
func (f Frame) Restrain(action Action, r Restraint) Action {
	var calls []*run.Call
	switch a := action.(type) {
	case Gate:
		calls = a.Calls
	case Execute:
		calls = a.Calls
	}
	targets := []decision.Target{{Scope: decision.Tenant, Name: f.State.Request.Actor.Tenant}, {Scope: decision.Agent, Name: f.State.Request.Agent}}
	if f.State.Request.Order != nil {
		targets = nil // An operator pauses an agent, and then undoes what it did.
	}
	if len(calls) > 0 {
		targets = append(targets, decision.Target{Scope: decision.Tool, Name: calls[0].Name})
	}
	switch paused := slices.IndexFunc(targets, r.Paused.Has); {
	case paused >= 0 && len(calls) > 0 && calls[0].Ticket() != nil:
		return Reconcile{calls[0]} // Waiting reserves nothing, and leaves no ticket for a stray worker.
	case paused >= 0:
		message := fmt.Sprintf("an operator has paused the %s %q", targets[paused].Scope, targets[paused].Name)
		return Hold{run.Hold{Code: "paused", Message: message}, earlier(f.Now.Add(decision.PauseRecheck), f.expiry())}
	case r.Room.Full != nil:
		return Hold{run.Hold{Code: quota.CodeLimited, Message: r.Room.Full.String() + " is used up"}, earlier(r.Room.Until, f.expiry())}
	}

	n := 0
	for n < len(calls) && int64(n) < r.Room.Left && !r.Paused.Has(decision.Target{Scope: decision.Tool, Name: calls[n].Name}) {
		n++
	}
	switch action.(type) {
	case Gate:
		return Gate{calls[:n]}
	case Execute:
		return Execute{calls[:n]}
	default:
		return action
	}
}

func (f Frame) uncounted() bool { return !f.Counted && f.State.Attempt == run.Attempt{} }
