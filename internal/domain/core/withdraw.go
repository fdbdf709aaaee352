package core

import (
	"cmp"
	"fmt"

	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// Ended is the event for a withdrawal, given its call as it stands afterwards. That is nil if the caller has no such approval.
func (a Withdraw) Ended(target *run.Call) run.Event {
	tooLate := func(format string, args ...any) run.Event {
		return Resolve(a.Call, contract.Reject(fault.Conflict, "too_late", fmt.Sprintf(format, args...), "Tell the user."))
	}
	if target == nil {
		return Resolve(a.Call, contract.Reject(fault.NotFound, "approval_not_found", "there is no such approval", "Copy approval_id from the result of the action that is waiting."))
	}
	switch outcome := target.Final(); {
	case target.Withdrawn && target.Ticket() == nil:
		return Resolve(a.Call, succeeded(struct {
			Withdrawn string `json:"withdrawn"`
		}{a.ApprovalID}))
	case outcome == nil || outcome.Status == contract.Uncertain:
		return tooLate("the action was approved and may already have been made; it will not be sent again")
	case outcome.Applied():
		return tooLate("the action has already been made")
	default:
		return tooLate("the action had already ended without being made (%s)", cmp.Or(outcome.Error, &contract.Error{}).Code)
	}
}
