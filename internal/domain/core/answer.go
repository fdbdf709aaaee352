package core

import (
	"cmp"
	"errors"
	"time"

	"interlock/internal/domain/gate"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// Answer is what came of a request to a tool.
type Answer struct {
	Request contract.Request
	contract.Response
	// Err is set, and the response is zero, if the tool gave no sound one.
	Err  error
	Took time.Duration
}

// heard gives an answer that has no response the outcome of silence. A tool that was sent a ticket may have acted, now or earlier.
func (f Frame) heard(a Answer) Answer {
	if a.Err == nil {
		return a
	}
	a.Outcome = contract.Retry(fault.Infrastructure, "tool_unavailable", "the tool did not answer")
	throttled := errors.Is(a.Err, contract.ErrThrottled)
	if throttled {
		a.Outcome = contract.Retry(fault.Infrastructure, fault.CodeToolThrottled, "the tool's function could not be started")
	}
	neverSent := throttled && a.Request.Op == contract.Execute && f.fresh != ""
	if a.Request.Ticket != nil && !neverSent {
		a.Status, a.Error.RetryClass = contract.Uncertain, contract.NeedsReconcile
	}
	return a
}

// Answered is what came of taking calls to their tools.
type Answered struct {
	Calls   []*run.Call
	Answers []Answer
}

func (in Answered) feed(m *Machine) {
	for i, call := range in.Calls {
		m.record(m.answered(call, m.heard(in.Answers[i])))
	}
	m.fresh = ""
}

// resolve is the event that gives a call its one result.
func resolve(call *run.Call, outcome contract.Outcome) run.Event {
	return run.Event{Call: call.Number, Resolved: &outcome}
}

// answered is the event for an answer: a result, or another try. The
// model hears nothing of an uncertain write, so it has no cause to plan it again.
func (f Frame) answered(call *run.Call, answer Answer) (event run.Event) {
	switch {
	case answer.Status == contract.Uncertain:
		event = f.doubted(call, answer)
	case passing(answer.Outcome):
		event = f.retried(call, answer.Outcome)
	default:
		event = resolve(call, answer.Outcome)
	}
	event.Attempt = answer.Attempt
	if answer.Request.Op != "" { // Otherwise the harness answered, in the tool's place.
		event.Invoked = &run.Invocation{Op: answer.Request.Op, Took: answer.Took}
	}
	return event
}

// passing reports whether a call did nothing, for a cause that may pass.
func passing(outcome contract.Outcome) bool {
	return outcome.Status == contract.Rejected && outcome.Error != nil && outcome.Error.RetryClass == contract.Retryable
}

func (f Frame) deferral(call *run.Call, outcome contract.Outcome) *run.Deferral {
	wait := backoff(f.State, call.Deferrals, f.Tools[call.Name].Tries)
	return &run.Deferral{Outcome: outcome, RetryAt: f.Now.Add(max(wait, outcome.RetryAfter()))}
}

func (f Frame) doubted(call *run.Call, answer Answer) run.Event {
	deferral := f.deferral(call, answer.Outcome)
	deferral.Begun = answer.Err == nil && answer.Error.Code != fault.CodeRecordTooNew
	authorized := f.State.Stopping == nil && f.Gate().Stands(call, f.Now)
	cannotTell := answer.Error.RetryClass == contract.NeedsHuman
	switch {
	case answer.SettlesBy.After(f.Now):
		deferral.RetryAt, deferral.Expected = earlier(deferral.RetryAt, answer.SettlesBy), true
	case cannotTell && authorized && !call.Begun && answer.Request.Op == contract.Reconcile:
		deferral.RetryAt = f.Now // It was only asked whether the write had begun, and may be able to resend it.
	case cannotTell, !authorized && !call.DoubtedAt.IsZero() && f.Now.Sub(call.DoubtedAt) >= doubtPatience:
		return resolve(call, contract.Unknown(contract.NeedsHuman))
	}
	return run.Event{Call: call.Number, Deferred: deferral}
}

func (f Frame) retried(call *run.Call, outcome contract.Outcome) run.Event {
	deferral := f.deferral(call, outcome)
	lostItsTurn := outcome.Error.Code == contract.CodeTicketVoid || (outcome.Error.Code == fault.CodeBusy && outcome.RetryAfter() == 0)
	switch giveUpAt := cmp.Or(call.DeferredAt, f.Now).Add(readPatience); {
	case call.Decision != nil && call.Decision.Choice == run.Approve && !f.Now.Before(call.Decided.UseBy()):
		return resolve(call, gate.Declined(run.Decision{Choice: run.Expire}))
	case lostItsTurn && (call.Deferrals+1)%turnTries != 0: // Others are getting through, so this is no outage.
		deferral.RetryAt = f.Now.Add(jittered(f.State, call.Deferrals, 100*time.Millisecond<<min(call.Deferrals, 4)))
	case f.Tools[call.Name].Writes():
	case !f.Now.Add(outcome.RetryAfter()).Before(giveUpAt):
		return resolve(call, outcome)
	default:
		deferral.RetryAt = earlier(deferral.RetryAt, giveUpAt)
	}
	return run.Event{Call: call.Number, Deferred: deferral}
}
