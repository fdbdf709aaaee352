package run

import (
	"cmp"
	"slices"

	"interlock/internal/base/builtin"
	"interlock/internal/domain/actions"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// Skipped is the outcome of a call that was still open when its run ended.
func Skipped() contract.Outcome {
	return contract.Reject(fault.Conflict, fault.CodeSkipped, "the run ended before this call was made", "")
}

// ActionsOf lists the write that a call asked for or, if it went to a sub-agent that has returned, each of that one's.
func (s *State) ActionsOf(call *Call, tools contract.Catalog) []actions.Entry {
	if call.Return != nil {
		return call.Return.Actions
	}
	tool, ruling := tools[call.Name], call.LastRuling()
	if !call.writes(tool) {
		return nil
	}
	entry := actions.Entry{Call: s.NameOf(call), Tool: call.Name, Status: s.statusOf(call), ApprovalID: call.lastAsked()}
	subject := call.Name
	if ruling != nil {
		subject = tool.Describe(call.Name, ruling.Arguments)
		entry.Arguments = s.Request.HidePassword(ruling.Arguments)
	} else {
		entry.Arguments = s.Placeholders.Readable(call.Proposed())
	}
	if call.Ticket() != nil {
		entry.EffectID = s.EffectID(call)
	}
	if outcome := call.Final(); outcome != nil {
		entry.Pending, entry.EffectID = outcome.Pending, cmp.Or(outcome.EffectID, entry.EffectID)
		entry.Code, entry.ApprovalID = cmp.Or(outcome.Error, &contract.Error{}).Code, cmp.Or(outcome.ApprovalID, entry.ApprovalID)
	}
	switch {
	case len(call.Edits) > 0:
		subject += ", as an approver edited it,"
	case call.Repeats != nil:
		subject += ", a deliberate repeat,"
	}
	if call.Outcome != nil && (s.Request.Mode == Shadow || call.Outcome.Status == Shadowed) {
		return []actions.Entry{call.inShadow(entry, subject)}
	}
	entry.Summary = subject + " " + call.fate(entry)
	return []actions.Entry{entry}
}

func (c *Call) fate(entry actions.Entry) string {
	switch asking := c.Approval(); {
	case entry.Status == actions.Waiting && asking != nil && asking.IsConfirmation():
		return "is waiting for its requester's confirmation, and has not been done."
	case entry.Status == actions.Rejected && c.Decision != nil && c.Decision.ByRequester && c.Decision.Choice == Reject:
		return "was declined by its requester, and was not done."
	default:
		return entry.Fate(c.Outcome != nil && c.Outcome.Status == contract.Succeeded, asking != nil)
	}
}

// writes goes by the journal as well as the contract, since the tool may be gone.
func (c *Call) writes(tool contract.Contract) bool {
	if c.Outcome != nil && c.Outcome.Status == contract.Previewed {
		return false
	}
	return tool.Effect != nil || c.Name == builtin.Repeat || slices.ContainsFunc(c.Rulings, func(r *Ruling) bool {
		return r.Ticket != nil || r.Repeats != "" || (r.Approval != nil && r.Approval.ResourceKey != "")
	})
}

func (c *Call) lastAsked() string {
	if c.Referral != nil {
		return c.Referral.ID
	}
	for _, ruling := range slices.Backward(c.Rulings) {
		if ruling.Approval != nil {
			return ruling.Approval.ID
		}
	}
	return ""
}

func (s *State) statusOf(call *Call) actions.Status {
	outcome := call.Final()
	switch {
	case outcome == nil && call.Ticket() != nil:
		return actions.Uncertain
	case outcome == nil && call.Withdrawn:
		return actions.Withdrawn
	case outcome == nil:
		return actions.Waiting
	case outcome.Status == contract.Succeeded:
		return actions.Succeeded
	case outcome.Status == contract.AlreadyApplied:
		return actions.AlreadyApplied
	case outcome.Status == contract.Uncertain:
		return actions.Uncertain
	}
	code, stopped := cmp.Or(outcome.Error, &contract.Error{}).Code, cmp.Or(s.Stopping, &Ending{}).Reason
	switch {
	case code == fault.CodeDenied, code == fault.CodeNotPermitted:
		return actions.Denied
	case code == fault.CodeRejected:
		return actions.Rejected
	case code == fault.CodePending:
		return actions.Waiting
	case code == fault.CodeExpired, code == fault.CodeSkipped && stopped == TimeLimit:
		return actions.Expired
	case code == fault.CodeWithdrawn, code == fault.CodeSkipped && stopped == Cancelled:
		return actions.Withdrawn
	default:
		return actions.Failed
	}
}
