package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"

	"github.com/aws/aws-sdk-go-v2/config"

	"interlock/agents"
	"interlock/functions"
	"interlock/functions/turn/bedrock"
	"interlock/internal/local"
	"interlock/internal/script"
	"interlock/internal/terminal"
	"interlock/shared/agent"
	"interlock/shared/contract"
	"interlock/shared/model"
)

// runtimeFlags are shared by the commands that start a local runtime.
type runtimeFlags struct {
	Data      string `default:".interlock" placeholder:"DIR" help:"Where runs and ledgers are kept (default: ${default})."`
	Agents    string `placeholder:"DIR" help:"Load models.yaml and agent folders from here, not those built in."`
	Model     string `default:"scripted" enum:"scripted,bedrock" help:"One of: ${enum}."`
	NoSandbox bool   `help:"Let tools use STRIPE_API_BASE and STRIPE_API_KEY from the environment."`
}

func (f runtimeFlags) start(ctx context.Context, h host, listen string, level slog.Level) (*local.Runtime, error) {
	tools, err := contract.Load(functions.Contracts)
	if err != nil {
		return nil, err
	}
	var files fs.FS = agents.Files
	if f.Agents != "" {
		files = os.DirFS(f.Agents)
	}
	deployed, err := agent.Load(files, tools)
	if err != nil {
		return nil, fmt.Errorf("cannot load the agents:\n%w", err)
	}

	var llm model.Model = script.Model{}
	if f.Model == "bedrock" {
		if llm, err = bedrockModel(ctx); err != nil {
			return nil, err
		}
	} else {
		script.Adopt(deployed)
		terminal.Printf(h.stderr, "The model is scripted; pass --model bedrock for a real one.")
	}
	if !f.NoSandbox {
		terminal.Printf(h.stderr, "Stripe is a sandbox on this machine; no money moves.")
	} else if h.getenv("STRIPE_API_KEY") == "" {
		terminal.Printf(h.stderr, "STRIPE_API_KEY is not set, so the Stripe tools will fail.")
	}
	return local.Start(ctx, local.Config{
		Listen: listen, Data: f.Data, Agents: deployed, Tools: tools, Model: llm, Sandbox: !f.NoSandbox,
		Executable: h.executable, Env: h.env, ToolOutput: h.stderr,
		Log: slog.New(slog.NewTextHandler(h.stderr, &slog.HandlerOptions{Level: level})),
	})
}

func bedrockModel(ctx context.Context) (model.Model, error) {
	cfg, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		return nil, err
	}
	if cfg.Region == "" {
		return nil, errors.New("--model bedrock needs a region: set AWS_REGION, or use a profile that has one")
	}
	return bedrock.New(cfg), nil
}
