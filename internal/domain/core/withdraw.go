package core

import (
	"cmp"

	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// Withdrew is the call that a Withdraw was about, as it stands afterwards. It is nil if the caller has no such approval.
type Withdrew struct {
	Withdraw
	Target *run.Call
}

func (in Withdrew) feed(m *Machine) { m.record(resolve(in.Call, in.outcome())) }

func (in Withdrew) outcome() contract.Outcome {
	tooLate := func(why string) contract.Outcome {
		return contract.Reject(fault.Conflict, "too_late", why, "Tell the user.")
	}
	if in.Target == nil {
		return contract.Reject(fault.NotFound, fault.CodeApprovalNotFound, "there is no such approval", "Copy approval_id from the result of the action that is waiting.")
	}
	switch outcome := in.Target.Final(); {
	case in.Target.Withdrawn && in.Target.Ticket() == nil:
		return succeeded(map[string]string{"withdrawn": in.ApprovalID})
	case outcome == nil || outcome.Status == contract.Uncertain:
		return tooLate("the action was approved and may already have been made; it will not be sent again")
	case outcome.Applied():
		return tooLate("the action has already been made")
	default:
		return tooLate("the action had already ended without being made (" + cmp.Or(outcome.Error, &contract.Error{}).Code + ")")
	}
}
