package journal

import (
	"context"
	"fmt"
	"slices"
	"time"

	"interlock/internal/domain/books"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/fault"
)

const (
	verificationsPartition = "verifications"
	// verificationLife is how long a report is kept, where the store lets items lapse.
	verificationLife = 400 * 24 * time.Hour
)

// Verifying is a verification, and where it has got to. Its revision is the fence.
type Verifying struct {
	books.Verification
	// Lister is the tool whose downstream is being listed. Until there is one, Cursor is in the index of effects.
	Lister string `json:"lister,omitempty"`
	Cursor string `json:"cursor,omitempty"`

	rev string
}

func verificationKey(id string) store.Key {
	return store.Key{Partition: verificationsPartition, Sort: id}
}

func differencesKey(id string, after int) store.Key {
	return store.Key{Partition: "differences#" + id, Sort: fmt.Sprintf("%010d", after)}
}

// Create stores a new verification, which the sweep wakes if nothing else does. It returns store.ErrConflict if its ID is taken.
func (j Books) Create(ctx context.Context, v books.Verification) (Verifying, error) {
	v.Tools = map[string]books.Tally{}
	return j.Save(ctx, Verifying{Verification: v}, nil, v.CreatedAt.Add(wakeGrace))
}

// Save stores a step with the differences that it found, if nobody else has since it was read. Otherwise it returns store.ErrConflict.
func (j Books) Save(ctx context.Context, v Verifying, found []books.Difference, due time.Time) (Verifying, error) {
	tx := &transaction{part: part(j)}
	if len(found) > 0 {
		put(tx, differencesKey(v.ID, v.Differences), store.Any, found)
	}
	v.Differences += len(found)
	fence := encode(tx, verificationKey(v.ID), v.rev, v)
	if tx.err != nil {
		return v, tx.err
	}
	fence.Due, fence.Lapses, v.rev = due, v.CreatedAt.Add(verificationLife), fence.Rev
	for i := range tx.writes {
		tx.writes[i].Lapses = fence.Lapses
	}
	return v, record.Commit(ctx, j.table, fence, tx.writes...)
}

// Get returns one.
func (j Books) Get(ctx context.Context, id string) (v Verifying, err error) {
	var rev string
	if books.IsID(id) {
		v, rev, err = record.Get[Verifying](ctx, j.table, verificationKey(id))
	}
	if err == nil && rev == store.Absent {
		err = fault.New(fault.NotFound, fault.CodeVerificationNotFound, "there is no such verification")
	}
	v.rev = rev
	return v, err
}

// Latest returns the last n to have been ordered, newest first.
func (j Books) Latest(ctx context.Context, n int) ([]books.Verification, error) {
	items, err := j.table.Range(ctx, store.Query{Partition: verificationsPartition, Prefix: "ver_", Reverse: true, Limit: n})
	latest := []books.Verification{}
	for _, item := range items {
		v, err := record.Decode[books.Verification](ctx, j.table, item)
		if err == nil {
			latest = append(latest, v)
		} else if !record.Unreadable(err) { // One bad report must not hide the others.
			return nil, err
		}
	}
	slices.SortStableFunc(latest, func(a, b books.Verification) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return latest, err
}

// Differences returns some of those that a verification has found, in order. A page ends with the step that reaches its limit.
func (j Books) Differences(ctx context.Context, id string, page Page) (found []books.Difference, next string, err error) {
	items, err := j.table.Range(ctx, store.Query{Partition: differencesKey(id, 0).Partition, Prefix: "0", After: page.Cursor, Limit: page.Limit + 1})
	found = []books.Difference{}
	for i, item := range items {
		if len(found) >= page.Limit {
			return found, items[i-1].Sort, nil
		}
		step, err := record.Decode[[]books.Difference](ctx, j.table, item)
		if err != nil {
			return nil, "", err
		}
		found = append(found, step...)
	}
	return found, "", err
}
