package rig

import (
	"context"
	"time"

	"interlock/internal/local/memory"
	"interlock/internal/state/store"
)

// InMemory is a Config.Open that needs no file.
func InMemory(string) store.Store { return mortalTable{memory.New()} }

// mortalTable refuses a process whose context has ended, as the real stores do.
type mortalTable struct{ table store.Store }

func (m mortalTable) Get(ctx context.Context, key store.Key) (store.Item, error) {
	if err := ctx.Err(); err != nil {
		return store.Item{Key: key}, err
	}
	return m.table.Get(ctx, key)
}

func (m mortalTable) Range(ctx context.Context, query store.Query) ([]store.Item, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return m.table.Range(ctx, query)
}

func (m mortalTable) Due(ctx context.Context, by time.Time) ([]store.Item, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return m.table.Due(ctx, by)
}

func (m mortalTable) Commit(ctx context.Context, writes ...store.Write) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return m.table.Commit(ctx, writes...)
}
