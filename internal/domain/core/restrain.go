package core

import (
	"fmt"
	"slices"
	"time"

	"interlock/internal/domain/gate"
	"interlock/internal/domain/pause"
	"interlock/internal/domain/quota"
	"interlock/internal/domain/run"
	"interlock/shared/fault"
)

// Restraint is what operators, quotas and the requester allow now.
type Restraint struct {
	Paused pause.Set
	// Room is for the measures that Needs gave.
	Room quota.Room
	// Ahead is how many of the user's other runs may be asking a model just now, whose spend is not yet counted.
	Ahead int
	// NoRoomToAsk is the limit on open approvals, if a run that waits for room under it would still find none.
	NoRoomToAsk *quota.Quota
	// Later counts the messages that have followed the request. It is needed only to send an approved write again.
	Later int
}

// spendRecheck is how soon a run looks again, when others may be about to use up its user's spend.
const spendRecheck = 5 * time.Second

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
		if len(a.Calls[0].Rulings) > 0 || f.State.Request.Compensates() {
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
	var mayBeSpent int64
	switch a := action.(type) {
	case Ask:
		mayBeSpent = int64(r.Ahead) * a.Attempt.CostMicroUSD
	case Gate:
		calls = a.Calls
	case Execute:
		calls = a.Calls
	}
	targets := []pause.Target{{Scope: pause.Tenant, Name: f.State.Request.Actor.Tenant}, {Scope: pause.Agent, Name: f.State.Request.Agent}}
	if f.State.Request.Compensates() {
		targets = nil // An operator pauses an agent, and then undoes what it did.
	}
	if len(calls) > 0 {
		targets = append(targets, pause.Target{Scope: pause.Tool, Name: calls[0].Name})
	}
	switch paused := slices.IndexFunc(targets, r.Paused.Has); {
	case paused >= 0 && len(calls) > 0 && calls[0].Ticket() != nil:
		return Reconcile{calls[0]} // Waiting reserves nothing, and leaves no ticket for a stray worker.
	case paused >= 0:
		message := fmt.Sprintf("an operator has paused the %s %q", targets[paused].Scope, targets[paused].Name)
		return Hold{run.Hold{Code: "paused", Message: message}, earlier(f.Now.Add(pause.Recheck), f.expiry())}
	case r.Room.Full != nil:
		return Hold{run.Hold{Code: fault.CodeRateLimited, Message: r.Room.Full.String() + " is used up"}, earlier(r.Room.Until, f.expiry())}
	case mayBeSpent >= r.Room.Left(quota.Spend):
		message := "the user's other runs may be about to use up a limit on model use"
		return Hold{run.Hold{Code: fault.CodeRateLimited, Message: message}, earlier(f.Now.Add(spendRecheck), f.expiry())}
	}

	n := 0
	for n < len(calls) && int64(n) < r.Room.Left(quota.ToolCalls) && !r.Paused.Has(pause.Target{Scope: pause.Tool, Name: calls[n].Name}) {
		n++
	}
	switch action.(type) {
	case Gate:
		if r.NoRoomToAsk != nil {
			return f.AwaitRoomToAsk(*r.NoRoomToAsk)
		}
		return Gate{calls[:n]}
	case Execute:
		if calls[0].Begun && gate.Unseen(calls[0], r.Later) {
			return Reconcile{calls[0]} // The yes no longer counts, so nothing is sent again.
		}
		return Execute{Calls: calls[:n], Fresh: f.fresh != ""}
	default:
		return action
	}
}

// AwaitRoomToAsk holds a run whose next call needs an approval that its user has no room for. It looks less often as it gets older.
func (f Frame) AwaitRoomToAsk(limit quota.Quota) Hold {
	wait := min(max(f.Now.Sub(f.State.AcceptedAt)/10, 5*time.Second), 5*time.Minute)
	return Hold{run.Hold{Code: fault.CodeTooManyApprovals, Message: limit.String() + " is used up"}, earlier(f.Now.Add(wait), f.expiry())}
}

func (f Frame) uncounted() bool { return !f.Counted && f.State.Attempt == run.Attempt{} }

// Chosen is the action that the driver is about to perform. It holds or releases the run.
type Chosen struct{ Action Action }

func (in Chosen) feed(m *Machine) {
	if hold, holds := in.Action.(Hold); holds {
		m.hold(hold.Hold)
	} else if m.State.Hold != nil && !m.State.Hold.Retrying {
		m.record(run.Event{Released: &struct{}{}})
	}
}

func (m *Machine) hold(hold run.Hold) {
	if was := m.State.Hold; was == nil || was.Code != hold.Code || (!hold.Retrying && *was != hold) {
		m.record(run.Event{Held: &hold})
	}
}

// Slept ends a back-off, which is not active time.
type Slept struct{}

func (Slept) feed(m *Machine) { m.busySince = m.Now }
