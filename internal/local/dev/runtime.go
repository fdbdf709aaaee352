// Package dev runs the same handlers as the cloud, in one process on an embedded store.
package dev

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"interlock/functions/approve/slackapp"
	"interlock/functions/turn/telemetry"
	"interlock/functions/turn/worker"
	"interlock/internal/base/redact"
	"interlock/internal/domain/model"
	"interlock/internal/local/bolt"
	"interlock/internal/local/diskbucket"
	"interlock/internal/local/harness"
	"interlock/internal/local/memory"
	"interlock/internal/local/project"
	"interlock/internal/local/timer"
	"interlock/internal/state/backend"
	"interlock/internal/state/draft"
	"interlock/internal/state/sweeper"
	"interlock/shared/actor"
)

const (
	sweepEvery = 250 * time.Millisecond
	// draftPace can be quick, since drafts are kept in memory here.
	draftPace = 5 * time.Millisecond
)

// Config describes a local runtime.
type Config struct {
	Deployment
	Listen string
	// Data is a folder, which is made if it is missing.
	Data  string
	Model model.Model
	Guard model.Guard
	// Secrets are kept out of prompts.
	Secrets redact.Secrets
	// Sandbox points each tool at its stand-in. Otherwise they go by the project's environment.
	Sandbox bool
	// SlackCredentials turn Slack on, if the deployment has settings for it. An empty SlackURL is Slack's own.
	SlackCredentials slackapp.Credentials
	SlackURL         string
	// MCPCaller is the caller of an MCP request that names none. Optional.
	MCPCaller actor.Actor
	// Commands run the tools. If they are left out, the runtime builds them.
	Commands   project.Commands
	Log        *slog.Logger
	ToolOutput io.Writer
	// Origins are those whose pages may call the API.
	Origins []string
	// Console makes the console for the API at a URL, Chat is the chat page, and Spans is where traces go. Each may be nil.
	Chat    http.Handler
	Console func(url string) http.Handler
	Spans   *telemetry.Reporter
}

// Runtime is a running API and, unless it is only that, a worker and a sweep.
type Runtime struct {
	// URL is where the API is served.
	URL     string
	closers []func() error
	// stops end the background work, which is done before anything that it uses is closed.
	stops []func()
	// leftWaiting is set by an attached runtime that was asked to wake a run, and could not.
	leftWaiting atomic.Bool

	db      *bolt.DB
	drafts  *memory.Table
	wakeUps *memoryQueue
	timers  timer.Timers
	backend backend.Backend
	// tools is nil in a runtime that is only attached.
	tools *tools
}

