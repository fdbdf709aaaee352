package gate

import (
	"fmt"
	"slices"
	"time"

	"interlock/shared/ceiling"
	"interlock/shared/contract"
	"interlock/shared/digest"
	"interlock/shared/fault"
	"interlock/shared/origin"
	"interlock/shared/policy"
	"interlock/shared/run"
)

// Evidence is what a ruling rests on.
type Evidence struct {
	contract.Prepared
	Origins map[string]origin.Origin
	// Breached names a ceiling that has no room for the call.
	Breached string
}

// Ask puts a prepared call to policy, as the requesting user.
func (g Gate) Ask(call *run.Call, e Evidence, now time.Time) policy.Answer {
	return g.Agent.Policy.Decide(policy.Question{
		Actor: g.State.Request.Actor, Tool: call.Name, Arguments: e.Arguments, Facts: e.Facts, Origins: e.Origins, Now: now, RequestedAt: g.State.AcceptedAt,
	}).Over(g.Agent.Ceilings, e.Breached)
}

// Rule joins policy's answer to what people have decided. If it also returns
// an outcome, the call ends there. A grant holds only if its charges can be reserved.
func (g Gate) Rule(call *run.Call, e Evidence, now time.Time) (run.Ruling, *contract.Outcome) {
	tool, requester, answer := g.Agent.Tools[call.Name], g.State.Request.Actor, g.Ask(call, e, now)
	ruling := run.Ruling{
		ID:      "dec_" + digest.Of(g.State.NameOf(call), fmt.Sprint(len(call.Rulings))),
		Verdict: answer.Verdict, Rules: answer.Rules, Policy: g.Agent.Policy.Hash(), Reason: answer.Reason,
		Arguments: e.Arguments, Facts: e.Facts, Origins: e.Origins,
	}
	if answer.Verdict == run.Deny {
		return ruling, new(contract.Reject(fault.Usage, "denied_by_policy", answer.Reason, "Do not try this again."))
	}
	if e.Foregone != nil {
		if e.Foregone.Status == contract.AlreadyApplied && e.Ticket != nil {
			ruling.Repeats = e.Ticket.DownstreamKey()
		}
		return ruling, new(tool.CheckOutput(*e.Foregone))
	}
	if answer.Verdict == run.Escalate || call.Decision != nil {
		needed := g.approval(call, e, answer, now)
		switch approved := covers(call, needed); {
		case approved && now.Before(call.Decided.UseBy()):
			ruling.Verdict, ruling.ApprovedBy, ruling.Reason = run.Allow, call.Decided.ID, "This exact action was approved."
		case answer.Verdict == run.Allow:
		case approved:
			return ruling, new(Declined(run.Decision{Choice: run.Expire}))
		default:
			ruling.Approval = &needed
			return ruling, nil
		}
	}
	if ruling.Ticket = e.Ticket; e.Ticket != nil {
		ruling.Charges = ceiling.Charges(g.Agent.Ceilings, ceiling.Write{Tool: tool, Actor: requester, Arguments: e.Arguments, Ticket: *e.Ticket, At: now})
	}
	return ruling, nil
}

// Stands reports whether a grant would be made again now, on the same evidence.
// A deploy can have changed the rules since, and time can have ended a permission or a ceiling's day.
func (g Gate) Stands(call *run.Call, now time.Time) bool {
	was := call.Ruling
	if _, deployed := g.Agent.Tools[call.Name]; !deployed || was.Policy != g.Agent.Policy.Hash() {
		return false
	}
	is, outcome := g.Rule(call, Evidence{Prepared: contract.Prepared{Arguments: was.Arguments, Facts: was.Facts, Ticket: was.Ticket}, Origins: was.Origins}, now)
	return outcome == nil && is.Verdict == run.Allow && is.ApprovedBy == was.ApprovedBy && slices.Equal(is.Charges, was.Charges)
}
