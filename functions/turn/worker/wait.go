package worker

import (
	"context"
	"time"

	"interlock/internal/domain/core"
	"interlock/internal/domain/gate"
	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
)

// recheckEvery bounds the delay when the wake-up of a waiting or queued run is lost.
const recheckEvery = 5 * time.Minute

// letGo commits and leaves the run until it is woken or falls due.
func (d *driver) letGo(ctx context.Context, due time.Time) error {
	d.due = due
	if d.head.Lease != nil || d.head.Places != (journal.Places{}) || len(d.uncommitted.events) > 0 || !d.head.Due.After(d.now()) || d.head.Due.After(due) {
		change := journal.Change{Due: due}
		if d.footing != (core.Footing{}) && d.footing == core.FootingOf(d.state) {
			change.IdleAfter = d.loaded
		}
		if err := d.commit(ctx, change); err != nil {
			return err
		}
	}
	return errLetGo
}

// handOver passes the run to a fresh invocation.
func (d *driver) handOver(ctx context.Context) error {
	if err := d.commit(ctx, journal.Change{Standing: journal.Working, Due: d.now()}); err != nil {
		return err
	}
	d.wake(ctx, d.head.ID)
	return errLetGo
}

func (d *driver) sleep(ctx context.Context, until time.Time) error {
	nap := until.Sub(d.now())
	if nap > core.MaxNap || !d.life.fits(nap) {
		return d.letGo(ctx, until)
	}
	if err := d.hold(ctx); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-d.cfg.After(until.Sub(d.now())):
		d.busySince = d.now() // Backing off is not active time.
		return nil
	}
}

// await records any decisions, or else parks the run.
func (d *driver) await(ctx context.Context, until time.Time) error {
	if decided, err := d.collectDecisions(ctx); decided || err != nil {
		return err
	}
	if recheck := d.now().Add(recheckEvery); recheck.Before(until) {
		until = recheck
	}
	if d.state.Parked {
		return d.watchWhileParked(ctx, until)
	}
	d.record(run.Event{Parked: &struct{}{}})
	// The lease turned away the wake-up of any decision made before this commit,
	// so the driver goes round and looks once more.
	return d.commitTurn(ctx, journal.Change{Due: until})
}

func (d *driver) collectDecisions(ctx context.Context) (found bool, err error) {
	for _, call := range d.state.Open() {
		approval := call.Approval()
		if approval == nil {
			continue
		}
		now := d.now() // Before the read, so that a decision made in time is never missed.
		decision, err := d.cfg.Decisions.Get(ctx, approval.ID)
		if err != nil {
			return false, err
		}
		if decision == nil && approval.Expired(now.Add(-run.ExpiryGrace)) {
			decision = &run.Decision{ApprovalID: approval.ID, Choice: run.Expire, Digest: approval.Digest, At: now}
		}
		if decision == nil {
			continue
		}
		found = true
		d.record(run.Event{Call: call.Number, Decided: decision})
		if decision.Choice != run.Approve && decision.Choice != run.Edit { // Those two go through the gate again.
			d.record(core.Resolve(call, gate.Declined(*decision)))
		}
	}
	return found, nil
}
