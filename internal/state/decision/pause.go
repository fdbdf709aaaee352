package decision

import (
	"context"

	"interlock/internal/domain/pause"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
)

const pausePartition = "pauses"

func pauseKey(t pause.Target) store.Key { return store.Key{Partition: pausePartition, Sort: t.Key()} }

// Pause records a pause.
func (b *Table) Pause(ctx context.Context, p pause.Pause) error {
	return record.Save(ctx, b.table, pauseKey(p.Target), store.Any, p)
}

// Resume lifts a pause, if there is one.
func (b *Table) Resume(ctx context.Context, target pause.Target) error {
	return b.table.Commit(ctx, store.Write{Item: store.Item{Key: pauseKey(target)}, IfRev: store.Any, Delete: true})
}

// Pauses lists what is paused.
func (b *Table) Pauses(ctx context.Context) ([]pause.Pause, error) {
	items, err := b.table.Range(ctx, store.Query{Partition: pausePartition})
	pauses := make([]pause.Pause, len(items))
	for i := 0; i < len(items) && err == nil; i++ {
		pauses[i], err = record.Decode[pause.Pause](ctx, b.table, items[i])
	}
	return pauses, err
}

// Paused goes by keys alone, so a pause holds even if its record cannot be read.
func (b *Table) Paused(ctx context.Context) (pause.Set, error) {
	items, err := b.table.Range(ctx, store.Query{Partition: pausePartition})
	paused := pause.Set{}
	for _, item := range items {
		paused[item.Sort] = true
	}
	return paused, err
}
