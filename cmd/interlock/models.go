package main

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"interlock/internal/aws/bedrock"
	"interlock/internal/base/terminal"
	"interlock/internal/cli/cloud"
	"interlock/internal/cli/shop"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/model"
	"interlock/internal/local/dev"
	"interlock/internal/local/openai"
	"interlock/internal/local/script"
	"interlock/shared/fault"
)

// modelFlags choose what agents run on.
type modelFlags struct {
	Model     string `default:"scripted" enum:"scripted,bedrock,openai" help:"One of: ${enum}. The last is any OpenAI-compatible server, such as Ollama or llama.cpp."`
	ModelURL  string `name:"model-url" env:"OPENAI_BASE_URL" default:"http://127.0.0.1:11434/v1" placeholder:"URL" help:"That server (default: ${default})."`
	ModelName string `placeholder:"NAME" help:"That server's name for the model."`
}

// wire puts a runtime's agents on the model. It returns the host that serves it, if that is not Bedrock's own.
func (f modelFlags) wire(ctx context.Context, h host, cfg *dev.Config) (endpoint string, err error) {
	if f.Model != "bedrock" && slices.ContainsFunc(slices.Collect(maps.Values(cfg.Agents)), func(a agent.Agent) bool { return a.Spec.Guardrail != nil }) {
		terminal.Printf(h.stderr, "Guardrails are off, because they need --model bedrock.")
	}
	switch f.Model {
	case "bedrock":
		settings, err := cloud.Settings(ctx)
		cfg.Model, cfg.Guard = onlyBedrock{bedrock.New(settings)}, bedrock.NewGuard(settings)
		return hostOf(bedrock.Endpoint(settings)), err
	case openai.Provider:
		if f.ModelName == "" || hostOf(f.ModelURL) == "" {
			return "", errors.New("--model openai needs --model-name, and a --model-url such as http://127.0.0.1:11434/v1")
		}
		script.StandIn(cfg.Agents, openai.ID(f.ModelName))
		cfg.Model = openai.New(f.ModelURL, h.getenv("OPENAI_API_KEY"), f.ModelName)
		return hostOf(f.ModelURL), nil
	default:
		scripted := script.Adopt(cfg.Agents, cfg.Scenarios)
		scripted.Play = shop.Play
		cfg.Model = scripted
		terminal.Printf(h.stderr, "The model is scripted; pass --model bedrock or --model openai for a real one.")
		return "", nil
	}
}

// onlyBedrock refuses a run that began on a stand-in, as they refuse Bedrock's. Its answers would be recorded as that one's, and as free.
type onlyBedrock struct{ model.Model }

func (b onlyBedrock) Converse(ctx context.Context, request model.Request) (model.Reply, *model.Failure) {
	if provider, _, _ := strings.Cut(request.Model, ":"); provider == script.ID || provider == openai.Provider {
		cause := fault.New(fault.Usage, "model_not_found", "this run began on %s, and Bedrock cannot continue it; use --model %s", request.Model, provider)
		return model.Reply{}, &model.Failure{Kind: model.Final, Error: cause}
	}
	return b.Model.Converse(ctx, request)
}

func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Host
}
