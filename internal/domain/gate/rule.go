package gate

import (
	"fmt"
	"slices"
	"time"

	"interlock/internal/base/digest"
	"interlock/internal/domain/ceiling"
	"interlock/internal/domain/policy"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// AskPolicy puts a prepared call to policy, as the requesting user. No permit covers a repeat, or takes the place of a yes that has gone stale.
func (g Gate) AskPolicy(call *run.Call, e Evidence, now time.Time) policy.Answer {
	answer := g.Agent.Policy.Decide(policy.Question{
		Actor: g.State.Request.Actor, Tool: call.Name, Arguments: e.Arguments, Facts: e.Facts, Trace: e.Trace, Now: now, RequestedAt: g.State.AcceptedAt,
	}).Over(g.Agent.Ceilings, e.Breached)
	if call.Repeats != nil {
		answer = escalated(answer, "harness:repeat", "This is a repeat of something that was already done, which always needs approval.")
	}
	if call.Decided != nil && call.Decided.IsConfirmation() {
		answer.Confirm = answer.Verdict != run.Deny // What was once put to the requester stays theirs to confirm.
	} else if len(e.Changes) > 0 {
		answer = escalated(answer, "harness:changed", "A person said yes earlier, but what they were shown has changed since.")
	}
	return answer
}

func escalated(answer policy.Answer, rule, reason string) policy.Answer {
	if answer.Verdict == run.Allow {
		return answer.Escalated(rule, reason)
	}
	if answer.Verdict == run.Escalate {
		answer.Reason = reason + " " + answer.Reason
	}
	return answer
}

// rule joins policy's answer to what people have decided. If it also returns
// an outcome, the call ends there. A grant holds only if its charges can be reserved.
func (g Gate) rule(call *run.Call, e Evidence, now time.Time) (run.Ruling, *contract.Outcome) {
	e.Changes = g.changes(call, e)
	tool, answer := g.Agent.Tools[call.Name], g.AskPolicy(call, e, now)
	ruling := run.Ruling{
		ID:      "dec_" + digest.Of(g.State.NameOf(call), fmt.Sprint(len(call.Rulings))),
		Verdict: answer.Verdict, Rules: answer.Rules, Policy: g.Agent.Policy.Hash(), Reason: answer.Reason,
		Arguments: e.Arguments, Facts: e.Facts, Trace: e.Trace,
	}
	if answer.Verdict == run.Deny {
		return ruling, new(contract.Reject(fault.Usage, fault.CodeDenied, answer.Reason, "Do not try this again."))
	}
	if e.Predetermined != nil {
		if e.Predetermined.Status == contract.AlreadyApplied && e.Ticket != nil {
			ruling.Repeats = e.Ticket.DownstreamKey()
		}
		known := tool.CheckOutput(*e.Predetermined)
		known.ApprovalID = ""
		return ruling, &known
	}
	if answer.Confirm && g.InShadow() {
		ruling.Forgone = &run.Forgone{Confirm: true}
	} else if answer.Confirm {
		if lapsed := g.confirm(call, e, answer, &ruling, now); lapsed != nil || ruling.Approval != nil {
			return ruling, lapsed
		}
	}
	if answer.Verdict == run.Escalate || call.Decision != nil {
		needed := g.approval(call, e, answer, now)
		switch approved := len(e.Changes) == 0 && covers(call, needed); {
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
	ruling.Ticket = e.Ticket
	if e.Ticket != nil {
		ruling.Charges = ceiling.Charges(g.Agent.Ceilings, ceiling.Write{Tool: tool, Actor: g.State.Request.Actor, Arguments: e.Arguments, Ticket: *e.Ticket, At: now})
	}
	return ruling, nil
}

// Stands reports whether a grant would be made again now, on the same evidence.
// A deploy can have changed the rules since, and time can have ended a permission or a ceiling's day.
func (g Gate) Stands(call *run.Call, now time.Time) bool {
	was := call.Ruling
	if _, deployed := g.Agent.Tools[call.Name]; !deployed || call.Withdrawn || was.Policy != g.Agent.Policy.Hash() {
		return false
	}
	if was.Ticket != nil && g.InShadow() {
		return false
	}
	same := Evidence{Prepared: contract.Prepared{Arguments: was.Arguments, Facts: was.Facts, Ticket: was.Ticket}, Trace: was.Trace}
	if call.Decided != nil {
		same.Preview = call.Decided.Preview
	}
	is, outcome := g.rule(call, same, now)
	return outcome == nil && is.Verdict == run.Allow && is.Forgone == nil && is.ApprovedBy == was.ApprovedBy && slices.Equal(is.Charges, was.Charges)
}
