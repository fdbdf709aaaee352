package worker

import (
	"cmp"
	"context"
	"slices"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/internal/state/record"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// followUp looks after the writes of a run that has ended. It takes a person's word on an
// uncertain one to its tool, and now and then asks the tools again about whatever can still change.
func (d *driver) followUp(ctx context.Context) error {
	asking := len(d.head.Approvals) > 0
	due := (!d.head.FollowAt.IsZero() && !d.now().Before(d.head.FollowAt)) || (asking && !d.now().Before(d.head.Due))
	if !asking && !due {
		return nil
	}
	switch err := d.load(ctx); {
	case record.Damaged(err) && asking:
		return d.salvage(ctx, fault.From(err))
	case record.Damaged(err):
		d.cfg.Log.Error("an effect can no longer be watched, because its run is damaged", "run_id", d.head.ID)
		return d.cfg.Journal.FollowUpAt(ctx, d.head.ID, time.Time{}, d.now())
	case err != nil:
		return err
	}
	for _, call := range d.frame().Followed() {
		if err := d.follow(ctx, call, due); err != nil {
			return err
		}
	}
	change := journal.Change{Due: d.frame().FollowUpAt()}
	switch {
	case len(d.uncommitted.events) > 0:
		err := d.commitTurn(ctx, change)
		if err == nil {
			d.tellParent(ctx)
		}
		return err
	case due:
		return d.commit(ctx, change)
	default:
		d.due = cmp.Or(d.head.FollowAt, change.Due)
		return nil
	}
}

// watchWhileParked keeps a run's pending effects from waiting on a person's decision about another call, and lets go.
func (d *driver) watchWhileParked(ctx context.Context, until time.Time) error {
	due := !d.now().Before(d.head.Due)
	for _, call := range d.frame().Followed() {
		if call.Applied() && call.Final().Pending {
			if err := d.follow(ctx, call, due); err != nil {
				return err
			}
		}
	}
	if slices.ContainsFunc(d.uncommitted.events, func(e run.Event) bool { return e.Settled != nil }) {
		return d.commitTurn(ctx, journal.Change{Due: until})
	}
	return d.letGo(ctx, until)
}

// reopen loads what an ended run froze, which a new event needs to be redacted and to reach the conversation.
func (d *driver) reopen(ctx context.Context) error {
	if d.state.Start == nil || d.spec.Model != "" {
		return nil
	}
	if err := d.thaw(ctx, *d.state.Start); !record.Damaged(err) { // It will not ask the model again.
		return err
	}
	return nil
}

func (d *driver) follow(ctx context.Context, call *run.Call, due bool) (err error) {
	request, decision := d.request(contract.Reconcile, call), (*run.Decision)(nil)
	request.Arguments, request.Approval = nil, ""
	if call.Referred() {
		request.Approval = call.Referral.ID
		decision, err = d.cfg.Decisions.Get(ctx, call.Referral.ID)
	}
	if err != nil || (decision == nil && !due) {
		return err
	}
	if call.Return != nil {
		return d.followChild(ctx, call)
	}
	callCtx, cancel := context.WithTimeout(ctx, d.timeFor([]*run.Call{call}))
	defer cancel()
	event, news := d.frame().Settled(call, d.invoke(callCtx, request).Response, decision)
	if !news {
		return nil
	}
	if err := d.reopen(ctx); err != nil {
		return err
	}
	d.record(event)
	return nil
}

func (d *driver) followChild(ctx context.Context, call *run.Call) error {
	if err := d.reopen(ctx); err != nil {
		return err
	}
	var state *run.State
	child, err := d.cfg.Journal.Head(ctx, call.Child)
	if err == nil {
		state, err = d.cfg.Journal.Load(ctx, child)
	}
	if fault.Transient(err) {
		return err
	}
	if err == nil && child.Result != nil {
		if event, news := d.frame().Revised(call, *child.Result, state); news {
			d.record(event)
		}
	}
	return nil
}

// tellParent may fail, since the parent follows up its sub-agents by itself too.
func (d *driver) tellParent(ctx context.Context) {
	if d.head.ParentID == "" {
		return
	}
	if err := d.cfg.Journal.FollowUpAt(ctx, d.head.ParentID, d.now(), d.now()); err != nil {
		d.cfg.Log.Warn("the parent was not told; it will look for itself", "run_id", d.head.ID, "error", err)
	}
	d.wake(ctx, d.head.ParentID)
}
