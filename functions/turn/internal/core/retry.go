package core

import (
	"hash/crc32"
	"time"

	"interlock/shared/contract"
	"interlock/shared/model"
	"interlock/shared/run"
)

const (
	// maxOutages bounds a model's failures in a row. Throttling is not one: only the run's age bounds that.
	maxOutages = 6
	// maxInquiries bounds a write whose tool cannot say what happened, over a few minutes.
	maxInquiries = 12
)

// backoff doubles from 100 ms to 5 minutes. Its jitter comes from the run, so
// runs spread out and the core stays pure.
func backoff(s *run.State, failures int) time.Duration {
	wait := min(100*time.Millisecond<<min(failures, 16), 5*time.Minute)
	jitter := time.Duration(crc32.ChecksumIEEE([]byte(s.Request.RunID())) % 256)
	return wait - wait/2*jitter/256
}

// Failed is the event for a model call that gave no reply. A summary that is refused must not end this run, and every later one.
func (f Frame) Failed(failure model.Failure) run.Event {
	if failure.Kind == model.Final && f.State.Attempt.Compacts != (run.Span{}) {
		return run.Event{Compacted: &run.Compaction{Flaw: failure.Error.Code}}
	}
	return run.Event{Failed: f.setback(failure)}
}

// Unscreened is the event for a guardrail that gave no answer. The model is not asked until it has.
func (f Frame) Unscreened(failure model.Failure) run.Event {
	setback := f.setback(failure)
	setback.Screening = true
	return run.Event{Failed: setback}
}

func (f Frame) setback(failure model.Failure) *run.Setback {
	return &run.Setback{Failure: failure, RetryAt: f.Now.Add(backoff(f.State, len(f.State.Setbacks)+1))}
}

func outageEnding(setbacks []run.Setback) *run.Ending {
	outages := 0
	for _, setback := range setbacks {
		if setback.Kind != model.Throttled {
			outages++
		}
		if setback.Kind == model.Final || outages >= maxOutages {
			return &run.Ending{Reason: run.Failed, Error: setback.Error}
		}
	}
	return nil
}

// Resolve is the event that gives a call its one result.
func Resolve(call *run.Call, outcome contract.Outcome) run.Event {
	return run.Event{Call: call.Number, Resolved: &outcome}
}

// Answered is the event for a tool's response: a result, or another try. The
// model hears nothing of an uncertain write, so it has no cause to plan it again.
func (f Frame) Answered(call *run.Call, response contract.Response) run.Event {
	event := f.retryOrResolve(call, response)
	if event.Attempt = response.Attempt; event.Deferred != nil {
		if asked := f.Now.Add(response.RetryAfter()); asked.After(event.Deferred.RetryAt) {
			event.Deferred.RetryAt = asked
		}
	}
	return event
}

func (f Frame) retryOrResolve(call *run.Call, response contract.Response) run.Event {
	s, now := f.State, f.Now
	deferral := run.Deferral{Outcome: response.Outcome, RetryAt: now.Add(backoff(s, call.Deferrals))}
	switch {
	case response.Status == contract.Uncertain && response.SettlesBy.After(now):
		deferral.RetryAt, deferral.Expected = earlier(deferral.RetryAt, response.SettlesBy), true
	case response.Status == contract.Uncertain:
		if response.Error.RetryClass == contract.NeedsHuman || call.Inquiries+1 >= maxInquiries {
			return Resolve(call, contract.Unknown(contract.NeedsHuman))
		}
	case response.Status != contract.Rejected || response.Error.RetryClass != contract.Retryable || call.Tries+1 >= f.Gate.Agent.Tools[call.Name].Tries:
		return Resolve(call, response.Outcome)
	default:
		deferral.RetryAt = now.Add(backoff(s, call.Tries))
	}
	return run.Event{Call: call.Number, Deferred: &deferral}
}
