package core

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

const day = 24 * time.Hour

// Followed returns the calls of an ended run that can still change: uncertain writes, effects that can fail later, and sub-agents that have either.
func (f Frame) Followed() (calls []*run.Call) {
	for call := range f.State.AllCalls() {
		if call.Referred() || slices.ContainsFunc(f.State.ActionsOf(call, f.Tools), f.canChange) {
			calls = append(calls, call)
		}
	}
	return slices.DeleteFunc(calls, func(call *run.Call) bool { return call.Ticket() == nil && call.Return == nil })
}

func (f Frame) canChange(e actions.Entry) bool {
	return e.Open() || (e.Status == actions.Succeeded && f.Tools[e.Tool].CanFailLater())
}

// FollowUpAt is when to ask after them next. It backs off as they grow old, and is zero once there is nothing to ask.
func (f Frame) FollowUpAt() (at time.Time) {
	for _, call := range f.Followed() {
		if next := f.followUpAt(call); !next.IsZero() {
			at = earlier(cmp.Or(at, next), next)
		}
	}
	return at
}

func (f Frame) followUpAt(call *run.Call) time.Time {
	age := f.Now.Sub(call.ResolvedAt)
	switch {
	case call.Referred():
		return f.Now.Add(min(max(5*time.Minute, age/4), time.Hour))
	case slices.ContainsFunc(f.State.ActionsOf(call, f.Tools), actions.Entry.Open):
		return f.Now.Add(min(max(15*time.Second, age/4), 6*time.Hour))
	}
	for _, after := range []time.Duration{7 * day, contract.MayFailFor} {
		if age < after {
			return call.ResolvedAt.Add(after)
		}
	}
	return time.Time{}
}

// Settled is the event for a tool's later word on a write, if that is news. decision is a person's answer about it, or nil.
func (f Frame) Settled(call *run.Call, response contract.Response, decision *run.Decision) (event run.Event, news bool) {
	event = f.about(call)
	event.Attempt = response.Attempt
	switch {
	case response.Status == contract.Uncertain && decision != nil && response.Error.Code == contract.CodeAnswerOutdated:
		event.Referred = new(f.Gate.Referral(call, f.Now))
		return event, true
	case response.Status == contract.Uncertain:
		return event, false
	case call.Referred():
	case passing(response.Outcome), response.Status == contract.AlreadyApplied, reflect.DeepEqual(response.Outcome, *call.Final()):
		return event, false // Only the downstream's own word undoes a success.
	case call.Settlement != nil && response.Status == contract.Succeeded:
		decision = call.Settlement.Decision
	}
	event.Settled = &run.Settlement{Outcome: response.Outcome, Decision: decision}
	return event, true
}

// Revised is the event for a sub-agent's run whose actions have changed since it returned, if they have.
func (f Frame) Revised(call *run.Call, view run.View, child *run.State) (event run.Event, news bool) {
	returned := f.Returned(call, view, child)
	event = f.about(call)
	event.Settled, event.Returned = &run.Settlement{Outcome: *returned.Resolved}, returned.Returned
	return event, !actions.Same(call.Return.Actions, view.Actions)
}

func (f Frame) about(call *run.Call) run.Event {
	if call.Step == len(f.State.Steps) {
		return run.Event{Call: call.Number}
	}
	return run.Event{Step: call.Step, Call: call.Number}
}
