package core

import (
	"cmp"
	"time"

	"interlock/internal/domain/gate"
	"interlock/internal/domain/run"
	"interlock/internal/state/record"
	"interlock/shared/contract"
)

// Answer is a tool's response, or the harness's in its place.
type Answer struct {
	contract.Response
	// Invoked is nil if no tool was asked, and Silent is set if it was and did not answer.
	Invoked *run.Invocation
	Silent  bool
}

// Resolve is the event that gives a call its one result.
func Resolve(call *run.Call, outcome contract.Outcome) run.Event {
	return run.Event{Call: call.Number, Resolved: &outcome}
}

// Answered is the event for an answer: a result, or another try. The
// model hears nothing of an uncertain write, so it has no cause to plan it again.
func (f Frame) Answered(call *run.Call, answer Answer) (event run.Event) {
	switch {
	case answer.Status == contract.Uncertain:
		event = f.doubted(call, answer)
	case passing(answer.Outcome):
		event = f.retried(call, answer.Outcome)
	default:
		event = Resolve(call, answer.Outcome)
	}
	event.Attempt, event.Invoked = answer.Attempt, answer.Invoked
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
	deferral.Begun = !answer.Silent && answer.Error.Code != record.CodeTooNew
	authorized := f.State.Stopping == nil && f.Gate.Stands(call, f.Now)
	cannotTell := answer.Error.RetryClass == contract.NeedsHuman
	switch {
	case answer.SettlesBy.After(f.Now):
		deferral.RetryAt, deferral.Expected = earlier(deferral.RetryAt, answer.SettlesBy), true
	case cannotTell && authorized && !call.Begun && answer.Invoked.Op == contract.Reconcile:
		deferral.RetryAt = f.Now // It was only asked whether the write had begun, and may be able to resend it.
	case cannotTell, !authorized && !call.DoubtedAt.IsZero() && f.Now.Sub(call.DoubtedAt) >= doubtPatience:
		return Resolve(call, contract.Unknown(contract.NeedsHuman))
	}
	return run.Event{Call: call.Number, Deferred: deferral}
}

func (f Frame) retried(call *run.Call, outcome contract.Outcome) run.Event {
	deferral := f.deferral(call, outcome)
	lostItsTurn := outcome.Error.Code == contract.CodeTicketVoid || (outcome.Error.Code == gate.CodeBusy && outcome.RetryAfter() == 0)
	switch giveUpAt := cmp.Or(call.DeferredAt, f.Now).Add(readPatience); {
	case call.Decision != nil && call.Decision.Choice == run.Approve && !f.Now.Before(call.Decided.UseBy()):
		return Resolve(call, gate.Declined(run.Decision{Choice: run.Expire}))
	case lostItsTurn && (call.Deferrals+1)%turnTries != 0: // Others are getting through, so this is no outage.
		deferral.RetryAt = f.Now.Add(jittered(f.State, call.Deferrals, 100*time.Millisecond<<min(call.Deferrals, 4)))
	case f.Tools[call.Name].Writes():
	case !f.Now.Add(outcome.RetryAfter()).Before(giveUpAt):
		return Resolve(call, outcome)
	default:
		deferral.RetryAt = earlier(deferral.RetryAt, giveUpAt)
	}
	return run.Event{Call: call.Number, Deferred: deferral}
}
