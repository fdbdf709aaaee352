// Package memory is a store that dies with its process: for drafts, and for tests.
package memory

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"interlock/internal/state/store"
)

// Table passes the same conformance suite as the real ones.
type Table struct {
	mu sync.Mutex
	// partitions hold items by their sort keys.
	partitions map[string]map[string]store.Item
	lapses     map[store.Key]time.Time
}

// New returns an empty table.
func New() *Table {
	return &Table{partitions: map[string]map[string]store.Item{}, lapses: map[store.Key]time.Time{}}
}

// Get implements store.Store.
func (t *Table) Get(_ context.Context, key store.Key) (store.Item, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	item := t.partitions[key.Partition][key.Sort]
	item.Key = key
	return item, nil
}

// Range implements store.Store.
func (t *Table) Range(_ context.Context, q store.Query) ([]store.Item, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	items := t.where([]string{q.Partition}, func(item store.Item) bool {
		return strings.HasPrefix(item.Sort, q.Prefix) &&
			(q.After == "" || (item.Sort != q.After && item.Sort < q.After == q.Reverse))
	})
	if q.Reverse {
		slices.Reverse(items)
	}
	return items[:min(len(items), cmp.Or(q.Limit, len(items)))], nil
}

// Due implements store.Store.
func (t *Table) Due(_ context.Context, by time.Time) (items []store.Item, _ error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	due := func(item store.Item) bool { return !item.Due.IsZero() && !item.Due.After(by) }
	for _, item := range t.where(slices.Collect(maps.Keys(t.partitions)), due) {
		items = append(items, store.Item{Key: item.Key, Due: item.Due})
	}
	return items, nil
}

func (t *Table) where(partitions []string, wanted func(store.Item) bool) (items []store.Item) {
	for _, partition := range partitions {
		for _, item := range t.partitions[partition] {
			if wanted(item) {
				items = append(items, item)
			}
		}
	}
	slices.SortFunc(items, func(a, b store.Item) int {
		return cmp.Or(cmp.Compare(a.Partition, b.Partition), cmp.Compare(a.Sort, b.Sort))
	})
	return items
}

// Commit implements store.Store.
func (t *Table) Commit(_ context.Context, writes ...store.Write) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := store.CheckLimits(writes); err != nil {
		return err
	}
	failed := func(w store.Write) bool {
		return w.IfRev != store.Any && w.IfRev != t.partitions[w.Partition][w.Sort].Rev
	}
	switch {
	case slices.ContainsFunc(writes, func(w store.Write) bool {
		return failed(w) && !w.Delete && w.Rev == t.partitions[w.Partition][w.Sort].Rev
	}):
		return nil // As on DynamoDB, only a failed condition shows that this very commit was applied before.
	case slices.ContainsFunc(writes, failed):
		return store.ErrConflict
	}
	for _, w := range writes {
		w.Due = w.Due.Truncate(time.Millisecond)
		if t.partitions[w.Partition] == nil {
			t.partitions[w.Partition] = map[string]store.Item{}
		}
		t.partitions[w.Partition][w.Sort] = w.Item
		t.lapses[w.Key] = w.Lapses
		if w.Delete {
			t.delete(w.Key)
		}
	}
	return nil
}

func (t *Table) delete(key store.Key) {
	delete(t.lapses, key)
	delete(t.partitions[key.Partition], key.Sort)
	if len(t.partitions[key.Partition]) == 0 {
		delete(t.partitions, key.Partition)
	}
}

// Lapse deletes the items that may be by now.
func (t *Table) Lapse(now time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for key, at := range t.lapses {
		if !at.IsZero() && at.Before(now) {
			t.delete(key)
		}
	}
}

// Count returns how many items hold some text.
func (t *Table) Count(text string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.where(slices.Collect(maps.Keys(t.partitions)), func(item store.Item) bool { return bytes.Contains(item.Value, []byte(text)) }))
}
