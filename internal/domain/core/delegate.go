package core

import (
	"fmt"
	"maps"
	"strings"

	"interlock/internal/base/builtin"
	"interlock/internal/base/digest"
	"interlock/internal/base/strict"
	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

const maxTaskBytes = 32 << 10

// report is what a parent's model is told of a sub-agent's run.
type report struct {
	Ended   run.Reason `json:"ended"`
	Summary string     `json:"summary,omitempty"`
	// Actions come from the journal, so the summary can hide none.
	Actions []run.ActionRecord `json:"actions,omitempty"`
}

func (f Frame) delegate(call *run.Call) (Action, error) {
	var task builtin.Task
	if err := strict.Decode(call.Input, &task); err != nil {
		return nil, err
	}
	if strings.TrimSpace(task.Task) == "" || len(task.Task) > maxTaskBytes {
		return nil, fmt.Errorf("the task must be text of 1 to %d bytes", maxTaskBytes)
	}
	s, name := f.State, strings.TrimPrefix(call.Name, builtin.DelegateTo)
	spec := f.Spec.Narrow(f.Spec.SubAgents[name])
	budget := f.share(spec.Bounds, f.Spec.SubAgents[name])
	if budget.Steps < 1 {
		return record{resolve(call, contract.Reject(fault.Usage, "no_budget", "too little is left of the run's budget to share it", "Answer now."))}, nil
	}
	start := run.Start{Provenance: s.Start.Provenance, Salt: s.Start.Salt}
	start.Provenance.PromptHash = digest.Of(spec.System)
	return Delegate{Call: call, Spec: spec, Request: run.Request{
		Body: run.Body{Agent: s.Request.Agent, Input: task.Task}, RequestID: s.NameOf(call), Actor: s.Request.Actor, Mode: s.Request.Mode,
		Delegation: &run.Delegation{
			Call: s.NameOf(call), SubAgent: name, Start: start, Budget: budget, RequestedAt: s.PlaceOf(call),
			Placeholders: f.placeholders.MentionedIn(task.Task), TrustedOnly: f.traced().TrustedOnly(),
		},
	}}, nil
}

// share gives a sub-agent at most half of what is left, so that its parent can still answer.
// Nothing need be reserved, because the parent spends nothing until the sub-agent has ended.
func (f Frame) share(budget run.Bounds, sub run.SubAgent) run.Bounds {
	used, bounds := f.State.Usage, f.Spec.Bounds
	budget.Steps = min(sub.Steps, (bounds.Steps-used.Steps)/2)
	budget.CostMicroUSD = min(sub.CostMicroUSD, (bounds.CostMicroUSD-used.CostMicroUSD)/2)
	budget.Tokens = (bounds.Tokens - used.Total() - used.UnconfirmedTokens) / 2
	budget.ActiveTime, budget.Age = (bounds.ActiveTime-f.State.Active)/2, f.expiry().Sub(f.Now)
	return budget
}

func (f Frame) join(call *run.Call) Join {
	if f.State.Stopping != nil {
		return Join{Call: call, Cancel: true}
	}
	return Join{Call: call, Until: f.expiry()}
}

// Returned is a sub-agent's run that has ended. Its state is as much as could be read.
type Returned struct {
	Call  *run.Call
	View  run.View
	State *run.State
}

func (in Returned) feed(m *Machine) {
	records, own := m.prompts().Report(in.Call, in.State, in.View.Reason)
	told := report{Ended: in.View.Reason, Actions: records}
	if n := len(in.State.Steps); in.View.Reason == run.FinalAnswer && n > 0 {
		told.Summary = in.State.Steps[n-1].Text() // As it was written, with its placeholders.
	}
	event := m.about(in.Call)
	event.Returned = &run.Return{
		Reason: in.View.Reason, Usage: in.View.Usage, Effects: in.View.Effects, Actions: in.View.Actions, FallbackUse: in.State.FallbackUse,
		TrustedOnly: in.State.Request.Delegation != nil && !in.State.Salvaged && m.evidence(in.State).TrustedOnly,
		Records:     append(records, own), // The last replaces what a parent that waited has left in its conversation's memory.
	}
	switch {
	case in.Call.Return == nil:
		maps.Copy(m.placeholders, in.State.Placeholders)
		event.Resolved = new(succeeded(told))
	case actions.Same(in.Call.Return.Actions, in.View.Actions):
		return
	default:
		event.Settled = &run.Settlement{Outcome: succeeded(told)}
	}
	m.record(event)
}

// Unfinished is a sub-agent's run that has not ended. Its parent waits as it does: held through an outage, and parked for anything longer.
type Unfinished struct {
	Status run.Status
	// View is needed only if it is waiting.
	View run.View
}

func (in Unfinished) feed(m *Machine) {
	if held := in.View.Held; held != nil && held.Retrying {
		m.hold(*held)
		return
	}
	if m.State.Hold != nil {
		m.record(run.Event{Released: &struct{}{}})
	}
	if in.Status == run.Waiting && !m.State.Parked {
		m.awaited = in.View.WaitingFor
		m.record(run.Event{Parked: &struct{}{}})
	}
}

// unsure reports whether a call leaves an effect's outcome unknown, its own or a sub-agent's.
func unsure(call *run.Call) bool {
	return call.Uncertain() || (call.Return != nil && call.Return.Reason == run.NeedsHuman)
}
