package worker

import (
	"context"

	"interlock/internal/domain/run"
	"interlock/internal/state/record"
)

// open starts the run when its turn has come, and loads what it froze.
func (d *driver) open(ctx context.Context) error {
	switch ending := d.state.Stopping != nil || !d.deployed; {
	case d.state.Start == nil && ending:
		return nil
	case d.state.Start == nil:
		return d.start(ctx)
	default:
		err := d.thaw(ctx, *d.state.Start)
		if ending && record.Damaged(err) {
			return nil // It will not ask the model again, and must still settle its writes.
		}
		return err
	}
}

func (d *driver) thaw(ctx context.Context, start run.Start) (err error) {
	if d.spec, err = d.cfg.Journal.SpecOf(ctx, d.state.Request, start); err != nil {
		return err
	}
	return d.loadContext(ctx, start.Turns)
}

func (d *driver) loadContext(ctx context.Context, turns int) (err error) {
	if d.history, err = d.cfg.Journal.History(ctx, d.head, turns, d.spec); err != nil {
		return err
	}
	return d.recall(ctx, turns)
}

func (d *driver) start(ctx context.Context) error {
	if delegation := d.state.Request.Delegation; delegation != nil {
		err := d.thaw(ctx, delegation.Start)
		if err == nil {
			d.record(run.Event{Started: &delegation.Start})
		}
		return err
	}
	start, parked, err := d.cfg.Journal.Place(ctx, d.head)
	if err != nil {
		return err
	}
	if start == nil {
		return d.letGo(ctx, d.now().Add(recheckEvery))
	}
	d.showMessage(ctx, parked)
	if d.state.Request.Order == nil && d.now().Sub(d.state.AcceptedAt) < d.agent.Spec.Bounds.Age { // Here, so that it is queued while it waits.
		if err := d.takeTurn(ctx); err != nil {
			return err
		}
	}
	if d.spec, start.Provenance = d.agent.Spec, d.agent.Provenance; d.state.Request.Order != nil {
		start.Provenance = run.Provenance{ToolsHash: start.Provenance.ToolsHash, PolicyHash: start.Provenance.PolicyHash} // No model has a part in it.
	}
	if start.Spec, err = d.cfg.Journal.Freeze(ctx, d.spec); err == nil {
		err = d.loadContext(ctx, start.Turns)
	}
	if err == nil {
		d.record(run.Event{Started: start})
	}
	return err
}
