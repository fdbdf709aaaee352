package run

import (
	"time"

	"interlock/internal/domain/model"
	"interlock/shared/fault"
)

func (s *State) applyAttempt(attempt Attempt) {
	s.Attempt, s.Asking = attempt, true
	s.window().Cut = attempt.Cut
	s.Usage.Steps++
	s.reserve(+1)
}

func (s *State) applyFailure(failure ModelFailure, at time.Time) {
	if failure.Error.Code == fault.CodeContextOverflow { // It is not waited out: the next prompt is shorter.
		s.window().overflowed(s.Attempt)
	} else {
		s.ModelFailures = append(s.ModelFailures, failure)
		s.wentUnanswered(failure, at)
	}
	s.Asking = false
	s.outlivedTry()
	if failure.Kind != model.Lost && !failure.Screening {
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
	s.ModelFailures, s.Recoveries, s.Asking = nil, 0, false
}

func (s *State) applyCompaction(c Compaction) {
	s.pay(c.Tokens, c.CostMicroUSD)
	s.window().Summaries++
	if c.Tokens.Total() > 0 || c.Flaw == "" { // Otherwise the call was refused.
		s.answered()
	}
	switch {
	case c.Flaw == fault.CodeContextOverflow:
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
