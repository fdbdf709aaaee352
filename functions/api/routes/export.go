package routes

import (
	"cmp"
	"context"
	"net/http"

	"interlock/internal/domain/run"
	"interlock/internal/domain/view/audit"
	"interlock/internal/state/journal"
	"interlock/internal/state/record"
	"interlock/shared/actor"
)

// ExportedRun is what is held of one run. A conversation holds only copies of what its runs' events do.
type ExportedRun struct {
	Run    run.View    `json:"run"`
	Events []run.Event `json:"events"`
	// Writes is what the tools' ledgers hold.
	Writes    []journal.Write `json:"writes"`
	Decisions []run.Decision  `json:"decisions"`
	Audit     []audit.Line    `json:"audit"`
	Damaged   bool            `json:"damaged,omitempty"`
}

func (a api) exportSubject(r *http.Request, _ actor.Actor) (reply, error) {
	return eachRun(a, r, func(ctx context.Context, id string) (ExportedRun, error) {
		exported := ExportedRun{Run: run.View{Summary: run.Summary{ID: id}}}
		err := a.export(ctx, &exported)
		if record.Damaged(err) {
			exported.Damaged, err = true, nil
		}
		return exported, err
	})
}

func (a api) export(ctx context.Context, e *ExportedRun) error {
	head, err := a.Journal.Head(ctx, e.Run.ID)
	if err != nil {
		return err
	}
	var remains journal.Remains
	e.Damaged = head.Gap != journal.Gap{}
	if head.Removed == "" {
		var state *run.State
		var entries []journal.Entry
		state, entries, err = a.Journal.Whole(ctx, head)
		remains, e.Events = journal.RemainsOf(state, a.Tools), withoutFacts(entries)
	} else {
		remains, err = a.Journal.Remains(ctx, head, a.Tools)
	}
	e.Writes, e.Audit = remains.Writes, remains.Audit
	for _, id := range remains.Approvals {
		decided, decisionErr := a.Decisions.Get(ctx, id)
		if err = cmp.Or(err, decisionErr); decided != nil {
			e.Decisions = append(e.Decisions, *decided)
		}
	}
	view, viewErr := a.Viewer().View(ctx, head)
	e.Run, e.Run.ID = view, head.ID
	return cmp.Or(err, viewErr)
}

func withoutFacts(entries []journal.Entry) (events []run.Event) {
	for _, entry := range entries {
		if entry.Ruled != nil {
			entry.Ruled.Facts = nil // They can be about someone else's property.
			if asked := entry.Ruled.Approval; asked != nil {
				*asked = asked.WithoutFacts()
			}
		}
		events = append(events, entry.Event)
	}
	return events
}
