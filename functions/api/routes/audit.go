package routes

import (
	"context"
	"net/http"

	"interlock/internal/domain/view/audit"
	"interlock/internal/state/journal"
	"interlock/internal/state/record"
	"interlock/shared/actor"
)

// maxAuditLines ends a page after the run that reaches it, to stay inside Lambda's response limit.
const maxAuditLines = 1000

// AuditPage is the calls of some runs.
type AuditPage struct {
	Calls []audit.Line `json:"calls"`
	// Unreadable are runs whose records are damaged, and whose calls may be missing.
	Unreadable []string `json:"unreadable_runs,omitempty"`
	Next       string   `json:"next_cursor,omitempty"`
}

func (a api) exportAudit(r *http.Request, _ actor.Actor) (reply, error) {
	filter, err := readFilter(r, "run")
	if err != nil {
		return reply{}, err
	}
	page := &AuditPage{Calls: []audit.Line{}}
	if r.URL.Query().Has("run") {
		return ok(page), a.addRun(r.Context(), page, r.URL.Query().Get("run"))
	}
	runs, next, err := a.Journal.AllRuns(r.Context(), filter)
	page.Next = next
	for i := 0; i < len(runs) && err == nil; i++ {
		if len(page.Calls) >= maxAuditLines {
			page.Next = runs[i-1].Cursor()
			break
		}
		err = a.addRun(r.Context(), page, runs[i].ID)
	}
	return ok(page), err
}

func (a api) addRun(ctx context.Context, page *AuditPage, id string) error {
	var remains journal.Remains
	head, err := a.Journal.Head(ctx, id)
	if err == nil {
		remains, err = a.Journal.Remains(ctx, head, a.Tools)
	}
	if record.Unreadable(err) || (err == nil && head.Gap != journal.Gap{}) {
		page.Unreadable, err = append(page.Unreadable, id), nil
	}
	page.Calls = append(page.Calls, remains.Audit...)
	return err
}
