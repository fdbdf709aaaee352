package core

import (
	"time"

	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
	"interlock/shared/fault"
)

const (
	// outageTimeouts make an outage sooner than other failures do, since each takes minutes of the run's active time.
	outageTimeouts = 2
	// fallbackSpell is how long after the pinned model's latest failure a fallback that answers is kept to.
	fallbackSpell = time.Minute
)

// askModel is the action for a run that has no open call.
func (f Frame) askModel() Action {
	if ask, ok := f.fallbackCall(); ok {
		return ask
	}
	if n := len(f.State.ModelFailures); n > 0 && f.Now.Before(f.State.ModelFailures[n-1].RetryAt) {
		last := f.State.ModelFailures[n-1]
		return f.backOff(last.RetryAt, last.Error.Code, last.Error.Message)
	}
	if calls, texts := f.prompts().Unscreened(); len(calls) > 0 {
		return Screen{Calls: calls, Texts: texts}
	}
	call, ending := f.prompts().Next()
	if ending != nil {
		return stop(f.State, *ending)
	}
	return Ask(call)
}

// fallbackCall returns the call to make to the fallback model, if it is its turn and it can take one.
// In an outage each failure of the pinned model is followed at once by a call to the fallback. If that fails too, the run backs off.
func (f Frame) fallbackCall() (ask Ask, ok bool) {
	s := f.State
	outage := s.Outage.Failures >= modelTries || s.Outage.Timeouts >= outageTimeouts
	unscreened, _ := f.prompts().Unscreened()
	if f.Spec.Fallback == nil || !outage || s.FallbackRefused || len(unscreened) > 0 {
		return ask, false
	}
	turn := f.Now.Sub(s.Outage.At) < fallbackSpell
	if n := len(s.ModelFailures); n > 0 {
		turn = !s.ModelFailures[n-1].Fallback && !s.ModelFailures[n-1].Screening
	}
	if !turn {
		return ask, false
	}
	call, ending := f.prompts().On(f.Spec.Fallback.Model).Next()
	return Ask(call), ending == nil
}

// Drafting returns the function that says what may be shown of the reply just asked for, or nil if nothing may until it is whole.
func (f Frame) Drafting() func(written string) string {
	replies := f.replies()
	replies.Spec = f.prompts().On(f.State.Attempt.Fallback).Spec
	if !replies.Streams() || f.State.Request.Mode == run.Shadow {
		return nil
	}
	return replies.Draft
}

// Replied is what came of an Ask: a reply, or else a failure.
type Replied struct {
	Reply   model.Reply
	Failure *model.Failure
}

func (in Replied) feed(m *Machine) {
	attempt := m.State.Attempt
	prompts, replies := m.prompts().On(attempt.Fallback), m.replies()
	replies.Spec = prompts.Spec
	event := run.Event{Fallback: attempt.Fallback}
	switch summary := (attempt.Compacts != run.Span{}); {
	case in.Failure == nil && summary:
		text, _ := in.Reply.WithoutThinking()
		event.Compacted = prompts.Summary(text)
	case in.Failure == nil:
		event.Replied = replies.Read(in.Reply)
	case summary && in.Failure.Kind == model.Final && in.Failure.Error.Code != fault.CodeContextOverflow:
		event.Compacted = &run.Compaction{Flaw: in.Failure.Error.Code} // A summary that is refused must not end this run, and every later one.
	default:
		event.Failed = &run.ModelFailure{Failure: *in.Failure, RetryAt: m.modelRetryAt(), Fallback: attempt.Fallback != ""}
		event.Failed.OutOfTime = m.State.Active+m.Now.Sub(m.busySince) >= m.Spec.Bounds.ActiveTime
	}
	m.record(event)
}

// Unscreened is a guardrail's failure to answer. The model is not asked until it has.
type Unscreened model.Failure

func (in Unscreened) feed(m *Machine) {
	m.record(run.Event{Failed: &run.ModelFailure{Failure: model.Failure(in), RetryAt: m.modelRetryAt(), Screening: true}})
}

func (f Frame) modelRetryAt() time.Time {
	return f.Now.Add(backoff(f.State, len(f.State.ModelFailures), modelTries))
}
