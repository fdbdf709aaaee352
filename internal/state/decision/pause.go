package decision

import (
	"context"
	"time"

	"interlock/internal/base/digest"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
)

const pausePartition = "pauses"

// PauseRecheck is the longest that a paused run goes without falling due.
const PauseRecheck = time.Minute

// Scope is the kind of thing that is paused.
type Scope string

// The scopes.
const (
	Tool   Scope = "tool"
	Agent  Scope = "agent"
	Tenant Scope = "tenant"
)

// Target is one thing that can be paused.
type Target struct {
	Scope Scope  `json:"scope"`
	Name  string `json:"name"`
}

// Pause stops a target's work. There is no record that would allow any, so the table can only narrow authority.
type Pause struct {
	Target
	Reason string    `json:"reason,omitempty"`
	By     string    `json:"by"`
	At     time.Time `json:"at"`
}

func (t Target) key() store.Key {
	return store.Key{Partition: pausePartition, Sort: string(t.Scope) + "#" + digest.Of(t.Name)}
}

// Pause records a pause.
func (b *Book) Pause(ctx context.Context, pause Pause) error {
	return record.Save(ctx, b.table, pause.key(), store.Any, pause)
}

// Resume lifts a pause, if there is one.
func (b *Book) Resume(ctx context.Context, target Target) error {
	return b.table.Commit(ctx, store.Write{Item: store.Item{Key: target.key()}, IfRev: store.Any, Delete: true})
}

// Pauses lists what is paused.
func (b *Book) Pauses(ctx context.Context) ([]Pause, error) {
	items, err := b.table.Range(ctx, store.Query{Partition: pausePartition})
	pauses := make([]Pause, len(items))
	for i := 0; i < len(items) && err == nil; i++ {
		pauses[i], err = record.Decode[Pause](ctx, b.table, items[i])
	}
	return pauses, err
}

// Paused is the set of paused targets.
type Paused struct{ keys map[store.Key]bool }

// Has reports whether a target is paused.
func (p Paused) Has(target Target) bool { return len(p.keys) > 0 && p.keys[target.key()] }

// Paused goes by keys alone, so a pause holds even if its record cannot be read.
func (b *Book) Paused(ctx context.Context) (Paused, error) {
	items, err := b.table.Range(ctx, store.Query{Partition: pausePartition})
	paused := Paused{keys: map[store.Key]bool{}}
	for _, item := range items {
		paused.keys[item.Key] = true
	}
	return paused, err
}
