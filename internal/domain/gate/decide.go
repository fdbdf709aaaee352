// Package gate decides whether a call may be made. It is pure: the driver
// fetches the evidence, and nothing is executed before the ruling is durable.
package gate

import (
	"time"

	"interlock/internal/domain/origin"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// Evidence is what a decision rests on.
type Evidence struct {
	contract.Prepared
	origin.Trace
	// Later counts the messages that have followed the request. It is needed only once a person has decided.
	Later int
	// Changes is what differs from what that person was shown. Decide works it out.
	Changes []run.Change
	// Earlier is the latest asking about the call's subject, and EarlierDecision a person's answer to it.
	Earlier         run.Claim
	EarlierDecision *run.Decision

	// The rest is learned by trying a verdict, after which the call is decided again.

	// Breached names a ceiling that had no room for a Grant.
	Breached string
	// NoRoomToAsk is set if the user had as many open approvals as they may.
	NoRoomToAsk bool
	// Joined is set after a Join. It says whether the earlier approval was still open.
	Joined *bool
}

// Verdict is what to do with a call.
type Verdict string

// The verdicts.
const (
	// Grant lets it run, if its ruling's charges can be reserved.
	Grant Verdict = "grant"
	// Ask puts it to a person, if its subject can be claimed and its user has room.
	Ask Verdict = "ask"
	// Deny ends it with the outcome, and sends nothing. The outcome can be that of an earlier call.
	Deny Verdict = "deny"
	// Affirm is Deny for a state that is already set. The tool must first note that it was asked for again.
	Affirm Verdict = "affirm"
	// Join moves another run's approval of the same state up to this call's place in the order of requests.
	// Otherwise a different state that was asked for in between would win.
	Join Verdict = "join"
	// Retry puts it off, for the cause in the outcome.
	Retry Verdict = "retry"
	// Hold keeps the run waiting until its user has room for another approval.
	Hold Verdict = "hold"
	// Shadow ends it with the outcome in place of a Grant or an Ask, if the ceilings would have had room for its charges.
	Shadow Verdict = "shadow"
	// Wait leaves it until it is next. So it reserves nothing, and policy sees what the writes before it did.
	Wait Verdict = "wait"
)

// Decision is a verdict, with what is to be recorded of it.
type Decision struct {
	Verdict Verdict
	Ruling  run.Ruling
	Outcome contract.Outcome
	// Overruled is the refusal that an Ask about an edit goes against, for its claim to keep.
	Overruled *run.Decision
}

// Decide is the only way to a grant. It joins policy, ceilings, approvals and earlier refusals.
func (g Gate) Decide(call *run.Call, e Evidence, now time.Time) Decision {
	if g.InShadow() {
		return shadow(g.decide(call, e, now))
	}
	return g.decide(call, e, now)
}

func (g Gate) decide(call *run.Call, e Evidence, now time.Time) Decision {
	ruling, outcome := g.rule(call, e, now)
	setsState := g.Agent.Tools[call.Name].SetsState()
	switch {
	case outcome != nil && outcome.Status == contract.AlreadyApplied && setsState:
		return g.ifNext(call, Decision{Verdict: Affirm, Ruling: ruling, Outcome: *outcome})
	case outcome != nil:
		return Decision{Verdict: Deny, Ruling: ruling, Outcome: *outcome}
	case ruling.Ticket != nil && !g.isNext(call):
		return Decision{Verdict: Wait}
	}
	bar := g.bars(call, ruling, e, now)
	switch {
	case bar != nil:
		return g.barred(call, e, ruling, *bar)
	case ruling.Approval == nil:
		return Decision{Verdict: Grant, Ruling: ruling}
	case e.NoRoomToAsk:
		return g.ifNext(call, Decision{Verdict: Hold})
	default:
		return Decision{Verdict: Ask, Ruling: ruling, Overruled: g.overruled(call, e, now)}
	}
}

// barred decides a call that people have already been asked about.
func (g Gate) barred(call *run.Call, e Evidence, ruling run.Ruling, bar contract.Outcome) Decision {
	ruling.Barred = true
	ruling.Approval, ruling.Ticket, ruling.Charges = nil, nil, nil
	deny := Decision{Verdict: Deny, Ruling: ruling, Outcome: bar}
	switch {
	case bar.Error.RetryClass == contract.Retryable:
		return Decision{Verdict: Retry, Outcome: bar}
	case bar.Error.Code != fault.CodePending || !g.Agent.Tools[call.Name].SetsState() || g.InShadow():
		return deny
	case e.Earlier.RunID == g.State.Request.RunID():
		return g.ifNext(call, deny)
	case e.Joined == nil:
		return g.ifNext(call, Decision{Verdict: Join})
	case *e.Joined:
		return deny
	default:
		return Decision{Verdict: Retry, Outcome: contract.Retry(fault.Conflict, fault.CodeBusy, "an earlier request for the same state is being settled")}
	}
}

func (g Gate) isNext(call *run.Call) bool { return call == g.State.Open()[0] }

// ifNext is for a decision that a call before this one could still change.
func (g Gate) ifNext(call *run.Call, decision Decision) Decision {
	if g.isNext(call) {
		return decision
	}
	return Decision{Verdict: Wait}
}
