package journal

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"interlock/internal/state/record"
	"interlock/internal/state/store"
)

// transaction gathers the writes of one commit, and the first error in making them.
type transaction struct {
	table  store.Store
	writes []record.Write
	err    error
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

func (tx *transaction) touches(key store.Key) bool {
	return slices.ContainsFunc(tx.writes, func(w record.Write) bool { return w.Key == key })
}

// add replaces an earlier write to the same item, since a commit may touch each only once.
func (tx *transaction) add(write record.Write) {
	tx.writes = append(slices.DeleteFunc(tx.writes, func(w record.Write) bool { return w.Key == write.Key }), write)
}

// commit is fenced by the head of a run, which the transaction has.
func (tx *transaction) commit(ctx context.Context, id string) error {
	if tx.err != nil {
		return tx.err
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
	return record.Commit(ctx, tx.table, fence, slices.Concat(found, rest)...)
}

// saveHead commits a head alone.
func (j Runs) saveHead(ctx context.Context, head *Head) error {
	tx := &transaction{table: j.table}
	tx.putHead(head)
	return tx.commit(ctx, head.ID)
}
