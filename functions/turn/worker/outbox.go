package worker

import (
	"context"
	"errors"
	"slices"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/journal"
	"interlock/internal/state/store"
	"interlock/internal/state/workflow"
)

// outbox tells producers and approval workflows what a run has committed.
type outbox struct {
	*Worker
	head journal.Head
}

// deliver empties it, once the session has let go. An entry that fails stays in the head, and makes the run due again.
func (o outbox) deliver(ctx context.Context, due time.Time) error {
	overdue := o.head.Result != nil && !o.head.Due.IsZero() && o.head.Due.Before(o.Now()) && !o.head.Removable(o.Now())
	if len(o.head.Outbox) == 0 && !overdue { // An ended run is left overdue by a worker that gave it back.
		return nil
	}
	var delivered []journal.OutboxEntry
	workflowUp := true // One failure is enough to wait for.
	for _, entry := range o.head.Outbox {
		var sent bool
		if entry.Announcement != nil {
			sent = o.announce(ctx, *entry.Announcement)
		} else {
			workflowUp = workflowUp && o.tellWorkflow(ctx, entry)
			sent = workflowUp
		}
		if sent {
			delivered = append(delivered, entry)
		}
	}
	err := o.Journal.Delivered(ctx, o.head, delivered, due, o.Now())
	if errors.Is(err, store.ErrConflict) {
		return nil // Whoever has moved the run has the entries too.
	}
	return err
}

func (o outbox) announce(ctx context.Context, announcement views.Announcement) (sent bool) {
	if o.Publish == nil {
		return true
	}
	err := o.Publish(ctx, announcement)
	if err != nil {
		o.Log.Warn("not announced; the run will try again", "run_id", o.head.ID, "error", err)
		o.Metrics.Count(o.Now(), o.head.ID, "AnnouncementFailures")
	}
	return err == nil
}

func (o outbox) tellWorkflow(ctx context.Context, entry journal.OutboxEntry) (sent bool) {
	tell, tenant := o.Workflow.Start, o.head.Caller.Tenant
	if entry.Closed {
		tell = o.Workflow.Nudge
	}
	if err := tell(ctx, workflow.Ref{Tenant: tenant, RunID: o.head.ID, ApprovalID: entry.ApprovalID}); err != nil {
		o.Log.Warn("workflow not told; the run will try again", "run_id", o.head.ID, "approval_id", entry.ApprovalID, "error", err)
		o.Metrics.Count(o.Now(), o.head.ID, "CardFailures")
		return false
	}
	approval, err := o.Journal.Approvals.Get(ctx, tenant, entry.ApprovalID)
	var related []run.Approval
	if err == nil {
		related, err = o.Journal.Approvals.SameResource(ctx, tenant, approval)
	}
	o.refreshCards(ctx, related, err)
	return true
}

// showMessage has the cards of a conversation's parked runs show this run's request.
func (o outbox) showMessage(ctx context.Context, parked []string) {
	for _, id := range parked {
		var view run.View
		head, err := o.Journal.Head(ctx, id)
		if err == nil {
			view, err = o.Viewer().View(ctx, head)
		}
		o.refreshCards(ctx, slices.DeleteFunc(view.WaitingFor, run.Approval.IsConfirmation), err)
	}
}

// refreshCards may fail, as may the look-up before it: a yes on a card that lacks a message is refused, and refreshes it.
func (o outbox) refreshCards(ctx context.Context, approvals []run.Approval, err error) {
	for i := 0; i < len(approvals) && err == nil; i++ {
		err = o.Workflow.Nudge(ctx, workflow.Ref{Tenant: o.head.Caller.Tenant, RunID: approvals[i].RunID, ApprovalID: approvals[i].ID})
	}
	if err != nil {
		o.Log.Warn("another approval's card was not refreshed", "run_id", o.head.ID, "error", err)
	}
}
