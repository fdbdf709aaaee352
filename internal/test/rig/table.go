package rig

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"interlock/internal/state/store"
	"interlock/internal/test/testkit"
)

// Table counts what is written to a store, and lets its writers die on either side of a commit.
type Table struct {
	store.Store
	rig           *Rig
	before, after Point
	overtaker     atomic.Pointer[func()]

	mu      sync.Mutex
	commits int
	written int
	reads   int
	sizes   map[store.Key]int
	writes  map[store.Key]int
}

func (r *Rig) table(s store.Store, before, after Point) *Table {
	return &Table{Store: s, rig: r, before: before, after: after, sizes: map[store.Key]int{}, writes: map[store.Key]int{}}
}

// Writes returns how often each item was written.
func (t *Table) Writes() map[store.Key]int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.writes)
}

// Get counts a read.
func (t *Table) Get(ctx context.Context, key store.Key) (store.Item, error) {
	t.read(1)
	return t.Store.Get(ctx, key)
}

// Range counts a read, and one for each item.
func (t *Table) Range(ctx context.Context, query store.Query) ([]store.Item, error) {
	items, err := t.Store.Range(ctx, query)
	t.read(1 + len(items))
	return items, err
}

// Reads returns how many have been counted.
func (t *Table) Reads() int { return t.read(0) }

func (t *Table) read(n int) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.reads += n
	return t.reads
}

// Dump returns, in order of their keys, the writes that would put what is now stored into an empty table.
func (t *Table) Dump() (writes []store.Write) {
	for key := range t.Writes() {
		item, err := t.Store.Get(t.rig.t.Context(), key)
		testkit.Must(t.rig.t, err)
		if item.Rev != store.Absent {
			writes = append(writes, store.Write{Item: item})
		}
	}
	slices.SortFunc(writes, func(a, b store.Write) int {
		return cmp.Or(cmp.Compare(a.Partition, b.Partition), cmp.Compare(a.Sort, b.Sort))
	})
	return writes
}

// Contents returns every key and value that is now stored.
func (t *Table) Contents() string {
	var contents strings.Builder
	for _, w := range t.Dump() {
		fmt.Fprintf(&contents, "%s %s %s\n", w.Partition, w.Sort, w.Value)
	}
	return contents.String()
}

// BeforeNextCommit has something happen once, between any writer's reads and its commit.
func (t *Table) BeforeNextCommit(meanwhile func()) { t.overtaker.Store(&meanwhile) }

// Commit commits, unless the process dies first.
func (t *Table) Commit(ctx context.Context, writes ...store.Write) error {
	if meanwhile := t.overtaker.Swap(nil); meanwhile != nil {
		(*meanwhile)()
	}
	if err := t.rig.pass(ctx, t.before); err != nil {
		return err
	}
	if err := t.Store.Commit(ctx, writes...); err != nil {
		return err
	}
	t.mu.Lock()
	t.commits++
	for _, w := range writes {
		t.sizes[w.Key] = len(w.Partition) + len(w.Sort) + len(w.Rev) + len(w.Value)
		t.written += t.sizes[w.Key]
		t.writes[w.Key]++
		if w.Delete {
			delete(t.sizes, w.Key)
		}
	}
	t.mu.Unlock()
	return t.rig.pass(ctx, t.after)
}

// Totals returns the commits made, the bytes written, and the bytes of keys and values now stored.
func (t *Table) Totals() (commits, written, stored int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, size := range t.sizes {
		stored += size
	}
	return t.commits, t.written, stored
}
