package worker

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"interlock/internal/base/retry"
	"interlock/internal/domain/attachment"
	"interlock/internal/domain/core"
	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// driver performs a run's actions, and tells its machine what came of them. It decides nothing.
type driver struct {
	*session
	limiter    limiter
	gatekeeper gatekeeper
	// files has those that have been read, since every prompt sends them again.
	files map[attachment.File]model.Block
}

// advance takes a run as far as it can go. One with nothing left to do costs one read and calls nothing.
func (w *Worker) advance(ctx context.Context, life *lifetime, head journal.Head, waited time.Duration) error {
	for head.Result == nil || !head.Due.IsZero() {
		if lease := head.Lease; lease != nil && lease.Boot == w.Boot && w.Now().Before(lease.Until) {
			return w.Journal.AwaitLease(ctx, head, w.Now()) // In case its holder dies.
		}
		s := &session{Worker: w, life: life, head: head, holder: rand.Text()}
		err := s.work(ctx, waited)
		if err == nil || errors.Is(err, errLetGo) {
			return outbox{w, s.head}.deliver(ctx, s.due)
		}
		if !errors.Is(err, store.ErrConflict) && !fault.Is(err, fault.CodeRateLimited) {
			return s.giveBack(ctx, err)
		}
		// Someone else moved the run, or took its place in a quota. What this session had not committed is void.
		head, err = w.Journal.Head(ctx, head.ID)
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *session) work(ctx context.Context, waited time.Duration) error {
	switch {
	case s.head.Removable(s.Now()):
		return s.remove(ctx)
	case s.head.Result != nil:
		return watcher{s}.followUp(ctx)
	}
	d := &driver{session: s, limiter: limiter{session: s, waited: waited}, gatekeeper: gatekeeper{session: s}, files: map[attachment.File]model.Block{}}
	err := d.drive(ctx)
	if record.Damaged(err) {
		return s.salvage(ctx, fault.From(err))
	}
	return err
}

// drive ends with errLetGo, unless something fails.
func (d *driver) drive(ctx context.Context) error {
	err := d.open(ctx)
	for err == nil {
		var action core.Action
		action, err = d.limiter.restrain(ctx, d.run.Next(d.Now()))
		if err == nil {
			d.step(core.Chosen{Action: action})
			err = d.perform(ctx, action)
		}
	}
	return err
}

func (d *driver) perform(ctx context.Context, action core.Action) error {
	switch a := action.(type) {
	case core.Ask:
		return d.ask(ctx, a)
	case core.Screen:
		return d.screen(ctx, a)
	case core.Gate:
		return d.gatekeeper.gate(ctx, a.Calls)
	case core.Execute:
		return d.dispatch(ctx, contract.Execute, a.Calls, a.Fresh)
	case core.Reconcile:
		return d.dispatch(ctx, contract.Reconcile, []*run.Call{a.Call}, false)
	case core.Await:
		return d.await(ctx, a)
	case core.Fetch:
		return d.fetch(ctx, a)
	case core.Repeat:
		return d.repeat(ctx, a)
	case core.Withdraw:
		return d.withdraw(ctx, a)
	case core.Recall:
		return d.recall(ctx, a)
	case core.Delegate:
		return d.delegate(ctx, a)
	case core.Join:
		return d.join(ctx, a)
	case core.Sleep:
		return d.sleep(ctx, a.Until)
	case core.Hold:
		return d.letGo(ctx, a.Until) // It keeps its place in its conversation.
	case core.End:
		return d.finish(ctx)
	default:
		return fmt.Errorf("no way to perform %T", action)
	}
}

func (d *driver) sleep(ctx context.Context, until time.Time) error {
	if nap := until.Sub(d.Now()); nap > core.MaxNap || !d.life.fits(nap) {
		return d.letGo(ctx, until)
	}
	if err := d.hold(ctx); err != nil {
		return err
	}
	err := retry.Until(ctx, d.After(until.Sub(d.Now())))
	d.step(core.Slept{})
	return err
}

// await takes in any decisions, or else parks the run.
func (d *driver) await(ctx context.Context, a core.Await) error {
	decided := false
	for _, call := range d.run.State.Open() {
		if call.Approval() == nil {
			continue
		}
		at := d.Now()
		decision, err := d.Decisions.Get(ctx, call.Approval().ID)
		if err != nil {
			return fmt.Errorf("looking for a decision: %w", err)
		}
		decided = d.step(core.Polled{Call: call, Decision: decision, At: at}) || decided
	}
	switch {
	case decided:
		return nil
	case d.run.State.Parked:
		if err := (watcher{d.session}).watch(ctx, a.Watch, !d.Now().Before(d.head.Due)); err != nil {
			return err
		}
		return d.letGo(ctx, d.recheckBy(a.Until))
	}
	d.step(core.Fact{Parked: &struct{}{}})
	// The lease turned away the wake-up of any decision made before this commit, so the driver goes round and looks once more.
	return d.commit(ctx, journal.Change{Due: d.recheckBy(a.Until)})
}

// recheckBy is when a run that waits to be woken looks for itself. The gap doubles as it waits, unless it has effects to watch.
func (d *driver) recheckBy(latest time.Time) time.Time {
	now, gap := d.Now(), recheckEvery
	if d.head.Status == run.Waiting {
		gap += max(0, now.Sub(d.head.StoppedAt))
	}
	if watch := d.run.FollowUpAt(now); !watch.IsZero() {
		gap = min(gap, max(recheckEvery, watch.Sub(now)))
	}
	return now.Add(min(gap, latest.Sub(now)))
}