// Start resumes every unfinished run in the data folder, and serves the API.
func Start(ctx context.Context, cfg Config) (*Runtime, error) {
	if err := os.MkdirAll(cfg.Data, 0o700); err != nil {
		return nil, err
	}
	r, err := open(cfg)
	if err != nil {
		return nil, err
	}
	if err := r.work(ctx, cfg); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func open(cfg Config) (*Runtime, error) {
	db, err := bolt.Open(filepath.Join(cfg.Data, databaseFile))
	if err != nil {
		return nil, err
	}
	if err := os.RemoveAll(filepath.Join(cfg.Data, urlFile)); err != nil { // A killed runtime leaves it behind.
		return nil, errors.Join(err, db.Close())
	}
	r := &Runtime{db: db, drafts: memory.New(), wakeUps: newQueue(cfg.Log), timers: timer.Timers{Table: db.Table("timers"), Now: time.Now}}
	r.closers = []func() error{r.closeDatabase}
	r.backend = backend.On(db.Table, time.Now, cfg.Log)
	r.backend.Drafts = draft.New(r.drafts)
	r.backend.Drafts.Pace = draftPace
	r.backend.Attachments = diskbucket.Folder(filepath.Join(cfg.Data, "attachments"))
	r.backend.Queue, r.backend.Workflow = r.wakeUps, r.timers
	r.backend.Tools, r.backend.Secrets = cfg.Tools, cfg.Secrets
	return r, nil
}

func (r *Runtime) work(ctx context.Context, cfg Config) error {
	if err := claim(ctx, r.db.Table("local"), cfg); err != nil {
		return err
	}
	var err error
	r.tools, err = r.newTools(ctx, cfg)
	if err != nil {
		return err
	}
	var slack *slackapp.App
	if cfg.Slack != nil && cfg.SlackCredentials != (slackapp.Credentials{}) {
		slack = &slackapp.App{Settings: cfg.Slack, URL: cfg.SlackURL, Credentials: func(context.Context) (slackapp.Credentials, error) { return cfg.SlackCredentials, nil }}
	}
	handlers := r.wire(cfg, r.tools.invoke, slack)
	if err := r.serve(cfg, handlers); err != nil {
		return err
	}
	first, regular := &sweeper.Sweeper{Journal: r.backend.Journal, Queue: r.wakeUps}, &sweeper.Sweeper{Journal: r.backend.Journal, Queue: r.wakeUps}
	sweep := func(s *sweeper.Sweeper, ahead time.Duration) error {
		r.drafts.Lapse(time.Now())
		_, err := s.Sweep(ctx, time.Now().Add(ahead))
		return errors.Join(err, r.backend.Decisions.Sweep(ctx, time.Now(), r.wakeUps.Wake))
	}
	// Every unfinished run is woken, since their workers and wake-ups died with the last process. None is due later than the longest quota ends.
	if err := sweep(first, 31*24*time.Hour); err != nil {
		return err
	}
	r.background(ctx, func(ctx context.Context) { r.wakeUps.deliver(ctx, handlers.Worker.Handle) })
	r.background(ctx, func(ctx context.Context) { repeat(ctx, cfg.Log, func() error { return sweep(regular, 0) }) })
	r.background(ctx, func(ctx context.Context) {
		repeat(ctx, cfg.Log, func() error { return r.timers.Sweep(ctx, handlers.Approve.Show) })
	})
	return r.advertise(cfg.Data)
}

func (r *Runtime) wire(cfg Config, invoke worker.Invoker, slack *slackapp.App) harness.Harness {
	turn := worker.Config{
		Backend: r.backend, Agents: cfg.Agents, Quotas: cfg.Quotas, Model: cfg.Model, Guard: cfg.Guard, Invoke: invoke, After: time.After, Boot: rand.Text(),
	}
	if cfg.Spans != nil {
		turn.Observe = cfg.Spans.Observe
		r.closers = append(r.closers, func() error {
			cfg.Spans.Flush(context.Background())
			return nil
		})
	}
	return harness.New(turn, slack)
}

func (r *Runtime) background(ctx context.Context, work func(context.Context)) {
	ctx, stop := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		work(ctx)
	}()
	r.stops = append(r.stops, func() {
		stop()
		<-done
	})
}

// Drain waits until no run is being worked on and no card is due, or ctx ends.
func (r *Runtime) Drain(ctx context.Context) {
	for ctx.Err() == nil {
		if r.wakeUps.idle() {
			if due, err := r.timers.Table.Due(ctx, time.Now()); err != nil || len(due) == 0 {
				return
			}
		}
		pause()
	}
}

func pause() { time.Sleep(10 * time.Millisecond) }

// Close stops everything. Runs in progress resume at the next Start.
func (r *Runtime) Close() error {
	for _, stop := range r.stops {
		stop()
	}
	var errs []error
	for _, closer := range slices.Backward(r.closers) {
		errs = append(errs, closer())
	}
	return errors.Join(errs...)
}

func repeat(ctx context.Context, log *slog.Logger, sweep func() error) {
	for {
		if err := sweep(); err != nil && ctx.Err() == nil {
			log.Error("sweep failed", "error", err)
		}
		select {
		case <-time.After(sweepEvery):
		case <-ctx.Done():
			return
		}
	}
}
