package gate

import (
	"cmp"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// claimLife is how long a run has to put the question that it has claimed. If its worker dies first, it may never do so.
const claimLife = 30 * time.Second

// CodeBusy is that of a call whose resource or subject another call holds.
const CodeBusy = "resource_busy"

// Subject is shared by the requester's calls for the same effect, however they are worded.
func (g Gate) Subject(call *run.Call, e Evidence) string {
	_, subject := g.Agent.Tools[call.Name].Digests(g.State.Request.Actor, e.Arguments, e.Ticket)
	return subject
}

// Bars returns the outcome of a call that an earlier asking about its subject answers, whatever policy says now.
// A person's refusal stands for as long as an approval would have; silence or a withdrawal, only for its own run.
func (g Gate) Bars(call *run.Call, ruling run.Ruling, subject string, earlier journal.Claim, now time.Time) *contract.Outcome {
	for _, open := range g.State.Approvals() {
		if open.Subject == subject {
			return new(alreadyAsked(open.ID))
		}
	}
	declined, own := cmp.Or(earlier.Declined, g.justDeclined(earlier.ApprovalID)), earlier.RunID == g.State.Request.RunID()
	switch claimed := declined == nil && earlier.RunID != "" && !own && ruling.ApprovedBy == ""; {
	case claimed && earlier.Open:
		return new(alreadyAsked(earlier.ApprovalID))
	case claimed && now.Before(earlier.At.Add(claimLife)):
		return new(contract.Retry(fault.Conflict, CodeBusy, "another run is about to ask a person for the same action"))
	case declined == nil, len(call.Edits) > 0: // An edit is an approver's own asking.
		return nil
	case own, declined.Refuses() && now.Before(declined.At.Add(g.Agent.ApprovalTime)):
		return new(Declined(*declined))
	default:
		return nil
	}
}

// justDeclined is how one of the run's own approvals ended, if not with a yes. Its claim says so only after the next commit.
func (g Gate) justDeclined(approvalID string) *run.Decision {
	for _, call := range g.State.Calls() {
		if d := call.Decision; d != nil && d.ApprovalID == approvalID && d.Choice != run.Approve {
			return d
		}
	}
	return nil
}

func alreadyAsked(approvalID string) contract.Outcome {
	outcome := contract.Reject(fault.Conflict, run.CodePending, "the same action is already waiting for a person's approval",
		"Do not ask again. Tell the user that it is waiting.")
	outcome.ApprovalID = approvalID
	return outcome
}

// Declined is the outcome of a call that was not approved.
func Declined(decision run.Decision) contract.Outcome {
	code, message := run.CodeRejected, "a person rejected this action"
	switch decision.Choice {
	case run.Expire:
		code, message = run.CodeExpired, "the approval for this action expired before it could be made"
	case run.Withdraw:
		code, message = run.CodeWithdrawn, "this action was withdrawn at the user's later request, and was not made"
	}
	if decision.Reason != "" {
		message += ", saying: " + decision.Reason
	}
	return contract.Reject(fault.Conflict, code, message, "Tell the user. Do not ask again.")
}
