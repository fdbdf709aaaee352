package run

import (
	"encoding/json"

	"interlock/shared/fault"
)

// Reason is why a run ended.
type Reason string

// The reasons.
const (
	FinalAnswer   Reason = "final_answer"
	StepLimit     Reason = "step_limit"
	CostLimit     Reason = "cost_limit"
	TimeLimit     Reason = "time_limit"
	Stalled       Reason = "stalled"
	InvalidOutput Reason = "invalid_output"
	Refused       Reason = "refused"
	Cancelled     Reason = "cancelled"
	NeedsHuman    Reason = "needs_human"
	Failed        Reason = "failed"
)

// Reasons lists them all.
func Reasons() []Reason {
	return []Reason{FinalAnswer, StepLimit, CostLimit, TimeLimit, Stalled, InvalidOutput, Refused, Cancelled, NeedsHuman, Failed}
}

// Ending is how a run ends.
type Ending struct {
	Reason Reason          `json:"reason"`
	Output json.RawMessage `json:"output,omitempty"`
	Error  *fault.Error    `json:"error,omitempty"`
}

// End returns an ending that has an error.
func End(reason Reason, category fault.Category, code, format string, args ...any) *Ending {
	return &Ending{Reason: reason, Error: fault.New(category, code, format, args...)}
}
