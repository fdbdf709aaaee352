package worker

import (
	"context"
	"errors"

	"interlock/shared/journal"
	"interlock/shared/store"
	"interlock/shared/workflow"
)

// announce tells the workflow of the approvals that have opened or closed, once the
// driver has let go. A notice that fails stays in the head, and makes the run due again.
func (d *driver) announce(ctx context.Context) error {
	if len(d.head.Notices) == 0 {
		return nil
	}
	var delivered []journal.Notice
	for _, notice := range d.head.Notices {
		tell := d.cfg.Workflow.Start
		if notice.Closed {
			tell = d.cfg.Workflow.Nudge
		}
		if err := tell(ctx, workflow.Ref{Tenant: d.head.Caller.Tenant, RunID: d.head.ID, ApprovalID: notice.ApprovalID}); err != nil {
			d.cfg.Log.Warn("workflow not told; the run will try again", "run_id", d.head.ID, "approval_id", notice.ApprovalID, "error", err)
			break
		}
		delivered = append(delivered, notice)
	}
	err := d.cfg.Journal.Delivered(ctx, d.head, delivered, d.due, d.now())
	if errors.Is(err, store.ErrConflict) {
		return nil // Whoever has moved the run has the notices too.
	}
	return err
}
