package openai

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"unicode"

	api "github.com/sashabaranov/go-openai"

	"interlock/internal/domain/model"
)

// leastWindow is the fewest tokens that a prompt is ever cut to. A lower count is from a server that does not count.
const leastWindow = 1000

// wasCut reports whether the server left out part of a prompt that was too long, as Ollama does without a word.
func (a adapter) wasCut(ctx context.Context, request api.ChatCompletionRequest, response api.ChatCompletionResponse) bool {
	words := 0 // Each is a token at the least.
	for _, message := range request.Messages {
		words += len(strings.FieldsFunc(message.Content, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }))
	}
	if read := response.Usage.PromptTokens; read >= leastWindow && read < words {
		return true
	}
	return response.SystemFingerprint == "fp_ollama" && !a.isOllama.Swap(true) && a.ollamaRefuses(ctx, request)
}

type (
	ollamaChat struct {
		Model    string          `json:"model"`
		Messages []ollamaMessage `json:"messages"`
		Tools    []api.Tool      `json:"tools,omitempty"`
		Stream   bool            `json:"stream"`
		Truncate bool            `json:"truncate"`
		Options  map[string]int  `json:"options"`
	}
	ollamaMessage struct {
		Role    string       `json:"role"`
		Content string       `json:"content"`
		Calls   []ollamaCall `json:"tool_calls,omitempty"`
	}
	ollamaCall struct {
		Function struct {
			Name      string          `json:"name"`
			Arguments json.RawMessage `json:"arguments"`
		} `json:"function"`
	}
)

// ollamaRefuses asks for one token through Ollama's own API, which alone can be told not to cut. A prompt that fits is then in its cache, so it is read once.
func (a adapter) ollamaRefuses(ctx context.Context, request api.ChatCompletionRequest) bool {
	chat := ollamaChat{Model: request.Model, Tools: request.Tools, Options: map[string]int{"num_predict": 1}}
	for _, message := range request.Messages {
		native := ollamaMessage{Role: message.Role, Content: message.Content, Calls: make([]ollamaCall, len(message.ToolCalls))}
		for i, call := range message.ToolCalls {
			native.Calls[i].Function.Name, native.Calls[i].Function.Arguments = call.Function.Name, json.RawMessage(call.Function.Arguments)
		}
		chat.Messages = append(chat.Messages, native)
	}
	body, _ := json.Marshal(chat) // The arguments have been JSON before.
	probe, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(a.config.BaseURL, "/v1")+"/api/chat", bytes.NewReader(body))
	if err != nil {
		return false
	}
	if a.key != "" {
		probe.Header.Set("Authorization", "Bearer "+a.key)
	}
	answer, err := a.config.HTTPClient.Do(probe)
	if err != nil {
		return false
	}
	defer answer.Body.Close()
	said, _ := io.ReadAll(io.LimitReader(answer.Body, 4<<10)) // What there is will do.
	return answer.StatusCode >= http.StatusBadRequest && model.SaysOverflow(string(said))
}
