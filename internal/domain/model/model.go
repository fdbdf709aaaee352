// Package model is the port to a language model.
package model

import (
	"context"
	"encoding/json"
	"unicode/utf8"

	"interlock/internal/base/pattern"
	"interlock/shared/fault"
)

// Model makes one attempt and never retries, so that every attempt is journaled.
type Model interface {
	Converse(ctx context.Context, request Request) (Reply, *Failure)
}

// Request is one whole prompt.
type Request struct {
	Model     string
	System    string
	Tools     []Tool
	Messages  []Message
	MaxTokens int
	// Cache asks for the prompt to be cached. Cache points are the adapter's
	// business, and are never stored.
	Cache bool
	// Temperature is nil for a model that refuses one.
	Temperature *float64
	// Force is the tool that the reply must call, or AnyTool. Empty leaves it to the model.
	Force     string
	Guardrail *GuardrailRef
	// BaseModel is the model behind an ID that does not name it.
	BaseModel string
	Thinking  Thinking
	// OnText, if it is set, is given the reply's text as it is written. Only the reply that is returned counts.
	OnText func(delta string)
}

// AnyTool forces a call, and leaves the choice of tool to the model.
const AnyTool = "*"

// GuardrailRef is one numbered version of a Bedrock Guardrail.
type GuardrailRef struct {
	ID      string `json:"id"`
	Version string `json:"version"`
}

// Guard puts text that Converse would not inspect to a guardrail, in one attempt.
type Guard func(ctx context.Context, guardrail GuardrailRef, text string) (Screening, *Failure)

// MaxGuarded is how many characters a guardrail takes at once under Bedrock's lowest quota.
const MaxGuarded = 25_000

// Screening is a guardrail's word on a text. With the zero value, the text may be sent as it is.
type Screening struct {
	Blocked bool `json:"blocked,omitempty"`
	// Masked is what may be sent in its place.
	Masked string `json:"masked,omitempty"`
}

// Tool is a tool as the model sees it.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"input_schema"`
}

// Reply is the model's answer.
type Reply struct {
	Blocks []Block `json:"blocks"`
	Stop   Stop    `json:"stop"`
	Tokens Tokens  `json:"tokens"`
}

// Stop is why the model stopped. Values besides these can occur.
type Stop string

// The stop reasons, in Converse's words.
const (
	EndTurn          Stop = "end_turn"
	StopSequence     Stop = "stop_sequence"
	UseTools         Stop = "tool_use"
	MaxTokens        Stop = "max_tokens"
	MalformedOutput  Stop = "malformed_model_output"
	MalformedToolUse Stop = "malformed_tool_use"
	Guardrail        Stop = "guardrail_intervened"
	ContentFiltered  Stop = "content_filtered"
	Refusal          Stop = "refusal"
	ContextExceeded  Stop = "model_context_window_exceeded"
)

// Failure is an attempt that gave no reply.
type Failure struct {
	Kind  FailureKind  `json:"kind"`
	Error *fault.Error `json:"error"`
}

// FailureKind says whether to try again, and whether the attempt may have been billed.
type FailureKind string

const (
	// Throttled is a healthy model that is busy. Nothing was billed.
	Throttled FailureKind = "throttled"
	// Unavailable may pass. Nothing was billed.
	Unavailable FailureKind = "unavailable"
	// Lost may pass, but the model may have run and been billed.
	Lost FailureKind = "lost"
	// Final would fail again.
	Final FailureKind = "final"
)

// Final reports whether a reply that stopped so is an answer.
func (s Stop) Final() bool { return s == EndTurn || s == StopSequence }

// Clip returns the start of a text, in whole characters.
func Clip(text string, maxBytes int) string {
	for len(text) > maxBytes && maxBytes > 0 && !utf8.RuneStart(text[maxBytes]) {
		maxBytes--
	}
	return text[:min(maxBytes, len(text))]
}

// Each vendor and server has its own words for an overflow, and few have a code.
var overflowWords = pattern.Lazy(`(?i)` +
	`context[ _](window|length|limit|size)|exceeds? (the )?(available |maximum )?context|max(imum|_)? ?(model|sequence|input|prompt)[ _]len|` +
	`\b(input|prompt|message|request|conversation|payload|body)s?\b[^.]{0,60}too (long|large|big)|too many (total |input |prompt )*(tokens|text bytes)|` +
	`\b(input|prompt)s?[ _](token|length|size)[^.]{0,60}(exceed|longer than|greater than)|reduce the length of|` +
	`(prompt|inputText): expected maxLength|\+ .max_new_tokens. must be|max_tokens must be at least 1, got -`)

// SaysOverflow reports whether the words of an error, which is not throttling, mean that the prompt was too long.
func SaysOverflow(message string) bool { return overflowWords().MatchString(message) }

// Overflow is the failure of a prompt that was too long.
func Overflow() *Failure {
	return &Failure{Kind: Final, Error: fault.New(fault.Validation, fault.CodeContextOverflow, "the prompt is too long for the model")}
}
