// Package openai is the model port on a server that speaks OpenAI's chat completions, such as Ollama or llama.cpp.
package openai

import (
	"context"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"

	api "github.com/sashabaranov/go-openai"

	"interlock/internal/base/oneshot"
	"interlock/internal/base/redact"
	"interlock/internal/domain/model"
	"interlock/shared/fault"
)

// Provider is its name in an attestation.
const Provider = "openai"

type adapter struct {
	client    *api.Client
	config    api.ClientConfig
	name, key string
	secrets   redact.Secrets
	// isOllama is known from its port, or else from its first answer.
	isOllama *atomic.Bool
}

// ID is the model ID of a served model's results, so that none passes for Bedrock's.
func ID(name string) string { return Provider + ":" + name }

// New returns the model of a name at a URL such as http://127.0.0.1:11434/v1. The key may be empty.
func New(url, key, name string) model.Model {
	cfg := api.DefaultConfig(key)
	cfg.BaseURL = strings.TrimSuffix(url, "/")
	cfg.HTTPClient = &http.Client{Transport: oneshot.Client().Transport}
	isOllama := &atomic.Bool{}
	isOllama.Store(strings.HasSuffix(cfg.BaseURL, ":11434/v1"))
	return adapter{isOllama: isOllama, client: api.NewClientWithConfig(cfg), config: cfg, name: name, key: key, secrets: redact.Secrets{}.With(key)}
}

func (a adapter) Converse(ctx context.Context, request model.Request) (model.Reply, *model.Failure) {
	if request.Model != ID(a.name) {
		return model.Reply{}, fail(model.Final, fault.Usage, "model_not_found", "this run began on %s, and %s cannot continue it", request.Model, a.name)
	}
	encoded := encode(a.name, request)
	if a.isOllama.Load() && a.ollamaRefuses(ctx, encoded) {
		return model.Reply{}, model.Overflow()
	}
	var wantedConnection atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GetConn: func(string) { wantedConnection.Store(true) }})
	response, err := a.complete(ctx, encoded, request.OnText)
	if err != nil {
		return model.Reply{}, classify(err, wantedConnection.Load(), a.secrets)
	}
	if len(response.Choices) == 0 {
		return model.Reply{}, fail(model.Lost, fault.Infrastructure, "model_unavailable", "the server's answer holds no reply")
	}
	if a.wasCut(ctx, encoded, response) {
		return model.Reply{}, model.Overflow()
	}
	return decode(request, response), nil
}
