package worker

import (
	"context"
	"errors"

	"interlock/shared/journal"
	"interlock/shared/news"
	"interlock/shared/run"
	"interlock/shared/store"
	"interlock/shared/workflow"
)

// announce delivers the head's notices, once the driver has let go. One that
// fails stays in the head, and makes the run due again.
func (d *driver) announce(ctx context.Context) error {
	if len(d.head.Notices) == 0 {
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
	}
	return err
}

// news is nil where nobody listens, which spares the commit that would take it out of the head.
func (d *driver) news(events ...run.Event) *news.Item {
	if d.cfg.Publish == nil {
		return nil
	}
	return news.Of(d.state, events)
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
