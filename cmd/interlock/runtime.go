package main

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	page "interlock/examples/chat"
	"interlock/functions/approve/slackapp"
	"interlock/functions/turn/telemetry"
	"interlock/internal/base/builtin"
	"interlock/internal/base/terminal"
	"interlock/internal/cli/console"
	"interlock/internal/cli/progress"
	"interlock/internal/cli/shop/demo"
	"interlock/internal/local/dev"
	"interlock/internal/local/scenario"
	"interlock/shared/actor"
	"interlock/shared/client"
	"interlock/shared/client/api"
	"interlock/shared/contract"
)

// runtimeFlags are shared by the commands that start a local runtime.
type runtimeFlags struct {
	Data      string `default:".interlock" placeholder:"DIR" help:"Where runs and ledgers are kept (default: ${default})."`
	NoSandbox bool   `help:"Let tools reach real systems, with settings and secrets such as STRIPE_API_KEY from the environment."`
	agentsFlag
	modelFlags

	mcpCaller actor.Actor
	origins   []string
}

type agentsFlag struct {
	Agents string `placeholder:"DIR" help:"Load models.yaml and agent folders from here (default: the checkout's, or those built in)."`
}

func (f runtimeFlags) start(ctx context.Context, h host, listen string, level slog.Level) (*dev.Runtime, error) {
	cfg, err := h.configure(f.Agents, level)
	if err == nil {
		_, err = f.wire(ctx, h, &cfg)
	}
	if err != nil {
		return nil, err
	}
	if level >= slog.LevelWarn { // A person is reading, and not a log's collector.
		cfg.Log = progress.WarnOnce(cfg.Log)
	}
	usesStripe := slices.ContainsFunc(slices.Collect(maps.Values(cfg.Tools)), func(t contract.Contract) bool { return slices.Contains(t.Data.Secrets, "STRIPE_API_KEY") })
	switch {
	case !f.NoSandbox && slices.ContainsFunc(slices.Collect(maps.Values(cfg.Scenarios)), func(s scenario.Scenario) bool { return s.TestServer != nil }):
		terminal.Printf(h.stderr, "Every downstream is a sandbox on this machine, or the test server that its scenario names.")
	case !f.NoSandbox:
		terminal.Printf(h.stderr, "Every downstream is a sandbox on this machine; no money moves.")
	case !usesStripe:
	case h.getenv("STRIPE_API_KEY") == "":
		terminal.Printf(h.stderr, "STRIPE_API_KEY is not set, so the Stripe tools will fail.")
	case strings.TrimSpace(h.getenv("STRIPE_TENANT")) == "":
		terminal.Printf(h.stderr, "STRIPE_TENANT is not set, so no caller can reach a payment that lacks metadata.interlock_tenant.")
	}
	slack := slackapp.Credentials{BotToken: h.getenv("SLACK_BOT_TOKEN"), SigningSecret: h.getenv("SLACK_SIGNING_SECRET")}
	if cfg.Slack != nil && (slack.BotToken == "" || slack.SigningSecret == "") {
		slack = slackapp.Credentials{}
		terminal.Printf(h.stderr, "Slack is off, because SLACK_BOT_TOKEN or SLACK_SIGNING_SECRET is not set.")
	}
	cfg.Listen, cfg.Data, cfg.Sandbox, cfg.SlackCredentials, cfg.SlackURL = listen, f.Data, !f.NoSandbox, slack, h.getenv("SLACK_API_BASE")
	cfg.MCPCaller, cfg.Origins, cfg.Chat = f.mcpCaller, f.origins, chatPage(cfg.Deployment, f.label())
	people := h.staff(cfg.Agents)
	cfg.Console = func(url string) http.Handler {
		return console.New(console.Config{API: client.Client{URL: url, Actor: people[0]}, People: people, Tools: cfg.Tools, Name: f.label(), Now: time.Now})
	}
	if collector := h.getenv("OTEL_EXPORTER_OTLP_ENDPOINT"); collector != "" {
		cfg.Spans = telemetry.New(telemetry.Config{
			URL: strings.TrimSuffix(collector, "/") + "/v1/traces", Client: http.DefaultClient, Service: "interlock-dev",
			Provider: strings.Replace(f.Model, "bedrock", "aws.bedrock", 1), Now: time.Now, Log: cfg.Log,
		})
	}
	return dev.Start(ctx, cfg)
}

// chatPage offers each agent, to the caller that the other commands would be.
func chatPage(deployment dev.Deployment, label string) http.Handler {
	settings := page.Settings{Label: label}
	for _, name := range deployment.Agents.Names() {
		headers := map[string]string{api.ActorHeader: api.Naming(defaultCaller(deployment, name))}
		settings.Agents = append(settings.Agents, page.Agent{Name: name, Headers: headers})
	}
	// The one that can do the most comes first.
	if i := slices.IndexFunc(settings.Agents, func(a page.Agent) bool { return deployment.Agents[a.Name].Spec.Offers(builtin.HandOff) }); i > 0 {
		settings.Agents[0], settings.Agents[i] = settings.Agents[i], settings.Agents[0]
	}
	return page.Handler(settings)
}

// label says what is real in a local runtime.
func (f runtimeFlags) label() string {
	if f.NoSandbox {
		return "local · " + f.Model + " model · real systems"
	}
	return "local · " + f.Model + " model · sandboxes"
}

// configure returns what every runtime that runs agents needs, but its model.
func (h host) configure(agents string, level slog.Level) (cfg dev.Config, err error) {
	cfg = dev.Config{ToolOutput: h.stderr, Log: slog.New(slog.NewTextHandler(h.stderr, &slog.HandlerOptions{Level: level}))}
	cfg.Deployment, err = h.load(agents)
	if err == nil {
		cfg.Secrets, err = h.secrets(cfg.Tools)
	}
	return cfg, err
}

// load reads the project's tools, and the agents in dir or else the project's.
func (h host) load(dir string) (dev.Deployment, error) {
	if _, err := os.ReadDir(dir); dir != "" && err != nil {
		return dev.Deployment{}, fmt.Errorf("--agents must name a folder: %w", err)
	}
	return dev.LoadProject(h.project, h.agentFiles(dir))
}

func (h host) agentFiles(dir string) fs.FS {
	if dir == "" {
		return h.project.Agents()
	}
	return os.DirFS(dir)
}

// agentsDir is where those files are written. It is empty for the agents that are built in.
func (h host) agentsDir(dir string) string {
	if dir == "" && h.project.Root != "" {
		return filepath.Join(h.project.Root, "agents")
	}
	return dir
}

// defaultCaller is the one in the scenario of an agent's first tool.
func defaultCaller(deployment dev.Deployment, agent string) actor.Actor {
	for _, tool := range deployment.Agents[agent].Spec.Tools {
		if call, has := deployment.Scenarios.Of(deployment.Tools[tool.Name]); has {
			return call.Caller
		}
	}
	return demo.Customer()
}

// tenant is that of the people who stand in on this machine: the first of any scenario's.
func (h host) tenant() string {
	tools, _ := h.project.Tools() // Whatever needs them reports a mistake.
	scenarios, _ := h.project.Scenarios(tools)
	for _, function := range slices.Sorted(maps.Keys(scenarios)) {
		if calls := scenarios[function].Calls; len(calls) > 0 {
			return calls[0].Caller.Tenant
		}
	}
	return demo.Customer().Tenant
}
