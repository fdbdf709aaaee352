// Package routes serves the API's table, the same behind API Gateway and under `interlock dev`.
package routes

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"interlock/internal/aws/gateway"
	"interlock/internal/base/route"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/quota"
	"interlock/internal/domain/run"
	"interlock/internal/state/approvals"
	"interlock/internal/state/backend"
	"interlock/shared/actor"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

// Config is every effect that the API has.
type Config struct {
	backend.Backend
	Agents agent.Source
	Quotas quota.Set
	// Identify returns the authenticated caller of a request.
	Identify func(*http.Request) (actor.Actor, error)
}

// handler serves one request.
type handler struct {
	Config
	approvals approvals.Service
	caller    actor.Actor
	arrival   run.Arrival
	// status is that of success.
	status int
}

// routes must have every field, which the linter holds.
func (h *handler) routes() api.Routes {
	return api.Routes{
		GetCaller: func(context.Context, api.None) (actor.Actor, error) { return h.caller, nil },
		CreateRun: h.createRun, ListRuns: h.listRuns, GetRun: h.getRun, CancelRun: h.cancelRun, ListEvents: h.listEvents,
		ListApprovals: h.listApprovals, GetApproval: h.getApproval, Decide: h.decide,
		ListActivity: h.listActivity, GetJournal: h.getJournal, ExportAudit: h.exportAudit,
		ListPauses: h.listPauses, Pause: h.pause, Resume: h.resume,
		ListEffects: h.listEffects, GetEffect: h.getEffect,
		ReconcileEffect: h.reconcileEffect, ResolveEffect: h.resolveEffect, CompensateEffect: h.compensateEffect,
		ExportSubject: h.exportSubject, EraseSubject: h.eraseSubject,
	}
}

// New returns the API's handler.
func New(cfg Config) http.Handler {
	mux, methods := http.NewServeMux(), map[string][]string{}
	for _, op := range route.Operations[api.Routes]() {
		methods[op.Path] = append(methods[op.Path], op.Method)
		mux.HandleFunc(op.Method+" "+op.Path, func(w http.ResponseWriter, r *http.Request) {
			if err := cfg.serve(w, r, op); err != nil {
				cfg.fail(w, r, err)
			}
		})
	}
	for path, allowed := range methods {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Allow", strings.Join(allowed, ", "))
			cfg.fail(w, r, fault.New(fault.Usage, fault.CodeMethodNotAllowed, "this route does not take that method"))
		})
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		cfg.fail(w, r, fault.New(fault.NotFound, "route_not_found", "there is no such route"))
	})
	return mux
}

func (cfg Config) serve(w http.ResponseWriter, r *http.Request, op route.Operation) error {
	caller, err := cfg.Identify(r)
	switch invalid := caller.Validate(); {
	case err != nil:
		return err
	case invalid != nil:
		return fault.New(fault.Usage, fault.CodeUnauthenticated, "%s", fault.From(invalid).Message)
	case op.ForOperators && !slices.Contains(caller.Roles, actor.OperatorRole):
		return fault.New(fault.Usage, fault.CodeNotAnOperator, "this needs the role %q", actor.OperatorRole)
	}
	h := &handler{
		Config: cfg, approvals: approvals.Service{Backend: cfg.Backend}, caller: caller,
		arrival: run.Arrival{At: gateway.ArrivedAt(r), Route: r.Pattern}, status: op.Statuses[0],
	}
	out, err := op.Call(h.routes(), r)
	if err == nil {
		render(w, h.status, out)
	}
	return err
}

// wake outlives the request, since what it announces is stored.
func (h *handler) wake(ctx context.Context, runID string) { h.Wake(context.WithoutCancel(ctx), runID) }
