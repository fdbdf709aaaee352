package run

import (
	"cmp"
	"errors"
	"time"

	"interlock/shared/contract"
)

func (c *Call) note(e Event) {
	c.ChangedAt, c.Version, c.Attempt = e.At, cmp.Or(e.Version, c.Version), cmp.Or(e.Attempt, c.Attempt)
}

func (s *State) applyToCall(e Event) error {
	call := s.CallOf(e)
	if call == nil || call.Outcome != nil {
		return errors.New("an event is about no open call")
	}
	call.note(e)
	switch {
	case e.Ruled != nil:
		call.Ruling, call.Rulings, call.Begun = e.Ruled, append(call.Rulings, e.Ruled), false
	case e.Decided != nil && call.Approval() != nil:
		call.decide(e)
		s.Parked = false
	case e.Deferred != nil:
		call.putOff(e)
		s.outlivedTry()
	case e.Resolved != nil:
		call.Outcome, call.Shown, call.ResolvedAt, call.Return = e.Resolved, e.ShownOutcome(), e.At, e.Returned
		s.Recoveries = 0
		if e.Returned != nil {
			s.Usage.add(e.Returned.Usage)
			s.FallbackUse.add(e.Returned.FallbackUse)
			s.Active, s.Parked = s.Active+time.Duration(e.Returned.Usage.ActiveMS)*time.Millisecond, false
		}
	case e.Delegated != nil:
		call.Child = *e.Delegated
	case e.Repeated != nil:
		call.Repeats, call.Name = e.Repeated, e.Repeated.Tool
	case e.Withdrawn != nil:
		call.Withdrawn, s.Parked = true, false
	case e.Joined != nil:
		call.JoinedAt = *e.Joined
	default:
		return errors.New("an event about a call is of no known kind")
	}
	return nil
}

func (c *Call) decide(e Event) {
	c.Decision, c.Decided, c.Ruling = e.Decided, c.Approval(), nil
	c.Deferrals, c.DeferredAt = 0, time.Time{}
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

func (s *State) applyScreening(e Event) error {
	call := s.CallOf(e)
	if call == nil || call.Outcome == nil {
		return errors.New("a screening is of no result")
	}
	call.Screening = e.Screened
	return nil
}

func (s *State) applyReferral(e Event) error {
	call := s.CallOf(e)
	if call == nil || !call.Uncertain() || call.Ticket() == nil {
		return errors.New("a referral is of no uncertain write")
	}
	call.note(e)
	if call.Referral != nil {
		call.Superseded = append(call.Superseded, call.Referral.ID)
	}
	call.Referral = e.Referred
	return nil
}

func (s *State) applySettlement(e Event) error {
	call := s.CallOf(e)
	if call == nil || call.Outcome == nil || call.Final().Status == contract.Rejected || (call.Ticket() == nil && call.Return == nil) {
		return errors.New("a settlement is of nothing that could still change")
	}
	call.note(e)
	call.Settlement, call.ShownSettlement, call.Return = e.Settled, e.ShownOutcome(), cmp.Or(e.Returned, call.Return)
	return nil
}
