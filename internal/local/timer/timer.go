// Package timer is the approval workflow without Step Functions: a due time for
// each approval in the embedded store, which the local sweep acts on.
package timer

import (
	"context"
	"errors"
	"time"

	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/internal/state/workflow"
)

const retryAfter = 10 * time.Second

// Timers is a workflow.Workflow. It wakes no run, because each is due at its approvals' expiry anyway.
type Timers struct {
	Table store.Store
	Now   func() time.Time
}

// Start has the approval shown at the next sweep.
func (t Timers) Start(ctx context.Context, ref workflow.Ref) error {
	return t.set(ctx, ref, store.Any, t.Now())
}

// Nudge does the same.
func (t Timers) Nudge(ctx context.Context, ref workflow.Ref) error { return t.Start(ctx, ref) }

func (t Timers) set(ctx context.Context, ref workflow.Ref, ifRev string, due time.Time) error {
	write, err := record.Put(store.Key{Partition: "timer#" + ref.ApprovalID, Sort: "timer"}, ifRev, ref)
	if err != nil {
		return err
	}
	write.Due = due
	return record.Commit(ctx, t.Table, write)
}

// Sweep shows each approval that is due.
func (t Timers) Sweep(ctx context.Context, show func(context.Context, workflow.Ref) (workflow.Progress, error)) error {
	due, err := t.Table.Due(ctx, t.Now())
	for _, item := range due {
		// A conflict is a nudge that came meanwhile, and leaves the timer due.
		if failure := t.fire(ctx, item.Key, show); !errors.Is(failure, store.ErrConflict) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

func (t Timers) fire(ctx context.Context, key store.Key, show func(context.Context, workflow.Ref) (workflow.Progress, error)) error {
	ref, rev, err := record.Get[workflow.Ref](ctx, t.Table, key)
	if err != nil {
		return err
	}
	switch progress, err := show(ctx, ref); {
	case err != nil:
		return errors.Join(err, t.set(ctx, ref, rev, t.Now().Add(retryAfter)))
	case progress.Done:
		return t.Table.Commit(ctx, store.Write{Item: store.Item{Key: key}, IfRev: rev, Delete: true})
	default:
		return t.set(ctx, ref, rev, t.Now().Add(time.Duration(progress.Seconds)*time.Second))
	}
}
