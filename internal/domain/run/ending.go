package run

import (
	"encoding/json"

	"interlock/shared/contract"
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
	HandedOff     Reason = "handed_off"
	Failed        Reason = "failed"
)

// Reasons lists them all.
func Reasons() []Reason {
	return []Reason{FinalAnswer, StepLimit, CostLimit, TimeLimit, Stalled, InvalidOutput, Refused, Cancelled, NeedsHuman, HandedOff, Failed}
}

// Ending is how a run ends.
type Ending struct {
	Reason Reason          `json:"reason"`
	Output json.RawMessage `json:"output,omitempty"`
	Error  *fault.Error    `json:"error,omitempty"`
	// HandOff is set if it was this run that passed its conversation to a person.
	HandOff *HandOff `json:"hand_off,omitempty"`
	// CancelledBy is the operator who cancelled another caller's run.
	CancelledBy string `json:"cancelled_by,omitempty"`
}

// HandOff is what a person is given with a conversation.
type HandOff struct {
	// Summary is the model's text.
	Summary string `json:"summary"`
	// Role is held by those who may take it.
	Role string `json:"role"`
}

// End returns an ending that has an error.
func End(reason Reason, category fault.Category, code, format string, args ...any) *Ending {
	return &Ending{Reason: reason, Error: fault.New(category, code, format, args...)}
}

// ReplyIn returns the text of a default output, and whether it is one.
func ReplyIn(output json.RawMessage) (string, bool) {
	fields := contract.Fields(output)
	if len(fields) != 1 || fields["reply"] == nil {
		return "", false
	}
	return contract.Text(fields["reply"]), true
}

// Reply is the text of a run's default output, or the JSON of any other.
func (v View) Reply() string {
	if text, plain := ReplyIn(v.Output); plain {
		return text
	}
	indented, _ := json.MarshalIndent(v.Output, "", "  ") // It has been JSON before.
	return string(indented)
}
