package dev

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"sync"

	"interlock/internal/local/project"
	"interlock/internal/local/scenario"
	"interlock/internal/local/testserver"
	"interlock/internal/local/toolhost"
	"interlock/shared/tool/standin"
)

// tools gives each tool function a process, which can reach its own ledger, and read decisions.
// A process and its sandbox start when the function is first invoked, and again if the sandbox has died.
type tools struct {
	cfg     Config
	runtime *Runtime

	mu        sync.Mutex
	functions map[string]*toolhost.Function
	sandboxes map[string]*toolhost.Sandbox
	servers   map[string]testserver.Server
}

// Build builds the project's tools from its source, in the project, so that every data folder shares them.
func (cfg Config) Build(ctx context.Context) (project.Commands, error) {
	scenarios := cfg.Scenarios
	if !cfg.Sandbox {
		scenarios = nil
	}
	builder := project.Builder{Project: cfg.Project, Dir: filepath.Join(cfg.Project.Root, ".interlock", "bin")}
	return builder.Build(ctx, project.FunctionsOf(maps.Values(cfg.Tools)), scenarios)
}

// newTools builds them now, so that a mistake in one shows at once.
func (r *Runtime) newTools(ctx context.Context, cfg Config) (_ *tools, err error) {
	if cfg.Commands.Functions == nil {
		cfg.Commands, err = cfg.Build(ctx)
	}
	t := &tools{cfg: cfg, runtime: r, functions: map[string]*toolhost.Function{}, sandboxes: map[string]*toolhost.Sandbox{}, servers: map[string]testserver.Server{}}
	r.closers = append(r.closers, t.close)
	return t, err
}

func (t *tools) invoke(ctx context.Context, function string, payload []byte) ([]byte, error) {
	f, err := t.function(ctx, function)
	if err != nil {
		return nil, err
	}
	return f.Invoke(ctx, payload)
}

func (t *tools) function(ctx context.Context, name string) (_ *toolhost.Function, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.clearDead(name); err != nil {
		return nil, err
	}
	if t.functions[name] != nil {
		return t.functions[name], nil
	}
	command := t.cfg.Commands.Functions[name]
	command.Env, command.Output = toolhost.RealEnv(t.cfg.Project.Env, t.cfg.Tools, name), t.cfg.ToolOutput
	if t.cfg.Sandbox {
		command.Env, err = t.sandboxEnv(ctx, name)
		if err != nil {
			return nil, err
		}
	}
	f, err := toolhost.Launch(command, toolhost.Ports{Ledger: t.runtime.db.Table("ledger/" + name), Decisions: t.runtime.db.Table("decisions")})
	if err == nil {
		t.functions[name] = f
	}
	return f, err
}

// clearDead forgets a function's sandbox or test server if that has died, with every process that has its old address.
func (t *tools) clearDead(function string) (err error) {
	shared := t.cfg.Scenarios[function].Sandbox
	sandbox, server := t.sandboxes[shared], t.servers[function]
	exited := server.Exited
	if sandbox != nil {
		exited = sandbox.Exited()
	}
	select {
	case <-exited:
	default:
		return nil
	}
	t.cfg.Log.Warn("a sandbox has died, and is started again", "function", cmp.Or(shared, function))
	if sandbox == nil {
		err = server.Close()
	}
	delete(t.sandboxes, shared)
	delete(t.servers, function)
	for name, f := range t.functions {
		if name == function || (sandbox != nil && t.cfg.Scenarios[name].Sandbox == shared) {
			err = errors.Join(err, f.Close())
			delete(t.functions, name)
		}
	}
	return err
}

func (t *tools) sandboxEnv(ctx context.Context, function string) ([]string, error) {
	s, has := t.cfg.Scenarios[function]
	if !has {
		return nil, fmt.Errorf("%s has no scenario.yaml, or an empty one, so it can run only with --no-sandbox", function)
	}
	if s.TestServer != nil {
		return t.testServerEnv(ctx, function, s)
	}
	if t.sandboxes[s.Sandbox] == nil {
		command := t.cfg.Commands.Sandboxes[s.Sandbox]
		command.Env, command.Output = toolhost.RealEnv(t.cfg.Project.Env, t.cfg.Tools, ""), t.cfg.ToolOutput
		started, err := toolhost.StartSandbox(ctx, command, t.cfg.Data)
		if err != nil {
			return nil, err
		}
		t.sandboxes[s.Sandbox] = started
		t.cfg.Log.Info("sandbox started", "function", s.Sandbox, "effects", started.URL.JoinPath(standin.EffectsPath).String())
	}
	return toolhost.SandboxEnv(t.cfg.Project.Env, t.cfg.Tools, s, t.sandboxes[s.Sandbox].URL.String()), nil
}

func (t *tools) testServerEnv(ctx context.Context, function string, s scenario.Scenario) ([]string, error) {
	s, envErr := s.WithEnvironment(t.cfg.Project.Env)
	dir, err := filepath.Abs(filepath.Join(t.cfg.Data, "server-"+function))
	if err := errors.Join(envErr, err); err != nil {
		return nil, fmt.Errorf("functions/%s/scenario.yaml: %w", function, err)
	}
	server, err := testserver.Open(ctx, t.cfg.Project, *s.TestServer, dir, t.cfg.ToolOutput)
	if err != nil {
		return nil, err
	}
	t.servers[function] = server
	return toolhost.SandboxEnv(t.cfg.Project.Env, t.cfg.Tools, s, server.URL.String()), nil
}

func (t *tools) close() (err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, f := range t.functions {
		err = errors.Join(err, f.Close())
	}
	for _, s := range t.sandboxes {
		err = errors.Join(err, s.Close())
	}
	for _, s := range t.servers {
		err = errors.Join(err, s.Close())
	}
	return err
}
