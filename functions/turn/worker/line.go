package worker

import (
	"context"
	"time"

	"interlock/internal/domain/core"
	"interlock/internal/domain/quota"
	"interlock/internal/state/journal"
)

const (
	// DefaultWorkers is how many a local runtime has.
	DefaultWorkers = 256
	// joinGrace is how long a driver has between joining the lines and taking its lease.
	joinGrace = 30 * time.Second
)

func (w *Worker) share() quota.Share { return quota.ShareOf(w.cfg.Workers) }

// isLate reports whether a message has waited longer than one does while any worker is free. A wait that no queue allows says nothing.
func isLate(waited time.Duration) bool { return waited > 2*time.Second && waited < 14*24*time.Hour }

// takeTurn lets go of a run that is not at the front of its lines. A driver that has once been there goes on.
func (d *driver) takeTurn(ctx context.Context) error {
	if d.hasTurn {
		return nil
	}
	if d.head.Places.Tenant.IsZero() { // It joins before it looks, so that runs which race see each other.
		if err := d.commit(ctx, journal.Change{Standing: journal.Working, Due: d.now().Add(joinGrace)}); err != nil {
			return err
		}
	}
	at, err := d.cfg.Journal.Position(ctx, d.head, d.share(), d.now())
	if err != nil {
		return err
	}
	standing := core.Stand(at, d.head.Places, d.share(), d.late)
	if standing == journal.Working {
		d.hasTurn, d.ahead = true, at.User
		return nil
	}
	if err := d.commit(ctx, journal.Change{Standing: standing, Due: d.now().Add(recheckEvery)}); err != nil {
		return err
	}
	return errLetGo
}

// callNext follows a commit that gave up a place or began to wait in one. It may fail, since a run that waits is also due.
func (d *driver) callNext(ctx context.Context) {
	d.hasTurn = false
	if err := d.cfg.Journal.CallNext(ctx, d.head.Caller, d.share(), d.now(), d.cfg.Queue.Wake); err != nil {
		d.cfg.Log.Warn("the next run in line was not woken; the sweep will wake it", "run_id", d.head.ID, "error", err)
	}
}
