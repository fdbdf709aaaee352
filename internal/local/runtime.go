// Package local runs the same handlers as the cloud, in one process on an embedded store.
package local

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
	"sync"
	"time"

	"interlock/functions/api/routes"
	"interlock/functions/sweep/sweeper"
	"interlock/functions/turn/worker"
	"interlock/internal/bolt"
	"interlock/internal/client"
	"interlock/internal/loopback"
	"interlock/shared/actor"
	"interlock/shared/agent"
	"interlock/shared/contract"
	"interlock/shared/decision"
	"interlock/shared/fault"
	"interlock/shared/journal"
	"interlock/shared/model"
	"interlock/shared/strict"
)

const sweepEvery = 250 * time.Millisecond

// Config describes a local runtime.
type Config struct {
	Listen string
	// Data is a folder, which is made if it is missing.
	Data   string
	Agents agent.Set
	Tools  contract.Catalog
	Model  model.Model
	// Sandbox points the tools at a stand-in for Stripe. Otherwise they go by Env.
	Sandbox bool
	// Executable serves a tool function when it is run as `tool FUNCTION`.
	Executable string
	Env        []string
	Log        *slog.Logger
	ToolOutput io.Writer
}

// Runtime is a running API, worker and sweep.
type Runtime struct {
	// URL is where the API is served.
	URL     string
	closers []func() error
}

// Start resumes every unfinished run in the data folder, and serves the API.
func Start(ctx context.Context, cfg Config) (_ *Runtime, err error) {
	r := &Runtime{}
	defer func() {
		if err != nil {
			err = errors.Join(err, r.Close())
		}
	}()
	if err := os.MkdirAll(cfg.Data, 0o700); err != nil {
		return nil, err
	}
	db, err := bolt.Open(filepath.Join(cfg.Data, "interlock.db"))
	if err != nil {
		return nil, err
	}
	r.closers = append(r.closers, db.Close)
	if err := claim(ctx, db.Table("local"), cfg); err != nil {
		return nil, err
	}
	invoke, err := r.startTools(cfg, db)
	if err != nil {
		return nil, err
	}

	runs, decisions, wakeUps := journal.New(db.Table("runs")), decision.New(db.Table("decisions")), newQueue(cfg.Log)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.Handle("/", routes.New(routes.Config{
		Agents: cfg.Agents, Journal: runs, Decisions: decisions, Queue: wakeUps, Identify: identify, Now: time.Now, Log: cfg.Log,
	}))
	server, err := loopback.Serve(cfg.Listen, mux)
	if err != nil {
		return nil, err
	}
	turn := worker.New(worker.Config{
		Agents: cfg.Agents, Tools: cfg.Tools, Journal: runs, Decisions: decisions, Queue: wakeUps, Model: cfg.Model, Invoke: invoke,
		Now: time.Now, After: time.After, Log: cfg.Log, Boot: rand.Text(),
	})

	ctx, stop := context.WithCancel(ctx)
	var background sync.WaitGroup
	background.Go(func() { wakeUps.deliver(ctx, turn.Handle) })
	background.Go(func() { sweep(ctx, sweeper.Config{Journal: runs, Queue: wakeUps}, cfg.Log) })
	r.URL = server.URL()
	r.closers = append(r.closers, func() error { stop(); background.Wait(); return nil }, server.Close)
	return r, nil
}

// Close stops everything. Runs in progress resume at the next Start.
func (r *Runtime) Close() error {
	var errs []error
	for _, closer := range slices.Backward(r.closers) {
		errs = append(errs, closer())
	}
	return errors.Join(errs...)
}

// sweep begins by waking every unfinished run, since their workers and wake-ups died with the last process.
func sweep(ctx context.Context, cfg sweeper.Config, log *slog.Logger) {
	for by := time.Now().AddDate(1, 0, 0); ; {
		if _, err := sweeper.Sweep(ctx, cfg, by); err != nil && ctx.Err() == nil {
			log.Error("sweep failed", "error", err)
		}
		select {
		case by = <-time.After(sweepEvery):
		case <-ctx.Done():
			return
		}
	}
}

func identify(r *http.Request) (caller actor.Actor, err error) {
	header := r.Header.Get(client.ActorHeader)
	if header == "" {
		return caller, fault.New(fault.Usage, "unauthenticated", `name the caller in the %s header: {"id": "…", "tenant": "…"}`, client.ActorHeader)
	}
	if err := strict.Decode([]byte(header), &caller); err != nil {
		return caller, fault.New(fault.Usage, "unauthenticated", "%s: %s", client.ActorHeader, fault.From(err).Message)
	}
	return caller, nil
}
