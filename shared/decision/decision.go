// Package decision owns the table of what people decided. It is apart from the
// journal so that the turn function, which reads it, cannot write it.
package decision

import (
	"context"
	"errors"

	"interlock/shared/record"
	"interlock/shared/run"
	"interlock/shared/store"
)

// Book holds one decision for each approval.
type Book struct{ table store.Store }

// New returns the book kept in table.
func New(table store.Store) *Book { return &Book{table: table} }

func key(approvalID string) store.Key {
	return store.Key{Partition: "decision#" + approvalID, Sort: "decision"}
}

// Get returns the decision on an approval, or nil.
func (b *Book) Get(ctx context.Context, approvalID string) (*run.Decision, error) {
	decision, _, err := record.Get[*run.Decision](ctx, b.table, key(approvalID))
	return decision, err
}

// Record stores a decision unless there is one already, and returns the one that stands.
func (b *Book) Record(ctx context.Context, decision run.Decision) (*run.Decision, error) {
	err := record.Save(ctx, b.table, key(decision.ApprovalID), store.Absent, decision)
	if errors.Is(err, store.ErrConflict) {
		return b.Get(ctx, decision.ApprovalID)
	}
	return &decision, err
}
