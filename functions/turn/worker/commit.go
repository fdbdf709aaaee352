package worker

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/ceiling"
	"interlock/internal/domain/core"
	"interlock/internal/domain/quota"
	"interlock/internal/domain/run"
	"interlock/internal/domain/view/news"
	"interlock/internal/state/journal"
)

// pending is events that are not yet durable, and what must be committed with them.
type pending struct {
	events   []run.Event
	use      quota.Use
	released []ceiling.Charge
}

// with returns what is pending once an event, not yet applied to the frame's state, is added.
func (p pending) with(frame core.Frame, event run.Event) pending {
	p.events, p.released = append(p.events, event), append(p.released, frame.Releases(event)...)
	if measure, n := frame.Uses(event); n > 0 {
		use := quota.Use{}
		maps.Copy(use, p.use)
		use[measure] += n
		p.use = use
	}
	return p
}

func (p pending) metered(quotas quota.Set) journal.Metered {
	return journal.Metered{Quotas: quotas, Use: p.use}
}

func (d *driver) stamp(event run.Event) run.Event {
	event.At = d.now()
	event.Took = max(0, event.At.Sub(d.busySince))
	if event.Call > 0 {
		if call := d.state.CallOf(event); event.Ruled != nil || call.Version == 0 {
			event.Version = d.cfg.Tools[call.Name].Version
		}
	}
	return d.frame().Show(event)
}

func (d *driver) apply(event run.Event) {
	if err := d.state.Apply(event); err != nil {
		panic(err) // A bug in the core.
	}
	d.busySince = event.At
	if !core.OnlyTries(event) {
		d.footing = core.Footing{}
	}
	maps.Copy(d.placeholders, event.Shown.Placeholders)
}

// record applies an event and keeps it for the next commit.
func (d *driver) record(event run.Event) {
	event = d.stamp(event)
	d.uncommitted = d.uncommitted.with(d.frame(), event)
	d.apply(event)
}

// hold makes every recorded event durable and takes the lease. It comes before
// anything that costs money or acts on the world.
func (d *driver) hold(ctx context.Context) error {
	if d.head.Lease != nil && len(d.uncommitted.events) == 0 {
		return nil
	}
	return d.commit(ctx, d.leased())
}

// holdWith is hold for a grant, which is applied only if its charges could be reserved.
func (d *driver) holdWith(ctx context.Context, grant run.Event) error {
	grant = d.stamp(grant)
	change, without := d.leased(), d.uncommitted
	change.Reservation = journal.Reservation{Take: grant.Ruled.Charges, Approved: grant.Ruled.ApprovedBy != ""}
	d.uncommitted = without.with(d.frame(), grant)
	if err := d.commit(ctx, change); err != nil {
		d.uncommitted = without
		return err
	}
	d.apply(grant)
	d.fresh = grant.Ruled.ID
	return nil
}

func (d *driver) leased() journal.Change {
	d.leasedUntil = d.now().Add(d.life.left())
	return journal.Change{Lease: &journal.Lease{Until: d.leasedUntil, Holder: d.holder, Boot: d.cfg.Boot}, Standing: journal.Working, Due: d.leasedUntil}
}

// commitTurn is commit for a run that parks or ends, and so shows later runs what it has done.
func (d *driver) commitTurn(ctx context.Context, change journal.Change) error {
	if change.Turn = d.frame().Turn(); change.Turn != nil {
		vouched := d.vouched(d.state.Steps)
		slices.Sort(vouched)
		change.Turn.Evidence.Said, change.Turn.Evidence.Vouched = d.state.Request.Input, slices.Compact(vouched)
	}
	return d.commit(ctx, change)
}

func (d *driver) commit(ctx context.Context, change journal.Change) error {
	change.State, change.Events, change.Now, change.Retention = d.state, d.uncommitted.events, d.now(), d.gatekeeper().Retention()
	change.Reservation.Release, change.Standing = d.uncommitted.released, cmp.Or(change.Standing, journal.Out)
	var carried pending
	if change.Lease != nil && d.cfg.Quotas.Negligible(d.uncommitted.use) {
		carried.use = d.uncommitted.use // Most runs then write their counts once, as they let go.
	} else {
		change.Metered, d.spendReadAt = d.uncommitted.metered(d.cfg.Quotas), time.Time{}
	}
	if err := d.report(ctx, &change); err != nil {
		return err
	}
	head, successor, err := d.cfg.Journal.Commit(ctx, d.head, change)
	if err != nil {
		return err
	}
	stepsAside := change.Standing != journal.Working && d.head.Places != journal.Places{}
	d.head, d.uncommitted, d.due = head, carried, change.Due
	d.observe(change.Events...)
	d.wake(ctx, successor)
	if stepsAside {
		d.callNext(ctx)
	}
	return nil
}

// report adds to a commit that stops or follows up a run its actions, and their announcement.
func (d *driver) report(ctx context.Context, change *journal.Change) error {
	if d.state.Ending == nil && !slices.ContainsFunc(change.Events, func(e run.Event) bool { return e.Parked != nil || e.Held != nil || e.Settled != nil }) {
		return nil
	}
	now, err := d.viewer().Actions(ctx, d.state)
	if err != nil {
		return err
	}
	var was []actions.Entry
	if result := d.head.Result; result != nil && result.Actions != nil {
		was, now = result.Actions, result.Actions
		for _, event := range change.Events {
			if event.Settled != nil || event.Referred != nil {
				now = actions.Revise(now, d.state.ActionsOf(d.state.CallOf(event), d.cfg.Tools)...)
			}
		}
	}
	change.Actions = now
	if d.cfg.Publish != nil { // Where nobody listens, this spares the commit that would take the news out of the head.
		change.News = news.Of(d.state, change.Events, was, now)
	}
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
