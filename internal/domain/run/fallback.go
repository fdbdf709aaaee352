package run

import (
	"time"

	"interlock/internal/domain/model"
	"interlock/shared/fault"
)

// ModelChoice is a model, with its prices and the settings that it is called with. Its fields are those of a Spec.
type ModelChoice struct {
	Model       string         `json:"model"`
	Prices      model.Prices   `json:"prices"`
	Cache       bool           `json:"cache"`
	Temperature *float64       `json:"temperature,omitempty"`
	CanForce    bool           `json:"can_force,omitempty"`
	BaseModel   string         `json:"base_model,omitempty"`
	MaxTokens   int            `json:"max_tokens,omitempty"`
	Thinking    model.Thinking `json:"thinking,omitzero"`
}

// On returns the spec with another model in place of its own.
func (s Spec) On(c ModelChoice) Spec {
	s.Model, s.Prices, s.Cache, s.Temperature, s.CanForce = c.Model, c.Prices, c.Cache, c.Temperature, c.CanForce
	s.BaseModel, s.MaxTokens, s.Thinking = c.BaseModel, c.MaxTokens, c.Thinking
	return s
}

// Models returns the ID of the pinned model, and that of the fallback if there is one.
func (s Spec) Models() []string {
	if s.Fallback == nil {
		return []string{s.Model}
	}
	return []string{s.Model, s.Fallback.Model}
}

// Outage is how a run's pinned model has fared since it last answered.
type Outage struct {
	// Failures counts those that may pass, and Timeouts the ones among them that took a whole call's time.
	Failures, Timeouts int
	// At is when the latest was.
	At time.Time
}

// FallbackUse is how many of a run's calls its fallback model has answered, its sub-agents' included.
type FallbackUse struct {
	FallbackModelID string `json:"fallback_model_id,omitempty"`
	FallbackCalls   int    `json:"fallback_calls,omitempty"`
}

func (u *FallbackUse) add(more FallbackUse) {
	if more.FallbackCalls > 0 {
		u.FallbackModelID, u.FallbackCalls = more.FallbackModelID, u.FallbackCalls+more.FallbackCalls
	}
}

// answered notes which model the latest attempt's answer came from.
func (s *State) answered() {
	if s.Attempt.Fallback == "" {
		s.Outage = Outage{}
		return
	}
	s.FallbackUse.add(FallbackUse{FallbackModelID: s.Attempt.Fallback, FallbackCalls: 1})
}

// wentUnanswered notes a model's failure.
func (s *State) wentUnanswered(failure ModelFailure, at time.Time) {
	switch {
	case failure.Screening:
	case s.Attempt.Fallback != "":
		s.FallbackRefused = failure.Kind == model.Final
	default:
		s.Outage.Failures++
		s.Outage.At = at
		if failure.Error.Code == fault.CodeModelTimeout {
			s.Outage.Timeouts++
		}
	}
}
