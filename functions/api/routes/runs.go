package routes

import (
	"net/http"

	"interlock/internal/aws/gateway"
	"interlock/internal/domain/actions"
	"interlock/internal/domain/quota"
	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/shared/actor"
)

// RunPage is part of the list of a caller's runs.
type RunPage struct {
	Runs []run.Summary `json:"runs"`
	Next string        `json:"next_cursor,omitempty"`
}

func (a api) createRun(r *http.Request, caller actor.Actor) (reply, error) {
	body, err := readBody[run.Body](r)
	if err != nil {
		return reply{}, err
	}
	request := run.Request{Body: body, RequestID: r.Header.Get("Idempotency-Key"), Actor: caller}
	return a.start(r, a.Quotas, request)
}

func (a api) start(r *http.Request, quotas quota.Set, request run.Request) (reply, error) {
	ctx, arrival := r.Context(), run.Arrival{At: gateway.ArrivedAt(r), Route: r.Pattern}
	admission := journal.Admission{Check: a.Agents.Admit, Secrets: a.Secrets, Quotas: quotas, Arrival: arrival}
	head, created, err := a.Journal.Create(ctx, request, a.now(), admission)
	if err != nil {
		return reply{}, err
	}
	if head.Status == run.Queued {
		a.wake(ctx, head.ID)
	}
	if created {
		a.Log.Info("run accepted", "run_id", head.ID, "agent", head.Agent)
		return reply{http.StatusAccepted, run.View{Summary: head.Summary, Actions: []actions.Entry{}, Effects: []run.Effect{}}}, nil
	}
	view, err := a.Viewer().View(ctx, head)
	return ok(view), err
}

func (a api) getRun(r *http.Request, caller actor.Actor) (reply, error) {
	head, err := a.Journal.HeadFor(r.Context(), caller, r.PathValue("id"))
	if err != nil {
		return reply{}, err
	}
	view, err := a.Viewer().View(r.Context(), head)
	return ok(view), err
}

func (a api) getRecording(r *http.Request, _ actor.Actor) (reply, error) {
	head, err := a.Journal.Head(r.Context(), r.PathValue("id"))
	if err != nil {
		return reply{}, err
	}
	recording, err := a.Journal.Recording(r.Context(), head)
	if err != nil {
		return reply{}, err
	}
	recording.Run, err = a.Viewer().View(r.Context(), head)
	return ok(recording), err
}

func (a api) listRuns(r *http.Request, caller actor.Actor) (reply, error) {
	page, err := readPage(r)
	if err != nil {
		return reply{}, err
	}
	var body RunPage
	body.Runs, body.Next, err = a.Journal.Runs(r.Context(), caller, page)
	return ok(body), err
}

func (a api) cancelRun(r *http.Request, caller actor.Actor) (reply, error) {
	head, err := a.Journal.Cancel(r.Context(), caller, r.PathValue("id"), a.now())
	if err != nil {
		return reply{}, err
	}
	view, err := a.Viewer().View(r.Context(), head)
	if head.Status == run.Done {
		return ok(view), err
	}
	a.wake(r.Context(), head.ID)
	return reply{http.StatusAccepted, view}, err
}
