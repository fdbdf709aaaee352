package decision

import (
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"time"

	"interlock/internal/base/parallel"
	"interlock/internal/domain/pause"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
)

// Every run reads the pauses, so their keys are copied to many partitions. Each change is made to all of them at once.
const (
	pausePartition = "pauses"
	pauseCopies    = 32
	// trustFor is how long a process goes by the copies, once it has seen one agree. An earlier release changes only the original.
	trustFor = time.Minute
)

func pauseKey(t pause.Target) store.Key { return store.Key{Partition: pausePartition, Sort: t.Key()} }

func copyPartition(n uint32) string { return fmt.Sprintf("%s#%02d", pausePartition, n%pauseCopies) }

// Pause records a pause.
func (b *Table) Pause(ctx context.Context, p pause.Pause) error {
	original, err := record.Put(pauseKey(p.Target), store.Any, p)
	copies := make([]record.Write, pauseCopies)
	for n := uint32(0); n < pauseCopies && err == nil; n++ {
		copies[n], err = record.Put(store.Key{Partition: copyPartition(n), Sort: p.Key()}, store.Any, true)
	}
	if err != nil {
		return err
	}
	return record.Commit(ctx, b.table, original, copies...)
}

// Resume lifts a pause, if there is one.
func (b *Table) Resume(ctx context.Context, target pause.Target) error {
	var copies []record.Write
	for n := range uint32(pauseCopies) {
		copies = append(copies, record.Delete(store.Key{Partition: copyPartition(n), Sort: target.Key()}))
	}
	return record.Commit(ctx, b.table, record.Delete(pauseKey(target)), copies...)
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
	return b.pausedIn(ctx, pausePartition)
}

// PausedFor is Paused for a run, which reads its own copy.
func (b *Table) PausedFor(ctx context.Context, runID string, now time.Time) (pause.Set, error) {
	own := copyPartition(crc32.ChecksumIEEE([]byte(runID)))
	if now.Sub(time.Unix(0, b.agreedAt.Load())).Abs() < trustFor {
		return b.pausedIn(ctx, own)
	}
	both, err := parallel.Map(ctx, []string{pausePartition, own}, b.pausedIn)
	if err == nil && maps.Equal(both[0], both[1]) {
		b.agreedAt.Store(now.UnixNano())
	}
	return both[0], err
}

func (b *Table) pausedIn(ctx context.Context, partition string) (pause.Set, error) {
	items, err := b.table.Range(ctx, store.Query{Partition: partition})
	paused := pause.Set{}
	for _, item := range items {
		paused[item.Sort] = true
	}
	return paused, err
}
