package routes

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/quota"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/journal"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

func (h *handler) createRun(ctx context.Context, in api.NewRun) (run.View, error) {
	view, err := h.start(ctx, h.Quotas, run.Request{Body: in.Body, RequestID: in.Key, Actor: h.caller})
	if err != nil || in.Wait == 0 {
		return view, err
	}
	return h.getRun(ctx, api.RunQuery{ID: view.ID, Patience: in.Patience})
}

func (h *handler) start(ctx context.Context, quotas quota.Set, request run.Request) (run.View, error) {
	head, created, err := h.accept(ctx, quotas, request)
	if err != nil {
		return run.View{}, err
	}
	if !created {
		return h.Viewer().View(ctx, head)
	}
	h.status = http.StatusAccepted
	return run.View{Summary: head.Summary, Actions: []actions.Entry{}, Effects: []run.Effect{}}, nil
}

// accept stores a request, unless its key has already, and wakes its run.
func (h *handler) accept(ctx context.Context, quotas quota.Set, request run.Request) (head journal.Head, created bool, err error) {
	admission := journal.Admission{Check: agent.Known(h.Agents), Quotas: quotas, Arrival: h.arrival}
	head, created, err = h.Accept(ctx, agent.Admit(h.Agents, request), admission)
	if err == nil && head.Status == run.Queued {
		h.wake(ctx, head.ID)
	}
	if err == nil && created {
		h.Log.Info("run accepted", "run_id", head.ID, "agent", head.Agent)
	}
	return head, created, err
}

// ownRun returns the head of one of the caller's runs. An operator's include the compensations that they ordered in other tenants.
func (h *handler) ownRun(ctx context.Context, id string) (journal.Head, error) {
	caller := h.caller
	if h.isOperator() {
		head, err := h.Journal.Head(ctx, id)
		if err != nil {
			return head, err
		}
		caller.Tenant = head.Caller.Tenant
	}
	return h.Journal.HeadFor(ctx, caller, id)
}

func (h *handler) getRun(ctx context.Context, in api.RunQuery) (run.View, error) {
	head, err := h.ownRun(ctx, in.ID)
	if err == nil {
		head, err = h.await(ctx, head, time.Duration(in.Wait)*time.Second)
	}
	if err != nil {
		return run.View{}, err
	}
	return h.Viewer().View(ctx, head)
}

func (h *handler) getJournal(ctx context.Context, in api.ByID) (out run.Recording, err error) {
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

func (h *handler) cancelRun(ctx context.Context, in api.ByID) (run.View, error) {
	owner, operator := h.caller, ""
	if h.isOperator() {
		if head, err := h.Journal.Head(ctx, in.ID); err == nil && !head.Caller.Is(h.caller) {
			owner, operator = head.Caller, h.caller.ID
		} else if fault.Transient(err) {
			return run.View{}, err
		}
	}
	head, err := h.Journal.Cancel(ctx, owner, in.ID, operator, h.Now())
	if err != nil {
		return run.View{}, err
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
	head, err := h.ownRun(ctx, in.ID)
	if err != nil {
		return out, err
	}
	last := int(after)
	entries, err := h.Journal.Events(ctx, head, last, cmp.Or(in.Limit, defaultLimit))
	out.Events = []views.FeedEvent{}
	for _, entry := range entries {
		out.Events = append(out.Events, views.FeedEventOf(entry.Seq, entry.Event))
		last = entry.Seq
	}
	if head.Status != run.Done || len(head.Approvals) > 0 || last < head.Seq {
		out.Next = strconv.Itoa(last)
	}
	return out, err
}
