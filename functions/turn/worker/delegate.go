package worker

import (
	"context"
	"maps"
	"time"

	"interlock/internal/domain/core"
	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/internal/state/record"
	"interlock/shared/fault"
)

// delegate makes a sub-agent's run in the commit that records it, so there is exactly
// one. That commit also gives up the lease, which would turn the sub-agent's wake-up away.
func (d *driver) delegate(ctx context.Context, a core.Delegate) (err error) {
	if a.Request.Delegation.Start.Spec, err = d.cfg.Journal.Freeze(ctx, a.Spec); err != nil {
		return err
	}
	d.record(run.Event{Call: a.Call.Number, Delegated: new(a.Request.RunID())})
	return d.commit(ctx, journal.Change{Child: &a.Request, Due: d.now().Add(recheckEvery)})
}

// join takes in a sub-agent's result, or lets go until that run wakes this one.
func (d *driver) join(ctx context.Context, a core.Join) error {
	child, err := d.cfg.Journal.Head(ctx, a.Call.Child)
	if record.Damaged(err) { // Nobody can say what it did.
		child.Result = &run.View{Summary: run.Summary{Reason: run.NeedsHuman}}
	} else if err != nil {
		return err
	}
	if child.Result != nil {
		return d.takeIn(ctx, a.Call, child)
	}
	due := d.now().Add(recheckEvery)
	if a.Cancel {
		if _, err := d.cfg.Journal.Cancel(ctx, d.head.Caller, child.ID, d.now()); err != nil && !record.Damaged(err) {
			return err
		}
		d.wake(ctx, child.ID)
		return d.letGo(ctx, due)
	}
	if a.Until.Before(due) {
		due = a.Until
	}
	return d.waitFor(ctx, child, due)
}

// waitFor has a run wait as its sub-agent's does: held through an outage, and parked for anything longer.
func (d *driver) waitFor(ctx context.Context, child journal.Head, due time.Time) (err error) {
	var view run.View
	if child.Status == run.Waiting {
		view, err = d.viewer().View(ctx, child)
	}
	if fault.Transient(err) {
		return err
	}
	if view.Held != nil && view.Held.Retrying {
		return d.waitOut(ctx, core.Hold{Hold: *view.Held, Until: due})
	}
	if d.state.Hold != nil {
		d.record(run.Event{Released: &struct{}{}})
	}
	if child.Status != run.Waiting || d.state.Parked {
		return d.letGo(ctx, due)
	}
	d.awaited = view.WaitingFor
	d.record(run.Event{Parked: &struct{}{}})
	return d.commitTurn(ctx, journal.Change{Due: due})
}

func (d *driver) takeIn(ctx context.Context, call *run.Call, child journal.Head) error {
	state, err := d.cfg.Journal.Load(ctx, child)
	if fault.Transient(err) {
		return err
	}
	maps.Copy(d.placeholders, state.Placeholders)
	d.record(d.frame().Returned(call, *child.Result, state))
	return nil
}
