package run

import (
	"cmp"
	"time"

	"interlock/shared/contract"
)

func (c *Call) decide(e Event) {
	c.Decision, c.Decided, c.Ruling = e.Decided, c.Approval(), nil
	c.Deferrals, c.DeferredAt = 0, time.Time{}
	if e.Decided.Choice == Approve && c.Decided.IsConfirmation() {
		c.Confirmed = c.Decided
	}
	if e.Decided.Choice == Edit {
		c.Edits, c.Amendment = append(c.Edits, *e.Decided), e.ShownAmendment()
		c.JoinedAt = time.Time{} // Nobody else asked for what it is now.
	}
}

func (c *Call) putOff(e Event) {
	c.Deferral, c.Deferrals, c.DeferredAt = *e.Deferred, c.Deferrals+1, cmp.Or(c.DeferredAt, e.At)
	c.Deferral.Outcome, c.Begun = *e.ShownOutcome(), c.Begun || e.Deferred.Begun
	switch {
	case e.Deferred.Status == contract.Rejected:
		c.Ruling, c.Tries, c.DoubtedAt = nil, c.Tries+1, time.Time{}
	case e.Deferred.Expected:
		c.DoubtedAt = time.Time{}
	default:
		c.DoubtedAt = cmp.Or(c.DoubtedAt, e.At)
	}
}

func (s *State) resolve(call *Call, e Event) {
	call.Outcome, call.Shown, call.ResolvedAt, call.Return = e.Resolved, e.ShownOutcome(), e.At, e.Returned
	call.Recalled, s.Recoveries = e.Recalled, 0
	if e.Returned != nil {
		s.Usage.add(e.Returned.Usage)
		s.FallbackUse.add(e.Returned.FallbackUse)
		s.Active += time.Duration(e.Returned.Usage.ActiveMS) * time.Millisecond
		s.Parked = false
	}
}

func (c *Call) refer(question *Approval) {
	if c.Referral != nil {
		c.Superseded = append(c.Superseded, c.Referral.ID)
	}
	c.Referral = question
}
