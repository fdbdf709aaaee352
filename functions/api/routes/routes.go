// Package routes is the HTTP API, the same behind API Gateway and under `interlock dev`.
package routes

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"interlock/internal/domain/agent"
	"interlock/internal/domain/quota"
	"interlock/internal/state/desk"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

// Config is every effect that the API has.
type Config struct {
	desk.Desk
	Agents agent.Set
	Quotas quota.Set
	// Identify returns the authenticated caller of a request.
	Identify func(*http.Request) (actor.Actor, error)
}

type api struct{ Config }

// endpoint returns what to send, or an error for the edge to render.
type endpoint func(r *http.Request, caller actor.Actor) (reply, error)

func (a api) endpoints() map[string]map[string]endpoint {
	return map[string]map[string]endpoint{
		"/v1/caller":                  {"GET": func(_ *http.Request, caller actor.Actor) (reply, error) { return ok(caller), nil }},
		"/v1/activity":                {"GET": forOperators(a.listActivity)},
		"/v1/runs":                    {"POST": a.createRun, "GET": a.listRuns},
		"/v1/runs/{id}":               {"GET": a.getRun},
		"/v1/runs/{id}/cancel":        {"POST": a.cancelRun},
		"/v1/runs/{id}/events":        {"GET": a.listEvents},
		"/v1/runs/{id}/journal":       {"GET": forOperators(a.getRecording)},
		"/v1/subjects/export":         {"POST": forOperators(a.exportSubject)},
		"/v1/subjects/erase":          {"POST": forOperators(a.eraseSubject)},
		"/v1/approvals":               {"GET": a.listApprovals},
		"/v1/approvals/{id}":          {"GET": a.getApproval},
		"/v1/approvals/{id}/decision": {"POST": a.decide},
		"/v1/pauses":                  {"GET": forOperators(a.listPauses), "POST": forOperators(a.pause)},
		"/v1/pauses/resume":           {"POST": forOperators(a.resume)},
		"/v1/audit":                   {"GET": forOperators(a.exportAudit)},
		"/v1/effects":                 {"GET": forOperators(a.listEffects)},
		"/v1/effects/{id}":            {"GET": forOperators(a.getEffect)},
		"/v1/effects/{id}/reconcile":  {"POST": forOperators(a.reconcileEffect)},
		"/v1/effects/{id}/resolve":    {"POST": forOperators(a.resolveEffect)},
		"/v1/effects/{id}/compensate": {"POST": forOperators(a.compensateEffect)},
	}
}

// New returns the API's handler.
func New(cfg Config) http.Handler {
	a := api{cfg}
	mux := http.NewServeMux()
	for path, methods := range a.endpoints() {
		var allowed []string
		for method, handle := range methods {
			mux.Handle(method+" "+path, a.serve(handle))
			allowed = append(allowed, method)
		}
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Allow", strings.Join(allowed, ", "))
			a.fail(w, r, fault.New(fault.Usage, "method_not_allowed", "this route does not take that method"))
		})
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		a.fail(w, r, fault.New(fault.NotFound, "route_not_found", "there is no such route"))
	})
	return mux
}

func (a api) serve(handle endpoint) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		caller, err := a.Identify(r)
		if invalid := caller.Validate(); err == nil && invalid != nil {
			err = fault.New(fault.Usage, "unauthenticated", "%s", fault.From(invalid).Message)
		}
		if err != nil {
			a.fail(w, r, err)
			return
		}
		answer, err := handle(r, caller)
		if err != nil {
			a.fail(w, r, err)
			return
		}
		answer.write(w)
	}
}

func forOperators(handle endpoint) endpoint {
	return func(r *http.Request, caller actor.Actor) (reply, error) {
		if !slices.Contains(caller.Roles, actor.OperatorRole) {
			return reply{}, fault.New(fault.Usage, "not_an_operator", "this needs the role %q", actor.OperatorRole)
		}
		return handle(r, caller)
	}
}

// wake may fail without failing the request: what it announces is stored, and the run has a due time.
func (a api) wake(ctx context.Context, runID string) {
	if err := a.Queue.Wake(context.WithoutCancel(ctx), runID); err != nil {
		a.Log.Warn("wake-up not sent; the sweep will send another", "run_id", runID, "error", err)
	}
}

func (a api) now() time.Time { return a.Now().UTC() }
