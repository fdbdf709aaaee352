package openai

import (
	"context"
	"errors"

	api "github.com/sashabaranov/go-openai"
)

// complete asks again in a reasoning model's way if the usual request is refused for that, which costs nothing.
// The client knows OpenAI's own by name, and a server says so of any other.
func (a adapter) complete(ctx context.Context, request api.ChatCompletionRequest, onText func(string)) (api.ChatCompletionResponse, error) {
	response, err := a.send(ctx, request, onText)
	refusal, refused := errors.AsType[*api.APIError](err)
	refused = refused && refusal.Code == "unsupported_parameter" && refusal.Param != nil && *refusal.Param == "max_tokens"
	if !refused && !errors.Is(err, api.ErrReasoningModelMaxTokensDeprecated) {
		return response, err
	}
	request.MaxCompletionTokens, request.MaxTokens, request.Temperature = request.MaxTokens, 0, 0 //nolint:staticcheck // It is being cleared.
	if errors.Is(api.NewReasoningValidator().Validate(request), api.ErrReasoningToolsRequireResponses) {
		request.ReasoningEffort = api.ReasoningEffortNone
	}
	return a.send(ctx, request, onText)
}
