package journal

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"interlock/shared/fault"
	"interlock/shared/record"
	"interlock/shared/store"
)

// transaction gathers the writes of one commit, and the first error in making them.
type transaction struct {
	table  store.Store
	writes []store.Write
	err    error
}

func put[T any](ctx context.Context, tx *transaction, key store.Key, ifRev string, value T) {
	tx.add(encode(ctx, tx, key, ifRev, value))
}

// putHead writes a head over the revision that it was read at, and gives it its new one.
func (tx *transaction) putHead(ctx context.Context, head *Head) {
	write := encode(ctx, tx, headKey(head.ID), head.rev, head)
	write.Due, head.rev = head.Due, write.Rev
	tx.add(write)
}

func encode[T any](ctx context.Context, tx *transaction, key store.Key, ifRev string, value T) (write store.Write) {
	if tx.err == nil {
		write, tx.err = record.Put(ctx, tx.table, key, ifRev, value)
	}
	return write
}

func (tx *transaction) delete(key store.Key) {
	tx.add(store.Write{Item: store.Item{Key: key}, IfRev: store.Any, Delete: true})
}

func (tx *transaction) touches(key store.Key) bool {
	return slices.ContainsFunc(tx.writes, func(w store.Write) bool { return w.Key == key })
}

// add replaces an earlier write to the same item, since a commit may touch each only once.
func (tx *transaction) add(write store.Write) {
	tx.writes = append(slices.DeleteFunc(tx.writes, func(w store.Write) bool { return w.Key == write.Key }), write)
}

func (tx *transaction) commit(ctx context.Context) error {
	if tx.err != nil {
		return tx.err
	}
	return tx.table.Commit(ctx, tx.writes...)
}

// contend repeats a read-then-commit for as long as it loses to other writers.
func contend(attempt func() error) error {
	const tries = 40
	for try := range tries {
		if err := attempt(); !errors.Is(err, store.ErrConflict) {
			return err
		}
		time.Sleep(rand.N(time.Duration(try+1) * 5 * time.Millisecond))
	}
	return fault.New(fault.Infrastructure, "contention", "too many writers are changing the same item; try again")
}

// saveHead commits a head alone.
func (j *Journal) saveHead(ctx context.Context, head *Head) error {
	tx := &transaction{table: j.table}
	tx.putHead(ctx, head)
	return tx.commit(ctx)
}
