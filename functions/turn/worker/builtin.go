package worker

import (
	"context"

	"interlock/internal/domain/core"
	"interlock/internal/domain/run"
	"interlock/shared/fault"
)

// fetch reaches no run but this one and those of its conversation, whatever ID the model gives.
func (d *driver) fetch(ctx context.Context, fetch core.Fetch) error {
	from := d.state
	if fetch.RunID != d.head.ID {
		from = nil
		head, err := d.cfg.Journal.HeadFor(ctx, d.head.Caller, fetch.RunID)
		if err == nil && head.ConversationID != "" && head.ConversationID == d.head.ConversationID {
			from, err = d.cfg.Journal.Load(ctx, head)
		}
		if fault.Transient(err) {
			return err
		}
	}
	d.record(d.frame().Fetched(fetch, from))
	return nil
}

// repeat reaches only the caller's own runs.
func (d *driver) repeat(ctx context.Context, repeat core.Repeat) error {
	for _, id := range repeat.RunIDs {
		state := &run.State{}
		head, err := d.cfg.Journal.HeadFor(ctx, d.head.Caller, id)
		if err == nil {
			state, err = d.cfg.Journal.Load(ctx, head)
		}
		if fault.Transient(err) {
			return err
		}
		if event, found := repeat.In(state); found {
			d.record(event)
			return nil
		}
	}
	d.record(repeat.NotFound())
	return nil
}

// withdraw commits to another of the caller's runs, and is safe to repeat.
func (d *driver) withdraw(ctx context.Context, withdraw core.Withdraw) error {
	if err := d.hold(ctx); err != nil {
		return err
	}
	var target *run.Call
	approval, err := d.cfg.Journal.Approval(ctx, d.head.Caller.Tenant, withdraw.ApprovalID)
	if err == nil && approval.RunID != d.head.ID {
		target, err = d.cfg.Journal.Withdraw(ctx, d.head.Caller, approval, d.now())
	}
	if fault.Transient(err) {
		return err
	}
	if target != nil {
		d.wake(ctx, approval.RunID)
	}
	d.record(withdraw.Ended(target))
	return nil
}
