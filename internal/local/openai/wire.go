package openai

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	api "github.com/sashabaranov/go-openai"

	"interlock/internal/domain/attachment"
	"interlock/internal/domain/model"
)

// forced returns the one tool that a request must be answered by, or nil. Local servers
// often ignore tool_choice, but they do hold a reply to a schema, so that is asked for instead.
func forced(request model.Request) *model.Tool {
	if i := slices.IndexFunc(request.Tools, func(t model.Tool) bool { return t.Name == request.Force }); i >= 0 {
		return &request.Tools[i]
	}
	return nil
}

func encode(name string, request model.Request) api.ChatCompletionRequest {
	out := api.ChatCompletionRequest{Model: name, MaxTokens: request.MaxTokens} //nolint:staticcheck // Ollama does not read the newer field.
	if request.Temperature != nil {
		out.Temperature = max(float32(*request.Temperature), 1e-6) // The client would leave a zero out.
	}
	if tool := forced(request); tool != nil {
		request.System += fmt.Sprintf("\n\nTo call %s, reply with its input alone, as JSON that fits this schema:\n%s", tool.Name, tool.InputSchema)
		request.Tools, out.ResponseFormat = nil, &api.ChatCompletionResponseFormat{
			Type: api.ChatCompletionResponseFormatTypeJSONSchema, JSONSchema: &api.ChatCompletionResponseFormatJSONSchema{Name: tool.Name, Schema: tool.InputSchema},
		}
	} else if request.Force == model.AnyTool {
		out.ToolChoice = "required"
	}
	for _, tool := range request.Tools {
		out.Tools = append(out.Tools, api.Tool{Type: api.ToolTypeFunction, Function: &api.FunctionDefinition{
			Name: tool.Name, Description: tool.Description, Parameters: tool.InputSchema,
		}})
	}
	out.Messages = []api.ChatCompletionMessage{{Role: api.ChatMessageRoleSystem, Content: request.System}}
	for _, message := range request.Messages {
		out.Messages = append(out.Messages, encodeMessage(message)...)
	}
	return out
}

// encodeMessage gives each result a message of its own.
func encodeMessage(message model.Message) (results []api.ChatCompletionMessage) {
	said := api.ChatCompletionMessage{Role: string(message.Role)}
	var texts []string
	var images []api.ChatMessagePart
	for _, block := range message.Blocks {
		switch use, result := block.ToolUse, block.ToolResult; {
		case result != nil:
			results = append(results, api.ChatCompletionMessage{Role: api.ChatMessageRoleTool, ToolCallID: result.ID, Content: result.Text})
		case use != nil:
			said.ToolCalls = append(said.ToolCalls, api.ToolCall{ID: use.ID, Type: api.ToolTypeFunction, Function: api.FunctionCall{Name: use.Name, Arguments: string(use.Input)}})
		case block.File != nil && block.File.MediaType == attachment.PDF:
			texts = append(texts, model.Unseen("this model's server takes no PDF").Text)
		case block.File != nil:
			url := "data:" + block.File.MediaType + ";base64," + base64.StdEncoding.EncodeToString(block.File.Data)
			images = append(images, api.ChatMessagePart{Type: api.ChatMessagePartTypeImageURL, ImageURL: &api.ChatMessageImageURL{URL: url}})
		case block.Text != "":
			texts = append(texts, block.Text)
		}
	}
	said.Content = strings.Join(texts, "\n\n")
	if images != nil {
		text := api.ChatMessagePart{Type: api.ChatMessagePartTypeText, Text: said.Content}
		said.Content, said.MultiContent = "", slices.Concat(images, []api.ChatMessagePart{text})
	}
	if results != nil {
		return results
	}
	return []api.ChatCompletionMessage{said}
}

func decode(request model.Request, response api.ChatCompletionResponse) model.Reply {
	choice := response.Choices[0]
	reply := model.Reply{Stop: model.EndTurn, Tokens: model.Tokens{Input: int64(max(0, response.Usage.PromptTokens)), Output: int64(max(0, response.Usage.CompletionTokens))}}
	text, calls := choice.Message.Content, choice.Message.ToolCalls
	if tool := forced(request); tool != nil && len(calls) == 0 && json.Valid([]byte(text)) {
		text, calls = "", []api.ToolCall{{Function: api.FunctionCall{Name: tool.Name, Arguments: text}}}
	}
	if text != "" {
		reply.Blocks = []model.Block{{Text: text}}
	}
	if len(calls) > 0 { // Some servers say "stop" even so.
		reply.Stop = model.UseTools
	}
	for i, call := range calls {
		input, err := json.Marshal(json.RawMessage(cmp.Or(call.Function.Arguments, "{}")))
		if strings.HasPrefix(strings.TrimSpace(call.Function.Arguments), "```") { // The harness takes a fence off a string.
			input, err = json.Marshal(call.Function.Arguments)
		}
		if err != nil {
			reply.Stop, input = model.MalformedToolUse, []byte("null")
		}
		reply.Blocks = append(reply.Blocks, model.Block{ToolUse: &model.ToolUse{ID: cmp.Or(call.ID, fmt.Sprint("call_", i)), Name: call.Function.Name, Input: input}})
	}
	switch {
	case choice.FinishReason == api.FinishReasonLength:
		reply.Stop = model.MaxTokens
	case choice.FinishReason == api.FinishReasonContentFilter:
		reply.Stop = model.ContentFiltered
	case choice.Message.Refusal != "":
		reply.Stop = model.Refusal
	}
	return reply
}
