package gate

import (
	"time"

	"interlock/internal/base/digest"
	"interlock/internal/domain/policy"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

// confirm adds the requester's yes to a ruling, or else the question. It comes before any approver is asked, and satisfies none.
func (g Gate) confirm(call *run.Call, e Evidence, answer policy.Answer, ruling *run.Ruling, now time.Time) *contract.Outcome {
	needed := g.confirmation(call, e, answer, now)
	given := call.Confirmed != nil && call.Confirmed.Digest == needed.Digest
	// Once an approver has decided, it is their yes that must be fresh, and that a change voids.
	latest := given && call.Confirmed == call.Decided
	switch {
	case !given, latest && len(e.Changes) > 0:
		ruling.Verdict, ruling.Approval = run.Escalate, &needed
	case latest && !now.Before(call.Confirmed.UseBy()):
		return new(Declined(run.Decision{Choice: run.Expire}))
	default:
		ruling.ConfirmedBy = call.Confirmed.ID
	}
	return nil
}

// confirmation has a digest of its own, so that no tool can take it for an approval.
func (g Gate) confirmation(call *run.Call, e Evidence, answer policy.Answer, now time.Time) run.Approval {
	a := g.approval(call, e, answer, now)
	a.Kind, a.ID, a.Digest = run.AboutIntent, "apr_"+digest.Of(a.ID), digest.Of(a.Digest, string(run.AboutIntent))
	a.ApproverRole, a.Approvers, a.Barred = "", 1, nil
	a.Reason = "Nothing is done until you confirm it."
	if answer.Verdict == run.Escalate {
		a.Reason += " It then needs a person's approval too."
	}
	return a
}
