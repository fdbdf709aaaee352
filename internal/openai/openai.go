// Package openai is the model port on a server that speaks OpenAI's chat completions, such as Ollama or llama.cpp.
package openai

import (
	"context"
	"errors"
	"net"
	"net/http"
	"regexp"
	"strings"

	api "github.com/sashabaranov/go-openai"

	"interlock/shared/fault"
	"interlock/shared/model"
)

// Provider is its name in an attestation.
const Provider = "openai"

var tooLong = regexp.MustCompile(`(?i)context (size|length|window)|too long`)

type adapter struct {
	client *api.Client
	name   string
}

// ID is the model ID of a served model's results, so that none passes for Bedrock's.
func ID(name string) string { return Provider + ":" + name }

// New returns the model of a name at a URL such as http://127.0.0.1:11434/v1. The key may be empty.
func New(url, key, name string) model.Model {
	cfg := api.DefaultConfig(key)
	cfg.BaseURL = strings.TrimSuffix(url, "/")
	return adapter{client: api.NewClientWithConfig(cfg), name: name}
}

func (a adapter) Converse(ctx context.Context, request model.Request) (model.Reply, *model.Failure) {
	if request.Model != ID(a.name) {
		return model.Reply{}, fail(model.Final, fault.Usage, "model_not_found", "this run began on %s, and %s cannot continue it", request.Model, a.name)
	}
	response, err := a.client.CreateChatCompletion(ctx, encode(a.name, request))
	if err != nil {
		return model.Reply{}, classify(err)
	}
	if len(response.Choices) == 0 {
		return model.Reply{}, fail(model.Lost, fault.Infrastructure, "model_unavailable", "the server's answer holds no reply")
	}
	return decode(request, response), nil
}

func fail(kind model.FailureKind, category fault.Category, code, format string, args ...any) *model.Failure {
	return &model.Failure{Kind: kind, Error: fault.New(category, code, format, args...)}
}

func classify(err error) *model.Failure {
	var status int
	var message string
	if coded, ok := errors.AsType[*api.APIError](err); ok {
		status, message = coded.HTTPStatusCode, coded.Message
	} else if plain, ok := errors.AsType[*api.RequestError](err); ok {
		status, message = plain.HTTPStatusCode, string(plain.Body)
	}
	switch network, failed := errors.AsType[*net.OpError](err); {
	case failed && network.Op == "dial":
		return fail(model.Unavailable, fault.Infrastructure, "model_unavailable", "the model's server cannot be reached: %v", network)
	case errors.Is(err, context.DeadlineExceeded):
		return fail(model.Lost, fault.Infrastructure, "model_timeout", "the model did not answer in time")
	case status == 0:
		return fail(model.Lost, fault.Infrastructure, "model_unavailable", "no readable answer from the model's server: %.300s", err)
	case status == http.StatusTooManyRequests:
		return fail(model.Throttled, fault.Infrastructure, "model_throttled", "the model's server is throttling requests")
	case tooLong.MatchString(message):
		return fail(model.Final, fault.Validation, "context_window_exceeded", "the prompt is too long for the model")
	case status >= http.StatusInternalServerError:
		return fail(model.Unavailable, fault.Infrastructure, "model_unavailable", "the model's server answered %d: %.300s", status, message)
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fail(model.Final, fault.Infrastructure, "model_access_denied", "the model's server answered %d; check OPENAI_API_KEY", status)
	case status == http.StatusNotFound:
		return fail(model.Final, fault.NotFound, "model_not_found", "there is no such model at that URL, which usually ends in /v1: %.300s", message)
	default:
		return fail(model.Final, fault.Validation, "model_rejected_request", "the model's server refused the request: %.300s", message)
	}
}
