// Package draft owns the table through which a reply reaches whoever watches it being written.
// It is apart from the journal, and nothing rests on it: a draft that is lost only makes the reply arrive in one piece.
package draft

import (
	"context"
	"time"

	"interlock/internal/state/record"
	"interlock/internal/state/store"
)

// Table has one item for each run that is watched, and none for any other.
type Table struct {
	table store.Store
	// Pace is how often a draft is written, and read.
	Pace time.Duration
}

// New returns the drafts kept in table, at a pace for one that charges for each request.
func New(table store.Store) *Table { return &Table{table: table, Pace: 100 * time.Millisecond} }

// Draft is what may be shown of a reply so far.
type Draft struct {
	// Seq is the number of the event that asked for the reply. The text is void once another follows.
	Seq  int    `json:"seq,omitempty"`
	Text string `json:"text,omitempty"`
	// WatchedUntil is when the item lapses.
	WatchedUntil time.Time `json:"watched_until"`

	rev string
}

func key(runID string) store.Key { return store.Key{Partition: "draft#" + runID, Sort: "draft"} }

// Get returns a run's draft, which is zero if nobody has watched it.
func (t *Table) Get(ctx context.Context, runID string) (Draft, error) {
	d, rev, err := record.Get[Draft](ctx, t.table, key(runID))
	d.rev = rev
	if record.Unreadable(err) {
		return d, nil
	}
	return d, err
}

// put is conditional, so a worker cannot bring back a draft that an erasure has removed.
func (t *Table) put(ctx context.Context, runID string, d *Draft) error {
	write, err := record.Put(key(runID), d.rev, d)
	if err != nil {
		return err
	}
	write.Lapses = d.WatchedUntil
	if err := record.Commit(ctx, t.table, write); err != nil {
		return err
	}
	d.rev = write.Rev
	return nil
}

// Watch asks for a run's drafts until some time.
func (t *Table) Watch(ctx context.Context, runID string, until time.Time) error {
	return record.Contend(ctx, func() error {
		d, err := t.Get(ctx, runID)
		if err != nil || !d.WatchedUntil.Before(until) {
			return err
		}
		d.WatchedUntil = until.Add(time.Minute) // So that a reload need not write again.
		return t.put(ctx, runID, &d)
	})
}

// Forget removes a run's draft. It writes nothing if there is none.
func (t *Table) Forget(ctx context.Context, runID string) error {
	d, err := t.Get(ctx, runID)
	if err != nil || d.rev == store.Absent {
		return err
	}
	return record.Commit(ctx, t.table, record.Delete(key(runID)))
}
