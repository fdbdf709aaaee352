// Package converse is a scripted stand-in for Bedrock's Converse API. It
// refuses the requests that Bedrock is known to refuse.
package converse

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"
)

// Request is a Converse request as it arrived.
type Request struct {
	Model           string          `json:"-"`
	Streams         bool            `json:"-"`
	System          []Block         `json:"system"`
	Messages        []Message       `json:"messages"`
	ToolConfig      json.RawMessage `json:"toolConfig"`
	InferenceConfig struct {
		MaxTokens   int      `json:"maxTokens"`
		Temperature *float64 `json:"temperature"`
	} `json:"inferenceConfig"`
	Guardrail   json.RawMessage `json:"guardrailConfig"`
	ModelFields json.RawMessage `json:"additionalModelRequestFields"`
}

// Message is one side's turn.
type Message struct {
	Role    string  `json:"role"`
	Content []Block `json:"content"`
}

// Block is a content block.
type Block struct {
	Text       *string         `json:"text,omitempty"`
	ToolUse    *ToolUse        `json:"toolUse,omitempty"`
	ToolResult *ToolResult     `json:"toolResult,omitempty"`
	Reasoning  *Reasoning      `json:"reasoningContent,omitempty"`
	Image      *File           `json:"image,omitempty"`
	Document   *File           `json:"document,omitempty"`
	CachePoint json.RawMessage `json:"cachePoint,omitempty"`
}

// ToolUse is a call.
type ToolUse struct {
	ID    string          `json:"toolUseId"`
	Name  string          `json:"name"`
	Type  string          `json:"type,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`
}

// ToolResult answers a call.
type ToolResult struct {
	ID      string  `json:"toolUseId"`
	Status  string  `json:"status,omitempty"`
	Content []Block `json:"content"`
}

// Reasoning is signed text, or redacted bytes.
type Reasoning struct {
	Signed   *Signed `json:"reasoningText,omitempty"`
	Redacted []byte  `json:"redactedContent,omitempty"`
}

// Signed is reasoning that the server has bound to the prompt before it.
type Signed struct {
	Text      string `json:"text"`
	Signature string `json:"signature,omitempty"`
}

// Response is a reply or, if Status is set, an error.
type Response struct {
	Stop    string
	Content []Block
	// Usage is by Converse's field names. Nil means 100 tokens in and 10 out.
	Usage     map[string]int
	guarded   []string
	Streaming Streaming

	Status    int
	ErrorType string
	Message   string
}

// Text is a text block.
func Text(text string) Block { return Block{Text: &text} }

// Think is a reasoning block, which the server signs as it sends it.
func Think(text string) Block { return Block{Reasoning: &Reasoning{Signed: &Signed{Text: text}}} }

// Use is a call under a new ID, as a model gives on every attempt.
func Use(name, input string) Block {
	return Block{ToolUse: &ToolUse{ID: "tooluse_" + rand.Text()[:22], Name: name, Input: json.RawMessage(input)}}
}

// Say is a final answer.
func Say(text string) Response { return Response{Stop: "end_turn", Content: []Block{Text(text)}} }

// Call is a reply that uses tools.
func Call(content ...Block) Response { return Response{Stop: "tool_use", Content: content} }

// Fail is an error from the service.
func Fail(status int, errorType string) Response {
	return Response{Status: status, ErrorType: errorType}
}

// Refuse is a ValidationException in these words.
func Refuse(message string) Response {
	return Response{Status: 400, ErrorType: "ValidationException", Message: message}
}

// Summarizes reports whether the request is for a summary.
func (r Request) Summarizes() bool {
	first := slices.Concat(r.System, r.Messages[0].Content)[0] // Some models take no system prompt.
	return strings.HasPrefix(*first.Text, "You summarize")
}

// Step is how many replies the conversation already has.
func (r Request) Step() int { return len(r.Messages) / 2 }

// Results returns the text of each tool result in the last message.
func (r Request) Results() []string {
	var results []string
	for _, block := range r.Messages[len(r.Messages)-1].Content {
		if block.ToolResult != nil {
			results = append(results, *block.ToolResult.Content[0].Text)
		}
	}
	return results
}

// Prose joins every text block of every message, tool results included.
func (r Request) Prose() string {
	var prose strings.Builder
	for _, message := range r.Messages {
		for _, block := range message.Content {
			if block.ToolResult != nil {
				block = block.ToolResult.Content[0]
			}
			if block.Text != nil {
				prose.WriteString(*block.Text + "\n")
			}
		}
	}
	return prose.String()
}

// PreviewID is the one that the latest results give, if they are a dry run's.
func (r Request) PreviewID() string {
	_, rest, _ := strings.Cut(strings.Join(r.Results(), ""), `"preview_id":"`)
	id, _, _ := strings.Cut(rest, `"`)
	return id
}
