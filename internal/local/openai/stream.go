package openai

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	api "github.com/sashabaranov/go-openai"
)

// send streams a request if anyone is to hear its text. Either way, it gives only an answer that is whole.
func (a adapter) send(ctx context.Context, request api.ChatCompletionRequest, onText func(string)) (api.ChatCompletionResponse, error) {
	if onText == nil {
		return a.client.CreateChatCompletion(ctx, request)
	}
	request.StreamOptions = &api.StreamOptions{IncludeUsage: true}
	stream, err := a.client.CreateChatCompletionStream(ctx, request)
	if err != nil {
		return api.ChatCompletionResponse{}, err
	}
	defer stream.Close() //nolint:errcheck // It has only been read.
	answer := assembly{onText: onText}
	for {
		chunk, err := stream.Recv()
		switch {
		case err == nil:
			answer.add(chunk)
		case errors.Is(err, io.EOF) && answer.choice.FinishReason != "":
			return answer.whole(), nil
		case ctx.Err() != nil:
			return api.ChatCompletionResponse{}, ctx.Err()
		default:
			return api.ChatCompletionResponse{}, brokenStream{err.Error()}
		}
	}
}

// brokenStream hides its cause's type, since an error in a stream has no status to be judged by.
type brokenStream struct{ cause string }

func (b brokenStream) Error() string { return "the stream broke: " + b.cause }

// assembly is an answer that is arriving.
type assembly struct {
	response api.ChatCompletionResponse
	choice   api.ChatCompletionChoice
	text     strings.Builder
	onText   func(string)
}

func (a *assembly) add(chunk api.ChatCompletionStreamResponse) {
	a.response.SystemFingerprint = cmp.Or(chunk.SystemFingerprint, a.response.SystemFingerprint)
	if chunk.Usage != nil {
		a.response.Usage = *chunk.Usage
	}
	for _, choice := range chunk.Choices {
		a.choice.FinishReason = cmp.Or(choice.FinishReason, a.choice.FinishReason)
		a.choice.Message.Refusal += choice.Delta.Refusal
		a.text.WriteString(choice.Delta.Content)
		a.onText(choice.Delta.Content)
		for _, fragment := range choice.Delta.ToolCalls {
			a.addCall(fragment)
		}
	}
}

// addCall goes by IDs as well as indexes, since some servers give every call the same index, or none.
func (a *assembly) addCall(fragment api.ToolCall) {
	calls := a.choice.Message.ToolCalls
	for i, call := range slices.Backward(calls) {
		samePlace := fragment.Index == nil || call.Index == nil || *fragment.Index == *call.Index
		sameCall := fragment.Function.Name == "" || (fragment.ID != "" && fragment.ID == call.ID)
		if samePlace && sameCall {
			calls[i].Function.Arguments += fragment.Function.Arguments
			return
		}
	}
	a.choice.Message.ToolCalls = append(a.choice.Message.ToolCalls, fragment)
}

func (a *assembly) whole() api.ChatCompletionResponse {
	a.choice.Message.Content = a.text.String()
	a.response.Choices = []api.ChatCompletionChoice{a.choice}
	return a.response
}
