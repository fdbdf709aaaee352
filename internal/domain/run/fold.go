package run

import (
	"cmp"
	"errors"
	"maps"
	"time"

	"interlock/internal/base/redact"
	"interlock/internal/domain/model"
)

// Apply folds in the next event. It refuses one that cannot follow those before it.
func (s *State) Apply(e Event) error {
	if e.Salvaged != nil && !e.At.IsZero() {
		s.salvage(*e.Salvaged, e.At)
		return nil
	}
	if e.At.IsZero() || (s.Ending != nil && e.Settled == nil && e.Referred == nil) || s.AcceptedAt.IsZero() != (e.Accepted != nil) {
		return errors.New("an event is outside its run")
	}
	if s.Hold == nil || e.Replied != nil || e.Compacted != nil { // Trying again through an outage is waiting, not work.
		s.Active += e.Took
	}
	s.Intervened = s.Intervened || e.Parked != nil || e.Decided != nil || e.Referred != nil
	s.learn(e.Shown.Placeholders)
	switch {
	case e.Screened != nil:
		return s.applyScreening(e)
	case e.Referred != nil:
		return s.applyReferral(e)
	case e.Settled != nil:
		return s.applySettlement(e)
	case e.Call != 0:
		return s.applyToCall(e)
	case e.Accepted != nil:
		s.accept(e)
	case e.Started != nil:
		s.Opening = *cmp.Or(e.Shown.Opening, &Opening{Input: s.Request.Input, UntrustedInput: s.Request.UntrustedInput})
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
	default:
		return s.applyToModel(e)
	}
	return nil
}

func (s *State) accept(e Event) {
	s.Request, s.AcceptedAt, s.RequestedAt = *e.Accepted, e.At, e.At
	if delegation := s.Request.Delegation; delegation != nil {
		s.RequestedAt = delegation.RequestedAt
	} else if !e.Arrival.At.IsZero() && e.Arrival.At.Before(e.At) {
		s.RequestedAt = e.Arrival.At
	}
}

func (s *State) learn(placeholders redact.Table) {
	if s.Placeholders == nil && len(placeholders) > 0 {
		s.Placeholders = redact.Table{}
	}
	maps.Copy(s.Placeholders, placeholders)
}

func (s *State) applyToModel(e Event) error {
	switch {
	case e.Asked != nil && e.Asked.Cut.Steps <= len(s.Steps):
		s.Attempt = *e.Asked
		s.window().Cut = e.Asked.Cut
		s.Usage.Steps++
		s.reserve(+1)
	case e.Replied != nil:
		s.applyReply(*e.Replied, e.At)
	case e.Compacted != nil && e.Compacted.Steps <= len(s.Steps):
		s.applyCompaction(*e.Compacted)
	case e.Failed != nil && e.Failed.Error != nil:
		s.applySetback(*e.Failed, e.At)
	default:
		return errors.New("an event is incomplete or of no known kind")
	}
	return nil
}

func (s *State) applySetback(setback Setback, at time.Time) {
	if setback.Error.Code == model.CodeOverflow { // It is not waited out: the next prompt is shorter.
		s.window().overflowed(s.Attempt)
	} else {
		s.Setbacks = append(s.Setbacks, setback)
		s.wentUnanswered(setback, at)
	}
	s.outlivedTry()
	if setback.Kind != model.Lost && !setback.Screening {
		s.Usage.Steps--
		s.reserve(-1)
	}
}

// outlivedTry notes that a worker saw a try through during an outage, so that the deaths of a long wait do not add up.
func (s *State) outlivedTry() {
	if s.Hold != nil && s.Hold.Retrying {
		s.Recoveries = 0
	}
}

// reserve charges the latest attempt's worst case, or takes it back.
func (s *State) reserve(sign int64) {
	s.Usage.UnconfirmedTokens += sign * s.Attempt.Tokens
	s.Usage.CostMicroUSD += sign * s.Attempt.CostMicroUSD
}

// pay replaces the latest attempt's worst case with what it cost.
func (s *State) pay(tokens model.Tokens, costMicroUSD int64) {
	s.reserve(-1)
	s.Usage.add(Usage{Tokens: tokens, CostMicroUSD: costMicroUSD})
	s.Setbacks, s.Recoveries = nil, 0
}

func (s *State) applyCompaction(c Compaction) {
	s.pay(c.Tokens, c.CostMicroUSD)
	s.window().Summaries++
	if c.Tokens.Total() > 0 || c.Flaw == "" { // Otherwise the call was refused.
		s.answered()
	}
	switch {
	case c.Flaw == model.CodeOverflow:
		s.window().overflowed(s.Attempt)
	case c.Flaw != "":
		s.Uncompactable = true
	case c.Turns > 0:
		s.TurnsRecap = c.Recap
	default:
		s.StepsRecap = c.Recap
	}
}

func (s *State) applyReply(answer Answer, at time.Time) {
	s.pay(answer.Tokens, answer.CostMicroUSD)
	s.answered()
	s.window().Summaries = 0
	if answer.Stop == model.ContextExceeded {
		s.window().overflowed(s.Attempt)
	}

	step := Step{Answer: answer, PromptBytes: s.Attempt.PromptBytes, Prefix: s.Attempt.Prefix}
	if answer.MakesCalls() {
		for i, use := range answer.ToolUses() {
			step.Calls = append(step.Calls, &Call{ToolUse: use, Step: len(s.Steps) + 1, Number: i + 1, ProposedAt: at, ChangedAt: at})
		}
	}
	s.Steps = append(s.Steps, step)
}
