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

// Watched returns the calls of an ended run that can still change: uncertain writes, effects that can fail later, and sub-agents that have either.
func (f Frame) Watched() (calls []*run.Call) {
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
func (f Frame) FollowUpAt(now time.Time) (at time.Time) {
	f.Now = now
	for _, call := range f.Watched() {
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

func (f Frame) pendingWhileParked() []*run.Call {
	if !f.State.Parked {
		return nil
	}
	return slices.DeleteFunc(f.Watched(), func(call *run.Call) bool { return !call.Applied() || !call.Final().Pending })
}

// LookedUp is a tool's later word on a watched write.
type LookedUp struct {
	Call   *run.Call
	Answer Answer
	// Decision is a person's answer about it, or nil.
	Decision *run.Decision
}

// Changes reports whether it says anything new.
func (in LookedUp) Changes() bool {
	switch response := in.Answer.Response; {
	case in.Answer.Err != nil:
		return false
	case response.Status == contract.Uncertain:
		return in.Decision != nil && response.Error.Code == contract.CodeAnswerOutdated
	case in.Call.Referred():
		return true
	default: // Only the downstream's own word undoes a success.
		return !passing(response.Outcome) && response.Status != contract.AlreadyApplied && !reflect.DeepEqual(response.Outcome, *in.Call.Final())
	}
}

func (in LookedUp) feed(m *Machine) {
	event := m.about(in.Call)
	event.Attempt = in.Answer.Attempt
	switch {
	case !in.Changes():
		return
	case in.Answer.Status == contract.Uncertain:
		event.Referred = m.referral(in.Call).Referred
	case in.Call.Settlement != nil && in.Answer.Status == contract.Succeeded:
		event.Settled = &run.Settlement{Outcome: in.Answer.Outcome, Decision: in.Call.Settlement.Decision}
	default:
		event.Settled = &run.Settlement{Outcome: in.Answer.Outcome, Decision: in.Decision}
	}
	m.record(event)
}

func (f Frame) about(call *run.Call) run.Event {
	if call.Step == len(f.State.Steps) {
		return run.Event{Call: call.Number}
	}
	return run.Event{Step: call.Step, Call: call.Number}
}
