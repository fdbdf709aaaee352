package main

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"

	"github.com/aws/aws-sdk-go-v2/config"

	"interlock/functions/approve/slackapp"
	"interlock/functions/turn/bedrock"
	"interlock/internal/local"
	"interlock/internal/script"
	"interlock/internal/terminal"
	"interlock/shared/model"
)

// runtimeFlags are shared by the commands that start a local runtime.
type runtimeFlags struct {
	Data      string `default:".interlock" placeholder:"DIR" help:"Where runs and ledgers are kept (default: ${default})."`
	Agents    string `placeholder:"DIR" help:"Load models.yaml and agent folders from here (default: the checkout's, or those built in)."`
	Model     string `default:"scripted" enum:"scripted,bedrock" help:"One of: ${enum}."`
	NoSandbox bool   `help:"Let tools reach real systems, with settings and secrets such as STRIPE_API_KEY from the environment."`
}

func (f runtimeFlags) start(ctx context.Context, h host, listen string, level slog.Level) (*local.Runtime, error) {
	deployment, err := h.load(f.Agents)
	if err != nil {
		return nil, err
	}
	var llm model.Model
	if f.Model == "bedrock" {
		if llm, err = bedrockModel(ctx); err != nil {
			return nil, err
		}
	} else {
		llm = script.Adopt(deployment.Agents, deployment.Scenarios)
		terminal.Printf(h.stderr, "The model is scripted; pass --model bedrock for a real one.")
	}
	if !f.NoSandbox {
		terminal.Printf(h.stderr, "Stripe and every other downstream is a sandbox on this machine; no money moves.")
	} else if h.getenv("STRIPE_API_KEY") == "" {
		terminal.Printf(h.stderr, "STRIPE_API_KEY is not set, so the Stripe tools will fail.")
	}
	slack := slackapp.Credentials{BotToken: h.getenv("SLACK_BOT_TOKEN"), SigningSecret: h.getenv("SLACK_SIGNING_SECRET")}
	if deployment.Slack != nil && (slack.BotToken == "" || slack.SigningSecret == "") {
		slack = slackapp.Credentials{}
		terminal.Printf(h.stderr, "Slack is off, because SLACK_BOT_TOKEN or SLACK_SIGNING_SECRET is not set.")
	}
	return local.Start(ctx, local.Config{
		Deployment: deployment, Listen: listen, Data: f.Data, Model: llm, Sandbox: !f.NoSandbox,
		SlackCredentials: slack, SlackURL: h.getenv("SLACK_API_BASE"),
		Executable: h.executable, ToolOutput: h.stderr,
		Log: slog.New(slog.NewTextHandler(h.stderr, &slog.HandlerOptions{Level: level})),
	})
}

// load reads the project's tools, and the agents in dir or else the project's.
func (h host) load(dir string) (local.Deployment, error) {
	return local.LoadProject(h.project, h.agentFiles(dir))
}

func (h host) agentFiles(dir string) fs.FS {
	if dir == "" {
		return h.project.Agents()
	}
	return os.DirFS(dir)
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
