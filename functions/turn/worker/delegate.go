package worker

import (
	"context"
	"fmt"
	"time"

	"interlock/internal/domain/core"
	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/internal/state/record"
	"interlock/shared/fault"
)

// delegate makes a sub-agent's run in the commit that records it, so there is exactly
// one. That commit also gives up the lease, which would turn the sub-agent's wake-up away.
func (d *driver) delegate(ctx context.Context, a core.Delegate) error {
	hash, err := d.Journal.Specs.Freeze(ctx, a.Spec)
	if err != nil {
		return fmt.Errorf("freezing a sub-agent's spec: %w", err)
	}
	a.Request.Delegation.Start.Spec = hash
	d.step(core.Fact{Call: a.Call.Number, Delegated: new(a.Request.RunID())})
	return d.commit(ctx, journal.Change{Child: &a.Request, Due: d.Now().Add(recheckEvery)})
}

// join takes in a sub-agent's result, or lets go until that run wakes this one.
func (d *driver) join(ctx context.Context, a core.Join) error {
	child, err := d.Journal.Head(ctx, a.Call.Child)
	if record.Damaged(err) { // Nobody can say what it did.
		child.Result = &run.View{Summary: run.Summary{Reason: run.NeedsHuman}}
	} else if err != nil {
		return fmt.Errorf("reading a sub-agent's run: %w", err)
	}
	switch {
	case child.Result != nil:
		state, err := d.Journal.Load(ctx, child)
		if fault.Transient(err) {
			return fmt.Errorf("reading a sub-agent's result: %w", err)
		}
		d.step(core.Returned{Call: a.Call, View: *child.Result, State: state})
		return nil
	case a.Cancel:
		if _, err := d.Journal.Cancel(ctx, d.head.Caller, child.ID, "", d.Now()); err != nil && !record.Damaged(err) {
			return fmt.Errorf("cancelling a sub-agent's run: %w", err)
		}
		d.Wake(ctx, child.ID)
		return d.letGo(ctx, d.Now().Add(recheckEvery))
	default:
		return d.waitFor(ctx, child, d.recheckBy(a.Until))
	}
}

func (d *driver) waitFor(ctx context.Context, child journal.Head, due time.Time) (err error) {
	unfinished, wasParked := core.Unfinished{Status: child.Status}, d.run.State.Parked
	if child.Status == run.Waiting {
		unfinished.View, err = d.Viewer().View(ctx, child)
	}
	if fault.Transient(err) {
		return fmt.Errorf("reading what a sub-agent waits for: %w", err)
	}
	d.step(unfinished)
	if d.run.State.Parked && !wasParked {
		return d.commit(ctx, journal.Change{Due: due}) // As after any parking, the driver looks once more.
	}
	return d.letGo(ctx, due)
}
