package run

import (
	"cmp"
	"errors"
	"time"

	"interlock/shared/contract"
	"interlock/shared/model"
)

// Apply folds in the next event. It refuses one that cannot follow those before it.
func (s *State) Apply(e Event) error {
	if (s.Ending != nil && e.Settled == nil) || s.AcceptedAt.IsZero() != (e.Accepted != nil) {
		return errors.New("an event is outside its run")
	}
	s.Active += e.Took
	switch {
	case e.Referred != nil || e.Settled != nil:
		return s.applyToUncertain(e)
	case e.Call != 0:
		return s.applyToCall(e)
	case e.Accepted != nil:
		s.Request, s.AcceptedAt = *e.Accepted, e.At
	case e.Started != nil:
		if s.Start = e.Started; s.Request.Order != nil {
			s.applyReply(s.Request.Order.inPlaceOfReply(), e.At)
		}
	case e.Recovered != nil:
		s.Recoveries++
	case e.Parked != nil:
		s.Parked = true
	case e.Held != nil || e.Released != nil:
		s.Hold = e.Held
	case e.Stopping != nil && (e.Stopping.Error != nil || e.Stopping.Reason == Cancelled):
		s.Stopping, s.Parked, s.Hold = e.Stopping, false, nil
	case e.Finished != nil:
		s.Ending, s.Hold = e.Finished, nil
	case s.Start == nil || len(s.Open()) > 0:
		return errors.New("a model call is out of turn")
	case e.Asked != nil:
		s.Attempt = *e.Asked
		s.Usage.Steps++
		s.reserve(+1)
	case e.Replied != nil:
		s.applyReply(*e.Replied, e.At)
	case e.Failed != nil && e.Failed.Error != nil:
		s.Setbacks = append(s.Setbacks, *e.Failed)
		if e.Failed.Kind != model.Lost {
			s.Usage.Steps--
			s.reserve(-1)
		}
	default:
		return errors.New("an event is incomplete or of no known kind")
	}
	return nil
}

// reserve charges the latest attempt's worst case, or takes it back.
func (s *State) reserve(sign int64) {
	s.Usage.UnconfirmedTokens += sign * s.Attempt.Tokens
	s.Usage.CostMicroUSD += sign * s.Attempt.CostMicroUSD
}

func (s *State) applyReply(answer Answer, at time.Time) {
	s.reserve(-1)
	s.Usage.Tokens = s.Usage.Plus(answer.Tokens)
	s.Usage.CostMicroUSD += answer.CostMicroUSD
	s.Setbacks, s.Recoveries = nil, 0

	step := Step{Answer: answer, PromptBytes: s.Attempt.PromptBytes}
	if answer.Stop == model.UseTools && answer.Flaw == "" {
		for i, use := range answer.ToolUses() {
			step.Calls = append(step.Calls, &Call{ToolUse: use, Step: len(s.Steps) + 1, Number: i + 1, ProposedAt: at, ChangedAt: at})
		}
	}
	s.Steps = append(s.Steps, step)
}

func (s *State) applyToUncertain(e Event) error {
	calls := s.Calls()
	if e.Call < 1 || e.Call > len(calls) || !calls[e.Call-1].Uncertain() || calls[e.Call-1].Ticket() == nil {
		return errors.New("an event is about no uncertain write")
	}
	call := calls[e.Call-1]
	call.note(e)
	call.Referral, call.Settlement = cmp.Or(e.Referred, call.Referral), cmp.Or(e.Settled, call.Settlement)
	return nil
}

func (c *Call) note(e Event) {
	c.ChangedAt, c.Version, c.Attempt = e.At, cmp.Or(e.Version, c.Version), cmp.Or(e.Attempt, c.Attempt)
}

func (s *State) applyToCall(e Event) error {
	calls := s.Calls()
	if e.Call < 1 || e.Call > len(calls) || calls[e.Call-1].Outcome != nil {
		return errors.New("an event is about no open call")
	}
	call := calls[e.Call-1]
	switch call.note(e); {
	case e.Ruled != nil:
		call.Ruling, call.LastRuling = e.Ruled, e.Ruled
		call.Rulings++
	case e.Decided != nil && call.Approval() != nil:
		call.Decision, call.Decided, call.Ruling, s.Parked = e.Decided, call.Approval(), nil, false
		if e.Decided.Choice == Edit {
			call.Edits = append(call.Edits, *e.Decided)
		}
	case e.Deferred != nil:
		call.RetryAt = e.Deferred.RetryAt
		call.Deferrals++
		if e.Deferred.Status == contract.Rejected {
			call.Ruling, call.Tries, call.Inquiries = nil, call.Tries+1, 0
		} else if !e.Deferred.Expected {
			call.Inquiries++
		}
	case e.Resolved != nil:
		call.Outcome, s.Recoveries = e.Resolved, 0
	default:
		return errors.New("an event about a call is of no known kind")
	}
	return nil
}
