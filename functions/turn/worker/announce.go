package worker

import (
	"context"
	"errors"

	"interlock/internal/domain/run"
	"interlock/internal/domain/view/news"
	"interlock/internal/state/journal"
	"interlock/internal/state/store"
	"interlock/internal/state/workflow"
)

// announce delivers the head's notices, once the driver has let go. One that
// fails stays in the head, and makes the run due again.
func (d *driver) announce(ctx context.Context) error {
	overdue := d.head.Result != nil && !d.head.Due.IsZero() && d.head.Due.Before(d.now()) && !d.head.Removable(d.now())
	if len(d.head.Notices) == 0 && !overdue { // An ended run is left overdue by a worker that gave it back.
		return nil
	}
	var delivered []journal.Notice
	var workflowErr error
	for _, notice := range d.head.Notices {
		var err error
		if notice.News != nil {
			err = d.publish(ctx, *notice.News)
		} else if err = workflowErr; err == nil { // One failure is enough to wait for.
			err = d.tellWorkflow(ctx, notice)
			workflowErr = err
		}
		if err == nil {
			delivered = append(delivered, notice)
		}
	}
	err := d.cfg.Journal.Delivered(ctx, d.head, delivered, d.due, d.now())
	if errors.Is(err, store.ErrConflict) {
		return nil // Whoever has moved the run has the notices too.
	}
	return err
}

func (d *driver) tellWorkflow(ctx context.Context, notice journal.Notice) error {
	tell := d.cfg.Workflow.Start
	if notice.Closed {
		tell = d.cfg.Workflow.Nudge
	}
	err := tell(ctx, workflow.Ref{Tenant: d.head.Caller.Tenant, RunID: d.head.ID, ApprovalID: notice.ApprovalID})
	if err != nil {
		d.cfg.Log.Warn("workflow not told; the run will try again", "run_id", d.head.ID, "approval_id", notice.ApprovalID, "error", err)
		d.cfg.Metrics.Count(d.now(), d.head.ID, "CardFailures")
		return err
	}
	approval, err := d.cfg.Journal.Approval(ctx, d.head.Caller.Tenant, notice.ApprovalID)
	var related []run.Approval
	if err == nil {
		related, err = d.cfg.Journal.SameResource(ctx, d.head.Caller.Tenant, approval)
	}
	d.refreshCards(ctx, related, err)
	return nil
}

// showMessage has the cards of a conversation's parked runs show this run's request.
func (d *driver) showMessage(ctx context.Context, parked []string) {
	for _, id := range parked {
		var view run.View
		head, err := d.cfg.Journal.Head(ctx, id)
		if err == nil {
			view, err = d.viewer().View(ctx, head)
		}
		d.refreshCards(ctx, view.WaitingFor, err)
	}
}

// refreshCards may fail, as may the look-up before it: a yes on a card that lacks a message is refused, and refreshes it.
func (d *driver) refreshCards(ctx context.Context, approvals []run.Approval, err error) {
	for i := 0; i < len(approvals) && err == nil; i++ {
		err = d.cfg.Workflow.Nudge(ctx, workflow.Ref{Tenant: d.head.Caller.Tenant, RunID: approvals[i].RunID, ApprovalID: approvals[i].ID})
	}
	if err != nil {
		d.cfg.Log.Warn("another approval's card was not refreshed", "run_id", d.head.ID, "error", err)
	}
}

func (d *driver) publish(ctx context.Context, item news.Item) error {
	if d.cfg.Publish == nil {
		return nil
	}
	err := d.cfg.Publish(ctx, item)
	if err != nil {
		d.cfg.Log.Warn("not announced; the run will try again", "run_id", d.head.ID, "error", err)
		d.cfg.Metrics.Count(d.now(), d.head.ID, "AnnouncementFailures")
	}
	return err
}
