package workbench

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing/fstest"

	"interlock/functions/turn/worker"
	"interlock/internal/base/loopback"
	"interlock/internal/domain/agent"
	"interlock/internal/local/bolt"
	"interlock/internal/local/clock"
	"interlock/internal/local/harness"
	"interlock/internal/local/script"
	"interlock/internal/local/timer"
	"interlock/internal/local/toolhost"
	"interlock/internal/state/backend"
	"interlock/internal/state/journal"
	"interlock/shared/actor"
	"interlock/shared/client"
	"interlock/shared/contract"
)

// Policies for the bench's one agent.
const (
	PermitAll   = "permit (principal, action, resource);"
	ForbidAll   = "forbid (principal, action, resource);"
	EscalateAll = ""
)

const (
	agentName = "bench"
	// The bounds are wide, so that no skip of the clock ends a run or lapses an approval.
	agentFile = "model: bench.script\nprompt_version: 1\ntools: [%s]\nbounds: {age: 8760h, active_time: 8760h}\napproval: {expires: 2400h}\n"
)

// Bench is one fresh deployment of a subject.
type Bench struct {
	Subject
	Clock   clock.Clock
	Backend backend.Backend
	// Operator calls the API.
	Operator client.Client

	faults
	downstream *downstream
	function   *toolhost.Function
	handlers   harness.Harness
	log        transcript
	closers    []func() error
	requests   int
}

// Use gives use a fresh bench, on which policy permits everything.
func (s Subject) Use(ctx context.Context, use func(*Bench) error) (err error) {
	b := &Bench{Subject: s}
	defer func() {
		for _, closer := range slices.Backward(b.closers) {
			err = errors.Join(err, closer())
		}
	}()
	if err := b.start(ctx); err != nil {
		return fmt.Errorf("%w%s", err, b.logged())
	}
	return use(b)
}

func (b *Bench) start(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "interlock-bench-")
	if err != nil {
		return err
	}
	b.closers = append(b.closers, func() error { return os.RemoveAll(dir) })
	db, err := bolt.OpenScratch(filepath.Join(dir, "bench.db"))
	if err != nil {
		return err
	}
	b.closers = append(b.closers, db.Close)
	if err := b.startTool(ctx, dir, db); err != nil {
		return err
	}
	b.Backend = backend.On(db.Table, b.Clock.Now, slog.New(slog.NewTextHandler(&b.log, &slog.HandlerOptions{Level: slog.LevelWarn})))
	b.Backend.Journal = journal.New(breakableTable{db.Table("runs"), b, Journal})
	b.Backend.Queue, b.Backend.Workflow = noQueue{}, timer.Timers{Table: db.Table("timers"), Now: b.Clock.Now}
	server, err := loopback.Serve("127.0.0.1:0", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { b.handlers.API.ServeHTTP(w, r) }))
	if err != nil {
		return err
	}
	b.closers = append(b.closers, server.Close)
	b.Operator = client.Client{URL: server.URL(), Actor: actor.Actor{ID: "bench-operator", Tenant: "platform", Roles: []string{actor.OperatorRole}}}
	return b.Deploy(PermitAll, b.Catalog)
}

// startDownstream also returns what follows the host in its URL.
func (b *Bench) startDownstream(ctx context.Context, dir string, ports *toolhost.Ports) (_ http.Handler, path string, err error) {
	if b.scenario.TestServer != nil {
		counter, generation, err := b.useTestServer(ctx)
		if err != nil {
			return nil, "", err
		}
		ports.FirstGeneration = generation
		return counter, (&url.URL{Path: counter.server.URL.Path, RawQuery: counter.server.URL.RawQuery}).String(), nil
	}
	command := b.sandbox
	command.Env, command.Output = toolhost.RealEnv(b.Project.Env, b.Catalog, ""), &b.log
	sandbox, err := toolhost.StartSandbox(ctx, command, dir)
	if err != nil {
		return nil, "", err
	}
	b.closers = append(b.closers, sandbox.Close)
	return proxyTo(sandbox.URL), "", nil
}

func (b *Bench) startTool(ctx context.Context, dir string, db *bolt.DB) error {
	ports := toolhost.Ports{Ledger: breakableTable{db.Table("ledger"), b, Ledger}, Decisions: db.Table("decisions"), Now: b.Clock.Now}
	sandbox, path, err := b.startDownstream(ctx, dir, &ports)
	if err != nil {
		return err
	}
	b.downstream = &downstream{bench: b, sandbox: sandbox}
	front, err := loopback.Serve("127.0.0.1:0", b.downstream)
	if err != nil {
		return err
	}
	b.closers = append(b.closers, front.Close)

	command := b.Subject.function
	command.Env, command.Output, command.Concurrency = toolhost.SandboxEnv(b.Project.Env, b.Catalog, b.scenario, front.URL()+path), &b.log, 2
	b.function, err = toolhost.Launch(command, ports)
	if err == nil {
		b.closers = append(b.closers, b.function.Close)
	}
	return err
}

// Deploy replaces the harness with one that has this policy, and holds these contracts. The tool stays as it is.
func (b *Bench) Deploy(policy string, catalog contract.Catalog) error {
	agents, err := agent.Load(fstest.MapFS{
		"models.yaml":               {Data: []byte("bench.script: {input: 1, output: 1}")},
		agentName + "/agent.yaml":   {Data: fmt.Appendf(nil, agentFile, b.offered().Name)},
		agentName + "/prompt.md":    {Data: []byte("Make the calls that you are given.")},
		agentName + "/policy.cedar": {Data: []byte(policy)},
	}, catalog)
	if err != nil {
		return err
	}
	b.Backend.Tools = catalog
	b.handlers = harness.New(worker.Config{
		Backend: b.Backend, Agents: agents, Model: breakableModel{script.Adopt(agents, nil), b}, Invoke: b.invokeBreakably, After: b.Clock.After,
	}, nil)
	return nil
}

// Log is all that the harness, the tool and the sandbox have logged.
func (b *Bench) Log() string { return b.log.String() }

// logged is the log as the end of an error's message.
func (b *Bench) logged() string { return strings.TrimRight("\n"+b.Log(), "\n") }

type transcript struct {
	sync.Mutex
	text []byte
}

func (t *transcript) Write(p []byte) (int, error) {
	t.Lock()
	defer t.Unlock()
	t.text = append(t.text, p...)
	return len(p), nil
}

func (t *transcript) String() string {
	t.Lock()
	defer t.Unlock()
	return string(t.text)
}
