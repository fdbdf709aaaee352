// Package core decides what a run does next. It is pure: it returns work as a
// value, and the driver performs it and records what came of it.
package core

import (
	"cmp"
	"slices"
	"time"

	"interlock/internal/base/redact"
	"interlock/internal/domain/gate"
	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/shared/contract"
)

// Frame is everything that a decision depends on.
type Frame struct {
	State   *run.State
	Spec    run.Spec
	History journal.History
	// Gate has the agent as it is deployed now.
	Gate gate.Gate
	// Tools and Secrets are as deployed now, too. They say what is redacted from new events.
	Tools   contract.Catalog
	Secrets redact.Secrets
	// Counted is set if the run was counted towards quotas when it was accepted.
	Counted bool
	Now     time.Time
	// Fresh is the ID of a grant that this worker has just made, and that nobody has taken to its tool.
	Fresh string
	// Awaited are the approvals of the sub-agent that the run is waiting for.
	Awaited []run.Approval
	// Memo may be nil.
	Memo *Memo

	// hindsight has calls told as they stand now, for another run.
	hindsight bool
	// fallback is the ID of the fallback model, if Spec has that in place of the pinned one.
	fallback string
}

// Next returns the next action of a run that has started or is stopping, and has not ended.
func Next(f Frame) Action {
	s := f.State
	for _, call := range s.Calls() {
		if call.Uncertain() && call.Referral == nil {
			return Record{run.Event{Call: call.Number, Referred: new(f.Gate.Referral(call, f.Now))}}
		}
		if call.Withdrawn && call.Outcome == nil && call.Ticket() == nil {
			return Record{Resolve(call, gate.Declined(run.Decision{Choice: run.Withdraw}))}
		}
	}
	if s.Stopping != nil {
		return f.windDown()
	}
	if ending := f.ending(); ending != nil {
		return Stop(s, *ending)
	}
	if s.Hold != nil && s.Hold.Retrying && !f.retrying() {
		return Record{run.Event{Released: &struct{}{}}}
	}
	if open := s.Open(); len(open) > 0 {
		return f.advance(open)
	}
	if ask, ok := f.fallbackCall(); ok {
		return ask
	}
	if n := len(s.Setbacks); n > 0 && f.Now.Before(s.Setbacks[n-1].RetryAt) {
		last := s.Setbacks[n-1]
		return f.backOff(last.RetryAt, last.Error.Code, last.Error.Message)
	}
	if screen := f.screening(); screen.Calls != nil {
		return screen
	}
	ask, ending := f.nextCall()
	if ending != nil {
		return Stop(s, *ending)
	}
	return ask
}

func (f Frame) ask(summarize run.Span) Ask {
	request := f.prompt(summarize)
	attempt := f.worstCase(request, summarize == run.Span{})
	attempt.Prompt, attempt.Prefix, attempt.Compacts = f.digest(request), f.prefix(), summarize
	attempt.Cut, attempt.Fallback = f.State.Window.Cut, f.fallback
	return Ask{Request: request, Attempt: attempt}
}

// Stop ends a run, by way of winding down if calls are open.
func Stop(s *run.State, ending run.Ending) Record {
	if len(s.Open()) > 0 {
		return Record{run.Event{Stopping: &ending}}
	}
	return Record{run.Event{Finished: &ending}}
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
		return Await{until}
	case first.Ticket() != nil && (first.Begun || first.Ruling.ID == f.Fresh) && f.Gate.Stands(first, f.Now):
		return Execute{open[:1]}
	case first.Ticket() != nil: // A grant that has lain unused rests on old facts, so it is voided and made again.
		return Reconcile{first}
	}
	n := 0
	for n < len(open) && open[n].Granted() && open[n].Ticket() == nil && f.Gate.Stands(open[n], f.Now) {
		n++
	}
	if n == 0 {
		return Gate{open[:1]}
	}
	return Execute{open[:n]}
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
