// Package capacity counts a store's requests by DynamoDB's rules for on-demand units. It is a model, and no emulator.
package capacity

import (
	"context"
	"fmt"
	"time"

	"interlock/internal/aws/dynamo"
	"interlock/internal/state/store"
)

// DueIndex starts the names of the due index's keys.
const DueIndex = "due#"

// Use is what one request takes of one partition key.
type Use struct {
	Key   string
	Write bool
	Units int
}

// Table has each request's use charged. If that fails, so does the request.
type Table struct {
	store.Store
	Charge func(...Use) error
}

// units counts items with their attributes' names.
func units(unit int, items ...store.Item) int {
	size := 0
	for _, item := range items {
		size += len(item.Partition) + len(item.Sort) + len(item.Rev) + len(item.Value) + 35
	}
	return max(1, (size+unit-1)/unit)
}

// Get is a consistent read.
func (t Table) Get(ctx context.Context, key store.Key) (store.Item, error) {
	item, err := t.Store.Get(ctx, key)
	if err != nil {
		return item, err
	}
	return item, t.Charge(Use{Key: key.Partition, Units: units(4096, item)})
}

// Range is a consistent query.
func (t Table) Range(ctx context.Context, q store.Query) ([]store.Item, error) {
	items, err := t.Store.Range(ctx, q)
	if err != nil {
		return nil, err
	}
	return items, t.Charge(Use{Key: q.Partition, Units: units(4096, items...)})
}

// Commit is charged even if a condition fails. Several writes are a transaction, which costs double.
// Moving a due time is a delete and a put in the index.
func (t Table) Commit(ctx context.Context, writes ...store.Write) error {
	var uses []Use
	for _, w := range writes {
		old, err := t.Store.Get(ctx, w.Key)
		if err != nil {
			return err
		}
		uses = append(uses, Use{Key: w.Partition, Write: true, Units: min(2, len(writes)) * max(units(1024, old), units(1024, w.Item))})
		for _, due := range []time.Time{old.Due, w.Due} {
			if !due.IsZero() && old.Due.UnixMilli() != w.Due.UnixMilli() {
				uses = append(uses, Use{Key: fmt.Sprint(DueIndex, dynamo.DueShard(w.Partition)), Write: true, Units: 1})
			}
		}
	}
	if err := t.Charge(uses...); err != nil {
		return err
	}
	return t.Store.Commit(ctx, writes...)
}
