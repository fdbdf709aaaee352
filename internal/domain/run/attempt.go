package run

import (
	"encoding/json"
	"time"

	"interlock/internal/domain/model"
)

// Attempt is the most that one model call can use.
type Attempt struct {
	Tokens       int64 `json:"tokens"`
	CostMicroUSD int64 `json:"cost_micro_usd"`
	PromptBytes  int   `json:"prompt_bytes"`
	// MessageBytes is the part of that which can be shortened.
	MessageBytes int `json:"message_bytes,omitempty"`
	// Prompt is the prompt's digest.
	Prompt string `json:"prompt,omitempty"`
	// Prefix changes whenever anything but the end of the prompt does.
	Prefix string `json:"prefix,omitempty"`
	// Compacts is set if the call asks for a summary.
	Compacts Span `json:"compacts,omitzero"`
	Cut      Cut  `json:"cut,omitzero"`
	// Fallback is the ID of the fallback model, if the call is to that.
	Fallback string `json:"fallback,omitempty"`
}

// Answer is a reply and its price.
type Answer struct {
	model.Reply
	CostMicroUSD int64 `json:"cost_micro_usd"`
	// Thinking is the reasoning that the model wrote in tags, which is no longer in the reply. Only the journal has it.
	Thinking string `json:"thinking,omitempty"`
	// Flaw is why the reply was discarded, if it was.
	Flaw string `json:"flaw,omitempty"`
	// Problem says more of it, and can quote the reply.
	Problem string `json:"problem,omitempty"`
	// Output is the model's part of a typed answer that has passed both stages.
	Output json.RawMessage `json:"output,omitempty"`
}

// MakesCalls reports whether the reply's tool blocks are calls to carry out.
func (a Answer) MakesCalls() bool { return a.Stop == model.UseTools && a.Flaw == "" && a.Output == nil }

// ModelFailure is a model call that failed.
type ModelFailure struct {
	model.Failure
	RetryAt time.Time `json:"retry_at"`
	// Screening is set if it was the guardrail that failed, and no model was called.
	Screening bool `json:"screening,omitempty"`
	// OutOfTime is set if the call took all of the active time that its run had left.
	OutOfTime bool `json:"out_of_time,omitempty"`
	// Fallback is set if it was the fallback model that failed.
	Fallback bool `json:"fallback,omitempty"`
}
