package worker

import (
	"context"
	"fmt"

	"interlock/internal/domain/core"
	"interlock/internal/state/record"
)

// open loads a run, takes it over from a worker that died, and starts it if its turn has come.
func (d *driver) open(ctx context.Context) error {
	if err := d.load(ctx); err != nil {
		return err
	}
	if d.head.Lease != nil {
		// It is counted before anything else, in case it is the next action that kills workers.
		// From here on, a lease in the head is this session's own.
		d.step(core.Fact{Recovered: &struct{}{}})
		if err := d.hold(ctx); err != nil {
			return err
		}
	}
	switch start := d.run.State.Start; {
	case start == nil && d.run.WindingDown():
		return nil
	case start == nil:
		return d.start(ctx)
	default:
		err := d.restore(ctx, *start)
		if d.run.WindingDown() && record.Damaged(err) {
			return nil // It will not ask the model again, and must still settle its writes.
		}
		return err
	}
}

func (d *driver) start(ctx context.Context) error {
	if delegation := d.run.State.Request.Delegation; delegation != nil {
		err := d.restore(ctx, delegation.Start)
		if err == nil {
			d.step(core.Started(delegation.Start))
		}
		return err
	}
	start, parked, err := d.Journal.Conversations.Place(ctx, d.head)
	if err != nil {
		return fmt.Errorf("finding the run's turn: %w", err)
	}
	if start == nil {
		return d.letGo(ctx, d.Now().Add(recheckEvery))
	}
	outbox{d.Worker, d.head}.showMessage(ctx, parked)
	if d.run.TakesTurn() { // Here, so that it is queued while it waits.
		if err := d.limiter.takeTurn(ctx); err != nil {
			return err
		}
	}
	spec := d.run.Agent.Spec
	if d.head.Direct {
		spec = d.run.Agent.DirectSpec()
	}
	start.Spec, err = d.Journal.Specs.Freeze(ctx, spec)
	if err != nil {
		return fmt.Errorf("freezing the run's spec: %w", err)
	}
	if err := d.restoreWith(ctx, spec, start.Turns); err != nil {
		return err
	}
	d.step(core.Started(*start))
	return nil
}
