package worker

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"interlock/internal/base/redact"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/core"
	"interlock/internal/domain/origin"
	"interlock/internal/domain/quota"
	"interlock/internal/domain/run"
	"interlock/internal/domain/view/trace"
	"interlock/internal/state/decision"
	"interlock/internal/state/journal"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/contract"
	"interlock/shared/fault"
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
	spans   trace.Tracer
	memo    core.Memo
	// agent is zero unless it is still deployed.
	agent    agent.Agent
	deployed bool

	// holder names this driver in its lease. leasedUntil is zero until it has tried to take one.
	holder      string
	leasedUntil time.Time
	// fresh and awaited are as in core.Frame.
	fresh   string
	awaited []run.Approval
	// footing is the run's as it was loaded, after that many events. It is zero once the driver has done more than try again.
	footing core.Footing
	loaded  int
	// askedAboutReads is nil until it has been looked up.
	askedAboutReads *bool

	uncommitted pending
	// due is when the run itself next needs a worker. Its notices can make the head due sooner.
	due time.Time
	// busySince is the start of the work that no event has accounted for yet.
	busySince time.Time

	// tracer holds the evidence of the conversation, and of the run's first traced steps.
	tracer *origin.Tracer
	traced int
	// placeholders are the conversation's and the run's.
	placeholders redact.Table

	paused       decision.Paused
	pausesReadAt time.Time
	// spendRoom was read at spendReadAt, which is zero once this driver has added to the counts.
	spendRoom   quota.Room
	spendReadAt time.Time

	// late is as in core.Stand, and ahead as in core.Restraint. hasTurn is set while the run is known to be at the front of its lines.
	late, hasTurn bool
	ahead         int
}

// advance takes a run as far as it can go. One with nothing left to do costs one read and calls nothing.
func (w *Worker) advance(ctx context.Context, life *lifetime, head journal.Head, late bool) error {
	for head.Result == nil || !head.Due.IsZero() {
		if lease := head.Lease; lease != nil && lease.Boot == w.cfg.Boot && w.now().Before(lease.Until) {
			return nil // If its holder dies, the run falls due when the lease ends.
		}
		d := &driver{Worker: w, life: life, head: head, late: late, holder: rand.Text(), busySince: w.now(), tracer: &origin.Tracer{}, placeholders: redact.Table{}}
		err := d.work(ctx)
		if err == nil || errors.Is(err, errLetGo) {
			return d.announce(ctx)
		}
		if !errors.Is(err, store.ErrConflict) && fault.From(err).Code != quota.CodeLimited {
			return d.giveBack(ctx, err)
		}
		// Someone else moved the run, or took its place in a quota. What this driver had not committed is void.
		if head, err = w.cfg.Journal.Head(ctx, head.ID); err != nil {
			return err
		}
	}
	return nil
}

func (d *driver) work(ctx context.Context) (err error) {
	d.agent, err = d.cfg.Agents.Get(d.head.Agent)
	if d.deployed = err == nil; !d.deployed && fault.From(err).Code != agent.CodeUnknown {
		return err
	}
	if d.head.Removable(d.now()) {
		return d.remove(ctx)
	}
	if d.head.Result != nil {
		return d.followUp(ctx)
	}
	err = d.drive(ctx)
	if record.Damaged(err) {
		return d.salvage(ctx, fault.From(err))
	}
	return err
}

func (d *driver) drive(ctx context.Context) error {
	if err := d.load(ctx); err != nil {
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
		action, err := d.restrain(ctx, d.next())
		if err == nil {
			err = d.perform(ctx, action)
		}
		if err != nil {
			return err
		}
	}
	if err := d.commitTurn(ctx, journal.Change{Due: d.frame().FollowUpAt()}); err != nil {
		return err
	}
	d.logEnd(d.state.Ending)
	return nil
}

func (d *driver) frame() core.Frame {
	return core.Frame{
		State: d.state, Spec: d.spec, History: d.history, Gate: d.gatekeeper(), Tools: d.cfg.Tools, Secrets: d.cfg.Secrets, Counted: d.head.Counted, Now: d.now(),
		Fresh: d.fresh, Awaited: d.awaited, Memo: &d.memo,
	}
}

func (d *driver) next() core.Action {
	if !d.deployed && d.state.Stopping == nil {
		return core.Stop(d.state, run.Ending{Reason: run.Failed, Error: fault.New(fault.NotFound, agent.CodeUnknown, "the agent is no longer deployed")})
	}
	return core.Next(d.frame())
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
	case core.Screen:
		return d.screen(ctx, a)
	case core.Fetch:
		return d.fetch(ctx, a)
	case core.Repeat:
		return d.repeat(ctx, a)
	case core.Withdraw:
		return d.withdraw(ctx, a)
	case core.Delegate:
		return d.delegate(ctx, a)
	case core.Join:
		return d.join(ctx, a)
	case core.Sleep:
		return d.sleep(ctx, a.Until)
	case core.Hold:
		return d.waitOut(ctx, a)
	default:
		return fmt.Errorf("no way to perform %T", action)
	}
}

func (d *driver) logEnd(ending *run.Ending) {
	log := d.cfg.Log.With("run_id", d.head.ID, "agent", d.head.Agent, "reason", ending.Reason, "steps", d.state.Usage.Steps)
	if ending.Reason == run.Failed || ending.Reason == run.NeedsHuman {
		log.Error("run ended", "code", ending.Error.Code)
	} else {
		log.Info("run ended")
	}
}

func (w *Worker) viewer() journal.Viewer {
	return journal.Viewer{Journal: w.cfg.Journal, Tools: w.cfg.Tools, Secrets: w.cfg.Secrets}
}
