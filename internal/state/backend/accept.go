package backend

import (
	"context"
	"fmt"

	"interlock/internal/domain/run"
	"interlock/internal/state/attachments"
	"interlock/internal/state/journal"
)

// Accept stores a request, or finds the run that an earlier delivery of it made.
// Its files go after the run, so that none is ever stored without a run to be removed with. A redelivery stores any that are missing.
func (b Backend) Accept(ctx context.Context, request run.Request, admission journal.Admission) (head journal.Head, created bool, err error) {
	if err := attachments.Check(request.Attachments); err != nil {
		return head, false, err
	}
	admission.Secrets, admission.Workers = b.Secrets, b.Workers
	head, created, err = b.Journal.Create(ctx, request.Detached(), b.Now(), admission)
	if err != nil || !head.Attached || head.Removed != "" {
		return head, created, err
	}
	if err := attachments.Save(ctx, b.Attachments, head.ID, request.Attachments); err != nil {
		return head, created, fmt.Errorf("storing the attachments: %w", err)
	}
	head, err = b.Journal.Head(ctx, head.ID)
	if err == nil && head.Removed != "" { // An erasure has overtaken them.
		err = b.Attachments.Remove(ctx, head.ID)
	}
	return head, created, err
}
