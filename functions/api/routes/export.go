package routes

import (
	"cmp"
	"context"

	"interlock/internal/domain/run"
	"interlock/internal/state/attachments"
	"interlock/internal/state/journal"
	"interlock/internal/state/record"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

func (h *handler) exportSubject(ctx context.Context, in api.SubjectQuery) (api.SubjectPage[api.ExportedRun], error) {
	room := maxExportedFileBytes
	return eachRun(ctx, h, in, func(id string) (api.ExportedRun, error) {
		exported := api.ExportedRun{Run: run.View{Summary: run.Summary{ID: id}}}
		err := h.export(ctx, &exported)
		if record.Damaged(err) {
			exported.Damaged, err = true, nil
		}
		return exported, cmp.Or(err, h.fillFiles(ctx, exported.Attachments, &room))
	})
}

// maxExportedFileBytes leaves a page inside Lambda's response limit.
const maxExportedFileBytes = 2 << 20

func (h *handler) fillFiles(ctx context.Context, files []api.ExportedFile, room *int) error {
	for i, file := range files {
		if file.Bytes > *room {
			continue
		}
		upload, err := attachments.Open(ctx, h.Attachments, file.File)
		if fault.Transient(err) {
			return err
		}
		files[i].Data, *room = upload.Data, *room-file.Bytes
	}
	return nil
}

func (h *handler) export(ctx context.Context, e *api.ExportedRun) error {
	head, err := h.Journal.Head(ctx, e.Run.ID)
	if err != nil {
		return err
	}
	var tombstone journal.Tombstone
	e.Damaged = head.Gap != journal.Gap{}
	if head.Removed == "" {
		var state *run.State
		var entries []journal.Entry
		state, entries, err = h.Journal.Whole(ctx, head)
		tombstone, e.Events = journal.TombstoneOf(state, h.Tools), withoutFacts(entries)
		for _, file := range state.Request.Files {
			e.Attachments = append(e.Attachments, api.ExportedFile{File: file})
		}
	} else {
		tombstone, err = h.Journal.Retention.Tombstone(ctx, head, h.Tools)
	}
	e.Writes, e.Audit = tombstone.Writes, tombstone.Audit
	for _, id := range tombstone.Approvals {
		decided, decisionErr := h.Decisions.Get(ctx, id)
		err = cmp.Or(err, decisionErr)
		if decided != nil {
			e.Decisions = append(e.Decisions, *decided)
		}
	}
	if head.Noted {
		all, notesErr := h.Journal.Notes.Get(ctx, head)
		e.Notes, _ = all.Split(head.ID)
		err = cmp.Or(err, notesErr)
	}
	view, viewErr := h.Viewer().View(ctx, head)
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
