// Package store is the port under every table. The journal and the ledger are
// written once above it, and storetest holds each adapter to the same behaviour.
package store

import (
	"context"
	"errors"
	"time"
)

// ErrConflict means that a commit's condition failed and nothing was written.
var ErrConflict = errors.New("store: the item changed since it was read")

// Store is one table. Get and Range see every commit that has returned.
type Store interface {
	// Get returns the item at key. A missing item has the revision Absent.
	Get(ctx context.Context, key Key) (Item, error)
	// Range returns items of one partition in order of their sort keys.
	Range(ctx context.Context, query Query) ([]Item, error)
	// Due returns the items that are due at or before a time, with only their keys and due times. It may lag.
	Due(ctx context.Context, by time.Time) ([]Item, error)
	// Commit applies all of the writes or none. Repeating a commit whose answer
	// was lost succeeds, unless someone else has written in between.
	Commit(ctx context.Context, writes ...Write) error
}

// Key locates an item.
type Key struct {
	Partition string
	Sort      string
}

// Item is an opaque value with a revision.
type Item struct {
	Key
	// Rev is chosen by the writer and is never used for two values, so a writer can
	// recognize its own work.
	Rev   string
	Value []byte
	// Due puts the item in the due-time index, to the millisecond. Zero leaves it out.
	Due time.Time
}

// Revisions with a special meaning in Write.IfRev.
const (
	Absent = ""
	Any    = "*"
)

// Write puts or deletes one item, if its revision is still IfRev.
type Write struct {
	Item
	IfRev  string
	Delete bool
	// Lapses lets the store delete the item some time after it, or never. Nothing may rest on that.
	Lapses time.Time
}

// Query selects items whose sort keys start with Prefix.
type Query struct {
	Partition string
	Prefix    string
	// After resumes past this sort key, in the direction of the query. It starts
	// with Prefix; empty starts at the beginning.
	After   string
	Reverse bool
	// Limit caps the number of items. Zero returns them all.
	Limit int
}

// The limits are DynamoDB's, with room for keys. Every adapter keeps them, so
// that what works locally works on AWS.
const (
	MaxValueBytes  = 390 << 10
	MaxCommitBytes = 3900 << 10
	MaxWrites      = 100
)

// CheckLimits returns an error for a commit that is too large.
func CheckLimits(writes []Write) error {
	total := 0
	for _, w := range writes {
		if len(w.Value) > MaxValueBytes {
			return errors.New("store: a value is over the item size limit")
		}
		total += len(w.Value)
	}
	if len(writes) > MaxWrites || total > MaxCommitBytes {
		return errors.New("store: the commit is over the transaction size limit")
	}
	return nil
}
