package rig

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"

	"interlock/internal/testkit"
	"interlock/shared/model"
	"interlock/shared/store"
)

// Point is a boundary at which a worker or a tool can die.
type Point string

// The points. A worker passes the first five, and a tool the last two.
const (
	BeforeCommit Point = "before a journal commit"
	AfterCommit  Point = "after a journal commit"
	AfterModel   Point = "after the model replied"
	BeforeInvoke Point = "before a tool was invoked"
	AfterInvoke  Point = "after a tool answered"
	BeforeLedger Point = "before a ledger commit"
	AfterLedger  Point = "after a ledger commit"
)

type killerKey struct{}

// mortal gives a process a context whose end is its death: nothing it then tries reaches a port.
func mortal(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, kill := context.WithCancel(ctx)
	return context.WithValue(ctx, killerKey{}, kill), kill
}

// At calls hook at every point that a live process passes. If it returns true, the process dies there.
func (r *Rig) At(hook func(Point) (die bool)) { r.hook.Store(&hook) }

// DieAt kills the process that is the nth, from now, to pass a point.
func (r *Rig) DieAt(point Point, nth int) {
	var mu sync.Mutex
	r.At(func(p Point) bool {
		mu.Lock()
		defer mu.Unlock()
		if p == point {
			nth--
		}
		return p == point && nth == 0
	})
}

func (r *Rig) pass(ctx context.Context, point Point) error {
	kill, isProcess := ctx.Value(killerKey{}).(context.CancelFunc)
	if hook := r.hook.Load(); hook != nil && isProcess && ctx.Err() == nil && (*hook)(point) {
		kill()
	}
	return ctx.Err()
}

// Table counts what is written to a store, and lets its writers die on either side of a commit.
type Table struct {
	store.Store
	rig           *Rig
	before, after Point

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

// Contents returns every key and value that is now stored.
func (t *Table) Contents() string {
	var contents strings.Builder
	for key := range t.Writes() {
		item, err := t.Store.Get(t.rig.t.Context(), key)
		if testkit.Must(t.rig.t, err); item.Rev != store.Absent {
			fmt.Fprintf(&contents, "%s %s %s\n", key.Partition, key.Sort, item.Value)
		}
	}
	return contents.String()
}

// Commit commits, unless the process dies first.
func (t *Table) Commit(ctx context.Context, writes ...store.Write) error {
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

type mortalModel struct {
	model.Model
	rig *Rig
}

func (m mortalModel) Converse(ctx context.Context, request model.Request) (model.Reply, *model.Failure) {
	defer func() { _ = m.rig.pass(ctx, AfterModel) }()
	return m.Model.Converse(ctx, request)
}
