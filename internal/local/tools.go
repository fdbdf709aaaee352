package local

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"interlock/functions/tool-payments/payments"
	"interlock/functions/tool-refund/refund"
	"interlock/functions/tool-refund/sandbox"
	"interlock/functions/turn/worker"
	"interlock/internal/loopback"
	"interlock/internal/process"
	"interlock/internal/remote"
	"interlock/shared/decision"
	"interlock/shared/stripeclient"
	"interlock/shared/tool"
)

const (
	ledgerVariable    = "INTERLOCK_LEDGER_URL"
	decisionsVariable = "INTERLOCK_DECISIONS_URL"
)

// SandboxEnv points the tools at a Stripe sandbox.
func SandboxEnv(url string) []string {
	return []string{"STRIPE_API_BASE=" + url, "STRIPE_API_KEY=" + sandbox.Key, "STRIPE_READ_API_KEY=" + sandbox.ReadOnlyKey}
}

// startTools gives each tool function a process, which can reach its own ledger, and read decisions.
func (r *Runtime) startTools(cfg Config) (worker.Invoker, error) {
	decisions, err := loopback.ServePrivately(remote.ReadOnly(r.db.Table("decisions")))
	if err != nil {
		return nil, err
	}
	r.closers = append(r.closers, decisions.Close)
	env := slices.DeleteFunc(slices.Clone(cfg.Env), func(setting string) bool { return strings.HasPrefix(setting, "SLACK_") })
	env = append(env, decisionsVariable+"="+decisions.URL())
	if cfg.Sandbox {
		stripe, err := sandbox.Open(filepath.Join(cfg.Data, "sandbox-refunds.jsonl"))
		if err != nil {
			return nil, err
		}
		server, err := loopback.Serve("127.0.0.1:0", stripe)
		if err != nil {
			return nil, err
		}
		r.closers, env = append(r.closers, server.Close), slices.Concat(env, SandboxEnv(server.URL()))
	}
	functions := map[string]*process.Function{}
	for _, t := range cfg.Tools {
		if functions[t.Function] != nil {
			continue
		}
		ledger, err := loopback.ServePrivately(remote.Handler(r.db.Table("ledger/" + t.Function)))
		if err != nil {
			return nil, err
		}
		functions[t.Function] = process.New(process.Config{
			Path: cfg.Executable, Args: []string{"tool", t.Function}, Output: cfg.ToolOutput,
			Env: slices.Concat(env, []string{ledgerVariable + "=" + ledger.URL()}),
		})
		r.closers = append(r.closers, ledger.Close, functions[t.Function].Close)
	}
	return func(ctx context.Context, function string, payload []byte) ([]byte, error) {
		return functions[function].Invoke(ctx, payload)
	}, nil
}

// ToolFunction wires a shipped tool function inside the process that startTools began for it.
func ToolFunction(name string, getenv func(string) string, log *slog.Logger) (*tool.Function, error) {
	stripe := func(key string) stripeclient.Source {
		return stripeclient.New(getenv("STRIPE_API_BASE"), func(context.Context) (string, error) { return key, nil })
	}
	cfg := tool.Config{Ledger: remote.New(getenv(ledgerVariable)), Decisions: decision.New(remote.New(getenv(decisionsVariable))), Now: time.Now, Log: log}
	switch name {
	case "tool-payments":
		return tool.NewFunction(cfg, payments.Tool(stripe(cmp.Or(getenv("STRIPE_READ_API_KEY"), getenv("STRIPE_API_KEY")))))
	case "tool-refund":
		return tool.NewFunction(cfg, refund.Tool(stripe(getenv("STRIPE_API_KEY"))))
	default:
		return nil, fmt.Errorf("this build has no tool function %q", name)
	}
}
