package bedrock_test

import (
	"testing"

	"interlock/internal/aws/bedrock"
	"interlock/internal/domain/model"
	"interlock/internal/test/converse"
	"interlock/internal/test/testkit"
)

func failWith(t *testing.T, status int, message string) *model.Failure {
	server := converse.Start(t)
	server.Play(converse.Response{Status: status, ErrorType: "SomeException", Message: message})
	_, failure := bedrock.New(testkit.AWS(server.URL)).Converse(t.Context(), hello("m"))
	return failure
}

func TestF41AnOverflowIsKnownInAnyWording(t *testing.T) {
	t.Parallel()
	for message, status := range map[string]int{
		"Input is too long for requested model.":                                                      400,
		"The model returned the following errors: prompt is too long: 200049 tokens > 200000 maximum": 400,
		"input length and `max_tokens` exceed context limit: 199000 + 4096 > 200000":                  400,
		"too many total text bytes: 10000000 > 9000000":                                               400,
		"Input Tokens Exceeded: Number of input tokens exceeds maximum length.":                       400,
		"Too many input tokens. Max input tokens: 8192, request input token count: 9000":              400,
		"This model's maximum context length is 8192 tokens. Please reduce the length of the prompt":  400,
		"Prompt contains 40000 tokens and 0 draft tokens, too large for model with 32768 maximum":     400,
		"Malformed input request: #/prompt: expected maxLength: 42000, actual: 50000":                 400,
		"too many tokens: total number of tokens in the prompt cannot exceed 128000":                  400,
		"`inputs` tokens + `max_new_tokens` must be <= 8192":                                          424,
		"Mantle streaming error: context_length_exceeded":                                             500,
		"Input length (300000) exceeds model's maximum context length (131072).":                      400,
		"prompt tokens (140000) exceed model maximum (131072)":                                        400,
		"The decoder prompt (length 9000) is longer than the maximum model length of 8192.":           400,
		"max_tokens must be at least 1, got -53.":                                                     400,
		"": 413,
	} {
		if got := failWith(t, status, message); got.Error.Code != "context_window_exceeded" {
			t.Errorf("%q gave %v", message, got.Error)
		}
	}
	for message, status := range map[string]int{
		"Too many tokens, please wait before trying again.":                  429,
		"The model took too long to answer.":                                 503,
		"The maximum tokens you requested exceeds the model limit of 10000.": 400,
		"toolConfig.tools.0.name is too long":                                400,
	} {
		if got := failWith(t, status, message); got.Error.Code == "context_window_exceeded" {
			t.Errorf("%q was taken for an overflow", message)
		}
	}
}
