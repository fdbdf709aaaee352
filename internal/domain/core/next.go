package core

import (
	"cmp"
	"slices"
	"time"

	"interlock/internal/domain/gate"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

func (f Frame) next() Action {
	s := f.State
	switch {
	case s.Ending != nil:
		return End{}
	case f.WindingDown() && s.Stopping == nil:
		return stop(s, *run.End(run.Failed, fault.NotFound, fault.CodeUnknownAgent, "the agent is no longer deployed"))
	}
	for _, call := range s.Calls() {
		if call.Uncertain() && call.Referral == nil {
			return record{f.referral(call)}
		}
		if call.Withdrawn && call.Outcome == nil && call.Ticket() == nil {
			return record{resolve(call, gate.Declined(run.Decision{Choice: run.Withdraw}))}
		}
	}
	if s.Stopping != nil {
		return f.windDown()
	}
	if ending := f.ending(); ending != nil {
		return stop(s, *ending)
	}
	if s.Hold != nil && s.Hold.Retrying && !f.retrying() {
		return record{run.Event{Released: &struct{}{}}}
	}
	if open := s.Open(); len(open) > 0 {
		return f.advance(open)
	}
	return f.askModel()
}

func (f Frame) referral(call *run.Call) run.Event {
	return run.Event{Call: call.Number, Referred: new(f.Gate().Referral(call, f.Now))}
}

// stop ends a run, by way of winding down if calls are open.
func stop(s *run.State, ending run.Ending) record {
	if len(s.Open()) > 0 {
		return record{run.Event{Stopping: &ending}}
	}
	return record{run.Event{Finished: &ending}}
}

// advance keeps the order of a reply's calls, though at first all are put to the
// gate together, so that a person sees every approval at once.
func (f Frame) advance(open []*run.Call) Action {
	first := open[0]
	switch {
	case f.Now.Before(first.Deferral.RetryAt):
		cause := cmp.Or(first.Deferral.Error, &contract.Error{})
		return f.backOff(first.Deferral.RetryAt, cause.Code, first.Name+": "+cause.SafeMessage)
	case f.ownCall(first):
		return f.serve(first)
	case first.Ruling == nil && !slices.ContainsFunc(f.State.Calls(), f.touched):
		return Gate{slices.DeleteFunc(open, f.ownCall)}
	case first.Ruling == nil:
		return Gate{open[:1]}
	case !first.Granted():
		until := f.expiry()
		for _, approval := range f.State.Approvals() {
			until = earlier(until, approval.ExpiresAt.Add(run.ExpiryGrace))
		}
		return Await{Until: until, Watch: f.pendingWhileParked()}
	case first.Ticket() != nil && (first.Begun || first.Ruling.ID == f.fresh) && f.Gate().Stands(first, f.Now):
		return Execute{Calls: open[:1], Fresh: f.fresh != ""}
	case first.Ticket() != nil: // A grant that has lain unused rests on old facts, so it is voided and made again.
		return Reconcile{first}
	}
	n := 0
	for n < len(open) && open[n].Granted() && open[n].Ticket() == nil && f.Gate().Stands(open[n], f.Now) {
		n++
	}
	if n == 0 {
		return Gate{open[:1]}
	}
	return Execute{Calls: open[:n]}
}

func (f Frame) touched(call *run.Call) bool {
	return len(call.Rulings) > 0 || call.Deferrals > 0 || (call.Outcome != nil && !f.ownCall(call))
}

func (f Frame) expiry() time.Time { return f.State.AcceptedAt.Add(f.Spec.Bounds.Age) }

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// WindingDown reports whether all that is left of a run is to settle its writes.
func (f Frame) WindingDown() bool { return f.State.Stopping != nil || f.Agent.Spec.Model == "" }

// TakesTurn reports whether a run that has yet to start must wait for its caller's share of the workers.
func (f Frame) TakesTurn() bool {
	return !f.State.Request.Compensates() && f.Now.Sub(f.State.AcceptedAt) < f.Agent.Spec.Bounds.Age
}

// Started is where a run starts from. A sub-agent's provenance is its parent's, and any other's is added.
type Started run.Start

func (in Started) feed(m *Machine) {
	switch made := m.Agent.Provenance; {
	case m.State.Request.Order != nil: // No model has a part in it.
		in.Provenance = run.Provenance{ToolsHash: made.ToolsHash, PolicyHash: made.PolicyHash}
	case m.State.Request.Delegation == nil:
		in.Provenance = made
	}
	m.record(run.Event{Started: new(run.Start(in))})
}
