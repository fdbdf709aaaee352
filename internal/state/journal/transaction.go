package journal

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"interlock/internal/base/parallel"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
)

// transaction gathers the writes of one commit, and the first error in making them.
type transaction struct {
	part
	writes []record.Write
	err    error
	// Each write in a transaction costs double, so those that no promise rests on are made beside it.
	// It fails if one before it does. One after it can be lost.
	before, after []func(context.Context) error
}

// alone is a write that is committed by itself.
func (tx *transaction) alone(write record.Write) func(context.Context) error {
	return func(ctx context.Context) error { return record.Commit(ctx, tx.table, write) }
}

func put[T any](tx *transaction, key store.Key, ifRev string, value T) {
	tx.add(encode(tx, key, ifRev, value))
}

// putHead writes a head over the revision that it was read at, and gives it its new one.
func (tx *transaction) putHead(head *Head) {
	write := encode(tx, headKey(head.ID), head.rev, head)
	write.Due, head.rev = head.Due, write.Rev
	tx.add(write)
}

func encode[T any](tx *transaction, key store.Key, ifRev string, value T) record.Write {
	write, err := record.Put(key, ifRev, value)
	tx.err = cmp.Or(tx.err, err)
	return write
}

func (tx *transaction) delete(key store.Key) { tx.add(record.Delete(key)) }

// add replaces an earlier write to the same item, since a commit may touch each only once.
func (tx *transaction) add(write record.Write) {
	tx.writes = append(slices.DeleteFunc(tx.writes, func(w record.Write) bool { return w.Key == write.Key }), write)
}

// commit is fenced by the head of a run, which the transaction has.
func (tx *transaction) commit(ctx context.Context, id string) error {
	if tx.err != nil {
		return tx.err
	}
	if err := parallel.Do(ctx, tx.before...); err != nil {
		return err
	}
	// If chunks must go ahead, they should be those that removal finds even if the commit never lands: the run's, the conversation's, a trace's and the notes'.
	var fence record.Write
	var found, rest []record.Write
	for _, write := range tx.writes {
		switch {
		case write.Key == headKey(id):
			fence = write
		case write.Partition == runPrefix+id, strings.HasPrefix(write.Partition, conversationPrefix),
			strings.HasPrefix(write.Partition, directPrefix), strings.HasPrefix(write.Partition, notesPrefix):
			found = append(found, write)
		default:
			rest = append(rest, write)
		}
	}
	if err := record.Commit(ctx, tx.table, fence, slices.Concat(found, rest)...); err != nil {
		return err
	}
	_ = parallel.Do(ctx, tx.after...)
	return nil
}

// saveHead commits a head alone.
func (j Runs) saveHead(ctx context.Context, head *Head) error {
	tx := &transaction{part: part(j)}
	tx.putHead(head)
	return tx.commit(ctx, head.ID)
}
