package core

import (
	"time"

	"interlock/internal/domain/gate"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// stuckFor is how long a write waits if its resource is stuck, and not just in use.
const stuckFor = 30 * time.Second

// Preparation is what came of preparing a call. It is an input if the call cannot be put to the gate.
type Preparation struct {
	Call   *run.Call
	Answer Answer
	// Blocker is what a tool said of the unsettled write that holds the call's resource, if one does.
	Blocker *Answer
}

func (in Preparation) feed(m *Machine) {
	answer := m.heard(in.Answer)
	if in.Blocker != nil {
		answer.Response = contract.Response{Outcome: contract.Retry(fault.Conflict, fault.CodeBusy, "an earlier write to the same resource has not been settled yet")}
		found := m.heard(*in.Blocker)
		inFlight := found.SettlesBy.After(m.Now) && found.SettlesBy.Sub(m.Now) <= contract.MaxTimeout
		if found.Status == contract.Uncertain && !inFlight {
			answer.Error.RetryAfterMS = stuckFor.Milliseconds()
		}
	}
	m.record(m.answered(in.Call, answer))
}

// Decided is a decision of the gate's that has been carried out. A write's grant goes through Ready instead.
type Decided struct {
	Call *run.Call
	gate.Decision
	// Affirmation is the tool's answer, for that verdict.
	Affirmation Answer
}

func (in Decided) feed(m *Machine) {
	switch answer := m.heard(in.Affirmation); {
	case in.Verdict == gate.Retry:
		m.record(m.answered(in.Call, Answer{Response: contract.Response{Outcome: in.Outcome}}))
	case in.Verdict == gate.Affirm && !answer.Applied(): // Nothing was sent, so nothing is in doubt.
		answer.Outcome = contract.Retry(answer.Error.Category, answer.Error.Code, answer.Error.SafeMessage)
		m.record(m.answered(in.Call, answer))
	default:
		m.record(run.Event{Call: in.Call.Number, Ruled: &in.Ruling})
		if in.Outcome.Status != "" {
			m.record(resolve(in.Call, in.Outcome))
		}
	}
}

// Polled is a look for a person's decision on a call's approval.
type Polled struct {
	Call *run.Call
	// Decision is nil if there was none. At is from before the look, so that one made in time is never missed.
	Decision *run.Decision
	At       time.Time
}

func (in Polled) feed(m *Machine) {
	approval, decision := in.Call.Approval(), in.Decision
	if decision == nil && approval.Expired(in.At.Add(-run.ExpiryGrace)) {
		decision = &run.Decision{ApprovalID: approval.ID, Choice: run.Expire, Digest: approval.Digest, At: in.At}
	}
	if decision == nil {
		return
	}
	m.record(run.Event{Call: in.Call.Number, Decided: decision})
	if decision.Choice != run.Approve && decision.Choice != run.Edit { // Those two go through the gate again.
		m.record(resolve(in.Call, gate.Declined(*decision)))
	}
}
