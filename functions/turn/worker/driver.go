package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"interlock/functions/turn/internal/core"
	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/journal"
	"interlock/shared/record"
	"interlock/shared/run"
	"interlock/shared/store"
)

// errLetGo unwinds a driver that has left its run, with a due time, to a later worker.
var errLetGo = errors.New("the run was let go")

// driver performs one run's actions and records what came of them. Events are
// applied at once but committed only when something depends on them, which
// makes a step two commits: before the model is asked, and before its calls are executed.
type driver struct {
	*Worker
	life    *lifetime
	head    journal.Head
	state   *run.State
	spec    run.Spec
	history journal.History

	uncommitted []run.Event
	// busySince is the start of the work that no event has accounted for yet.
	busySince time.Time
}

// advance takes a run as far as it can go. A finished run costs one read and calls nothing.
func (w *Worker) advance(ctx context.Context, life *lifetime, head journal.Head) error {
	for head.Result == nil {
		if lease := head.Lease; lease != nil && lease.Boot == w.cfg.Boot && w.now().Before(lease.Until) {
			return nil // If its holder dies, the run falls due when the lease ends.
		}
		d := &driver{Worker: w, life: life, head: head, busySince: w.now()}
		err := d.drive(ctx)
		if record.Unreadable(err) {
			err = d.abandon(ctx, fault.From(err))
		}
		if errors.Is(err, errLetGo) {
			return nil
		}
		if !errors.Is(err, store.ErrConflict) {
			return err
		}
		// Someone else moved the run. What this driver had not committed is void.
		if head, err = w.cfg.Journal.Head(ctx, head.ID); err != nil {
			return err
		}
	}
	return nil
}

func (d *driver) drive(ctx context.Context) (err error) {
	if d.state, err = d.cfg.Journal.Load(ctx, d.head); err != nil {
		return err
	}
	if d.head.Lease != nil {
		// Counted before anything else, in case it is the next action that kills workers.
		// From here on, a lease in the head is this driver's own.
		d.record(run.Event{Recovered: &struct{}{}})
		if err := d.hold(ctx); err != nil {
			return err
		}
	}
	if err := d.open(ctx); err != nil {
		return err
	}
	for d.state.Ending == nil {
		if err := d.perform(ctx, d.next()); err != nil {
			return err
		}
	}
	if err := d.commit(ctx, journal.Change{Turn: core.Turn(d.state)}); err != nil {
		return err
	}
	d.logEnd(d.state.Ending)
	return nil
}

func (d *driver) next() core.Action {
	frame := core.Frame{State: d.state, Spec: d.spec, History: d.history, Now: d.now()}
	if agent, deployed := d.cfg.Agents[d.head.Agent]; deployed {
		frame.Policy = agent.Policy.Hash()
	} else if d.state.Stopping == nil {
		return core.Stop(d.state, run.Ending{Reason: run.Failed, Error: fault.New(fault.NotFound, "unknown_agent", "the agent is no longer deployed")})
	}
	return core.Next(frame)
}

func (d *driver) perform(ctx context.Context, action core.Action) error {
	switch a := action.(type) {
	case core.Record:
		d.record(a.Event)
		return nil
	case core.Ask:
		return d.ask(ctx, a)
	case core.Gate:
		return d.gate(ctx, a.Calls)
	case core.Execute:
		return d.redeem(ctx, contract.Execute, a.Calls...)
	case core.Reconcile:
		return d.redeem(ctx, contract.Reconcile, a.Call)
	case core.Await:
		return d.await(ctx, a.Until)
	case core.Sleep:
		return d.sleep(ctx, a.Until)
	default:
		return fmt.Errorf("no way to perform %T", action)
	}
}

// record applies an event and keeps it for the next commit.
func (d *driver) record(event run.Event) {
	event.At = d.now()
	event.Took, d.busySince = max(0, event.At.Sub(d.busySince)), event.At
	if err := d.state.Apply(event); err != nil {
		panic(err) // A bug in the core. Nothing of it has been committed.
	}
	d.uncommitted = append(d.uncommitted, event)
}

// hold makes every recorded event durable and takes the lease. It comes before
// anything that costs money or acts on the world.
func (d *driver) hold(ctx context.Context) error {
	if d.head.Lease != nil && len(d.uncommitted) == 0 {
		return nil
	}
	until := d.now().Add(d.life.left())
	return d.commit(ctx, journal.Change{Lease: &journal.Lease{Until: until, Boot: d.cfg.Boot}, Due: until})
}

func (d *driver) commit(ctx context.Context, change journal.Change) error {
	change.State, change.Events = d.state, d.uncommitted
	head, successor, err := d.cfg.Journal.Commit(ctx, d.head, change)
	if err != nil {
		return err
	}
	d.head, d.uncommitted = head, nil
	d.wake(ctx, successor)
	return nil
}

// wake may fail, because the run's due time is already stored.
func (d *driver) wake(ctx context.Context, id string) {
	if id == "" {
		return
	}
	if err := d.cfg.Queue.Wake(ctx, id); err != nil {
		d.cfg.Log.Warn("wake-up not sent; the sweep will send another", "run_id", id, "error", err)
	}
}

func (d *driver) abandon(ctx context.Context, cause *fault.Error) error {
	successor, err := d.cfg.Journal.Abandon(ctx, d.head, *d.state, cause)
	if err == nil {
		d.logEnd(&run.Ending{Reason: run.Failed, Error: cause})
		d.wake(ctx, successor)
	}
	return err
}

func (d *driver) logEnd(ending *run.Ending) {
	log := d.cfg.Log.With("run_id", d.head.ID, "agent", d.head.Agent, "reason", ending.Reason, "steps", d.state.Usage.Steps)
	if ending.Reason == run.Failed || ending.Reason == run.NeedsHuman {
		log.Error("run ended", "code", ending.Error.Code)
	} else {
		log.Info("run ended")
	}
}
