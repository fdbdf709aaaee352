package routes

import (
	"context"

	"interlock/internal/domain/views"
	"interlock/internal/state/journal"
	"interlock/internal/state/record"
	"interlock/shared/client/api"
)

// maxAuditLines ends a page after the run that reaches it, to stay inside Lambda's response limit.
const maxAuditLines = 1000

func (h *handler) exportAudit(ctx context.Context, in api.AuditQuery) (out api.AuditPage, err error) {
	filter, err := filterOf(in.Filter)
	out.Calls = []views.AuditLine{}
	runs := []journal.Accepted{{ID: in.RunID}}
	if err == nil && in.RunID == "" {
		runs, out.Next, err = h.Journal.Index.All(ctx, filter)
	}
	for i := 0; i < len(runs) && err == nil; i++ {
		if len(out.Calls) >= maxAuditLines {
			out.Next = runs[i-1].Cursor()
			break
		}
		err = h.addRun(ctx, &out, runs[i].ID)
	}
	return out, err
}

func (h *handler) addRun(ctx context.Context, page *api.AuditPage, id string) error {
	var tombstone journal.Tombstone
	head, err := h.Journal.Head(ctx, id)
	if err == nil {
		tombstone, err = h.Journal.Retention.Tombstone(ctx, head, h.Tools)
	}
	if record.Unreadable(err) || (err == nil && head.Gap != journal.Gap{}) {
		page.Unreadable, err = append(page.Unreadable, id), nil
	}
	page.Calls = append(page.Calls, tombstone.Audit...)
	return err
}
