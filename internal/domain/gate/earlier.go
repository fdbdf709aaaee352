package gate

import (
	"cmp"
	"time"

	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// claimLife is how long a run has to put the question that it has claimed. If its worker dies first, it may never do so.
const claimLife = 30 * time.Second

// Subject is shared by the requester's calls for the same effect, however they are worded.
func (g Gate) Subject(call *run.Call, e Evidence) string {
	_, subject := g.Agent.Tools[call.Name].Digests(g.State.Request.Actor, e.Arguments, e.Ticket)
	return subject
}

// bars returns the outcome of a call that an earlier asking about its subject answers, whatever policy says now.
// A person's refusal stands for as long as an approval would have; silence, a withdrawal or the requester's own no, only for its own run.
func (g Gate) bars(call *run.Call, ruling run.Ruling, e Evidence, now time.Time) *contract.Outcome {
	subject, earlier := g.Subject(call, e), e.Earlier
	for _, open := range g.State.Approvals() {
		if open.Subject == subject {
			return new(alreadyAsked(open.ID))
		}
	}
	declined, own := g.declined(e), earlier.RunID == g.State.Request.RunID()
	switch claimed := declined == nil && earlier.RunID != "" && !own && ruling.ApprovedBy == ""; {
	case claimed && earlier.Open:
		return new(alreadyAsked(earlier.ApprovalID))
	case claimed && now.Before(earlier.At.Add(claimLife)):
		return new(contract.Retry(fault.Conflict, fault.CodeBusy, "another run is about to ask a person for the same action"))
	case len(call.Edits) > 0: // An edit is an approver's own asking.
		return nil
	case own && declined != nil, g.stands(declined, now):
		return new(Declined(*declined))
	case g.stands(earlier.Overruled, now):
		return new(Declined(*earlier.Overruled))
	default:
		return nil
	}
}

// overruled returns the refusal that stands against a call, other than its own edit. It has no words, since it outlives its run.
func (g Gate) overruled(call *run.Call, e Evidence, now time.Time) *run.Decision {
	for _, no := range []*run.Decision{g.declined(e), e.Earlier.Overruled} {
		if g.stands(no, now) && (call.Decision == nil || call.Decision.ApprovalID != no.ApprovalID) {
			return new(no.Wordless())
		}
	}
	return nil
}

func (g Gate) stands(no *run.Decision, now time.Time) bool {
	return no != nil && no.Refuses() && now.Before(no.At.Add(g.Agent.ApprovalTime))
}

// declined is how the earlier asking ended, if it has and not with a yes.
func (g Gate) declined(e Evidence) *run.Decision {
	if e.EarlierDecision != nil && e.EarlierDecision.Choice == run.Reject { // The run that asked has not read it yet, or ended without doing so.
		return e.EarlierDecision
	}
	return cmp.Or(e.Earlier.Declined, g.justDeclined(e.Earlier.ApprovalID))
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
	outcome := contract.Reject(fault.Conflict, fault.CodePending, "the same action is already waiting for a person's decision",
		"Do not ask again. Tell the user that it is waiting.")
	outcome.ApprovalID = approvalID
	return outcome
}

// Declined is the outcome of a call that was not approved.
func Declined(decision run.Decision) contract.Outcome {
	var code, message string
	switch decision.Choice {
	case run.Expire:
		code, message = fault.CodeExpired, "the approval for this action expired before it could be made"
	case run.Withdraw:
		code, message = fault.CodeWithdrawn, "this action was withdrawn at the user's later request, and was not made"
	default:
		code, message = fault.CodeRejected, "a person rejected this action"
		if decision.ByRequester {
			message = "the user declined to confirm this action"
		}
	}
	if decision.Reason != "" {
		message += ", saying: " + decision.Reason
	}
	return contract.Reject(fault.Conflict, code, message, "Tell the user. Do not ask again.")
}
