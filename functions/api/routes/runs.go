package routes

import (
	"cmp"
	"context"
	"net/http"
	"strconv"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/quota"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/journal"
	"interlock/shared/client/api"
)

func (h *handler) createRun(ctx context.Context, in api.NewRun) (api.Run, error) {
	return h.start(ctx, h.Quotas, run.Request{Body: in.Body, RequestID: in.Key, Actor: h.caller})
}

func (h *handler) start(ctx context.Context, quotas quota.Set, request run.Request) (api.Run, error) {
	admission := journal.Admission{Check: agent.Known(h.Agents), Secrets: h.Secrets, Quotas: quotas, Arrival: h.arrival}
	head, created, err := h.Journal.Create(ctx, request, h.Now(), admission)
	if err != nil {
		return api.Run{}, err
	}
	if head.Status == run.Queued {
		h.wake(ctx, head.ID)
	}
	if !created {
		return h.Viewer().View(ctx, head)
	}
	h.Log.Info("run accepted", "run_id", head.ID, "agent", head.Agent)
	h.status = http.StatusAccepted
	return api.Run{Summary: head.Summary, Actions: []actions.Entry{}, Effects: []run.Effect{}}, nil
}

func (h *handler) getRun(ctx context.Context, in api.ByID) (api.Run, error) {
	head, err := h.Journal.HeadFor(ctx, h.caller, in.ID)
	if err != nil {
		return api.Run{}, err
	}
	return h.Viewer().View(ctx, head)
}

func (h *handler) getJournal(ctx context.Context, in api.ByID) (out api.Recording, err error) {
	head, err := h.Journal.Head(ctx, in.ID)
	if err == nil {
		out, err = h.Journal.Recording(ctx, head)
	}
	if err == nil {
		out.Run, err = h.Viewer().View(ctx, head)
	}
	return out, err
}

func (h *handler) listRuns(ctx context.Context, in api.Page) (out api.RunPage, err error) {
	page, err := pageOf(in)
	if err == nil {
		out.Runs, out.Next, err = h.Journal.Index.OfCaller(ctx, h.caller, page)
	}
	return out, err
}

func (h *handler) cancelRun(ctx context.Context, in api.ByID) (api.Run, error) {
	head, err := h.Journal.Cancel(ctx, h.caller, in.ID, h.Now())
	if err != nil {
		return api.Run{}, err
	}
	if head.Status != run.Done {
		h.status = http.StatusAccepted
		defer h.wake(ctx, head.ID)
	}
	return h.Viewer().View(ctx, head)
}

func (h *handler) listEvents(ctx context.Context, in api.FeedQuery) (out api.FeedPage, err error) {
	after, err := strconv.ParseUint(cmp.Or(in.Cursor, "0"), 10, 31)
	if err != nil {
		return out, errBadCursor()
	}
	head, err := h.Journal.HeadFor(ctx, h.caller, in.ID)
	if err != nil {
		return out, err
	}
	last := int(after)
	entries, err := h.Journal.Events(ctx, head, last, cmp.Or(in.Limit, defaultLimit))
	out.Events = []api.Event{}
	for _, entry := range entries {
		out.Events = append(out.Events, views.FeedEventOf(entry.Seq, entry.Event))
		last = entry.Seq
	}
	if head.Status != run.Done || len(head.Approvals) > 0 || last < head.Seq {
		out.Next = strconv.Itoa(last)
	}
	return out, err
}
