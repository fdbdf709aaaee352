package dev

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/aws/aws-lambda-go/events"

	"interlock/internal/domain/books"
	"interlock/internal/local/bolt"
	"interlock/internal/state/queue"
	"interlock/internal/state/record"
	"interlock/shared/fault"
)

const (
	databaseFile = "interlock.db"
	// urlFile says where the process that holds the database serves the API.
	urlFile = "url"
)

func (r *Runtime) advertise(data string) error {
	path := filepath.Join(data, urlFile)
	r.closers = append(r.closers, func() error { return os.RemoveAll(path) })
	return os.WriteFile(path, []byte(r.URL), 0o600)
}

// Attach reaches the API of a data folder: through the runtime that is working on it, or
// else through one that is idle. That one sweeps nothing, so a pause is in place before
// any run could resume, and of the runs that it is asked to wake it takes only those that need no model.
func Attach(ctx context.Context, cfg Config, load func() (Deployment, error)) (r *Runtime, err error) {
	path := filepath.Join(cfg.Data, databaseFile)
	if _, err := os.Stat(path); err != nil {
		return nil, fault.New(fault.NotFound, "no_data", "there are no runs in %s; give --data or --server", cfg.Data)
	}
	if url, err := os.ReadFile(filepath.Join(cfg.Data, urlFile)); err == nil && bolt.InUse(path) {
		return &Runtime{URL: string(url)}, nil
	}
	cfg.Deployment, err = load()
	if err != nil {
		return nil, err
	}
	r, err = open(cfg)
	if err != nil {
		return nil, err
	}
	cfg.Sandbox, _, err = record.Get[bool](ctx, r.db.Table("local"), sandboxKey())
	if err == nil {
		cfg.Listen = "127.0.0.1:0"
		err = r.attend(ctx, cfg)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *Runtime) attend(ctx context.Context, cfg Config) error {
	// Most commands wake nothing, and need no tool built.
	startTools := sync.OnceValues(func() (*tools, error) { return r.newTools(ctx, cfg) })
	handlers := r.wire(cfg, func(ctx context.Context, function string, payload []byte) ([]byte, error) {
		tools, err := startTools()
		if err != nil {
			return nil, err
		}
		return tools.invoke(ctx, function, payload)
	}, nil)
	r.background(ctx, func(ctx context.Context) {
		r.wakeUps.deliver(ctx, func(ctx context.Context, batch events.SQSEvent) (none events.SQSEventResponse, _ error) {
			if message, err := queue.Parse(batch.Records[0].Body); err != nil || r.needsModel(ctx, message.Wake) {
				r.leftWaiting.Store(true)
				return none, err
			}
			return handlers.Worker.Handle(ctx, batch)
		})
	})
	return r.serve(cfg, handlers)
}

func (r *Runtime) needsModel(ctx context.Context, id string) bool {
	if books.IsID(id) {
		return false
	}
	head, err := r.backend.Journal.Head(ctx, id)
	if err != nil || head.Result != nil {
		return err != nil
	}
	state, err := r.backend.Journal.Load(ctx, head)
	return err != nil || (!state.Request.Compensates() && state.Stopping == nil)
}

// LeftWaiting waits for the work of an attached runtime, and reports whether it left any run to a later one.
func (r *Runtime) LeftWaiting(ctx context.Context) bool {
	for r.wakeUps != nil && !r.wakeUps.idle() && ctx.Err() == nil {
		pause()
	}
	return r.leftWaiting.Load()
}
