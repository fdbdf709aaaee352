// Package routes serves the API's table, the same behind API Gateway and under `interlock dev`.
package routes

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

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
	// Issuer is that of callers' tokens, if they have any.
	Issuer string
	// Streams is set if a response leaves as it is written. Behind API Gateway none does.
	Streams bool
	// EndUsersOnly leaves out the routes for operators, and MCP.
	EndUsersOnly bool
}

// handler serves one request.
type handler struct {
	Config
	approvals approvals.Service
	caller    actor.Actor
	arrival   run.Arrival
	began     time.Time
	// status is that of success.
	status int
}

// routes must have every field, which the linter holds.
func (h *handler) routes() api.Routes {
	return api.Routes{
		GetCaller: func(context.Context, api.None) (actor.Actor, error) { return h.caller, nil },
		CreateRun: h.createRun, ListRuns: h.listRuns, GetRun: h.getRun, CancelRun: h.cancelRun, ListEvents: h.listEvents, StreamRun: h.streamRun,
		GetAttachment: h.getAttachment, GetConversation: h.getConversation, FindConversation: h.findConversation,
		ListHandOffs: h.listHandOffs, GetHandOff: h.getHandOff, HandBack: h.handBack,
		CreateCall:    h.createCall,
		ListApprovals: h.listApprovals, GetApproval: h.getApproval, Decide: h.decide,
		ListActivity: h.listActivity, GetJournal: h.getJournal, ExportAudit: h.exportAudit,
		GetCatalog: h.getCatalog, GetRunConversation: h.getRunConversation, ListRulings: h.listRulings, GetSpending: h.getSpending,
		ListEntries: h.listEntries, Verify: h.verify, ListVerifications: h.listVerifications, GetVerification: h.getVerification,
		ListOwnPauses: h.listOwnPauses, ListPauses: h.listPauses, Pause: h.pause, Resume: h.resume,
		ListEffects: h.listEffects, GetEffect: h.getEffect,
		ReconcileEffect: h.reconcileEffect, ResolveEffect: h.resolveEffect, CompensateEffect: h.compensateEffect,
		ExportSubject: h.exportSubject, EraseSubject: h.eraseSubject,
	}
}

// New returns the API's handler.
func New(cfg Config) http.Handler {
	mux, methods := http.NewServeMux(), map[string][]string{}
	handle := func(method, path string, serve func(http.ResponseWriter, *http.Request) error) {
		methods[path] = append(methods[path], method)
		mux.HandleFunc(method+" "+path, func(w http.ResponseWriter, r *http.Request) {
			if err := serve(w, r); err != nil {
				cfg.fail(w, r, err)
			}
		})
	}
	for _, op := range route.Operations[api.Routes]() {
		if !op.ForOperators || !cfg.EndUsersOnly {
			handle(op.Method, op.Path, func(w http.ResponseWriter, r *http.Request) error { return cfg.serve(w, r, op) })
		}
	}
	handle(http.MethodPost, api.AGUIPath+"{agent}", cfg.serveAGUI)
	if !cfg.EndUsersOnly {
		handle(http.MethodPost, api.MCPPath+"{agent}", cfg.serveMCP)
	}
	for path, allowed := range methods {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Allow", strings.Join(allowed, ", "))
			cfg.fail(w, r, fault.New(fault.Usage, fault.CodeMethodNotAllowed, "this route does not take that method"))
		})
	}
	if cfg.Issuer != "" {
		mux.HandleFunc("GET "+resourcePath, cfg.describeResource)
		mux.HandleFunc("GET "+resourcePath+api.MCPPath+"{agent}", cfg.describeResource)
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		cfg.fail(w, r, errNoRoute())
	})
	return mux
}

func errNoRoute() error {
	return fault.New(fault.NotFound, "route_not_found", "there is no such route")
}

// handlerFor authenticates a request.
func (cfg Config) handlerFor(r *http.Request) (*handler, error) {
	caller, err := cfg.Identify(r)
	if err != nil {
		return nil, err
	}
	if err := caller.Validate(); err != nil {
		return nil, fault.New(fault.Usage, fault.CodeUnauthenticated, "%s", fault.From(err).Message)
	}
	return &handler{
		Config: cfg, approvals: approvals.Service{Backend: cfg.Backend}, caller: caller,
		arrival: run.Arrival{At: gateway.ArrivedAt(r), Route: r.Pattern}, began: time.Now(),
	}, nil
}

func (cfg Config) serve(w http.ResponseWriter, r *http.Request, op route.Operation) error {
	h, err := cfg.handlerFor(r)
	if err != nil {
		return err
	}
	if op.ForOperators && !h.isOperator() {
		return fault.New(fault.Usage, fault.CodeNotAnOperator, "this needs the role %q", actor.OperatorRole)
	}
	h.status = op.Statuses[0]
	out, err := op.Call(h.routes(), r)
	if err != nil {
		return err
	}
	if stream, streams := out.(api.Stream); streams {
		cfg.renderStream(w, r, stream)
	} else {
		render(w, h.status, out)
	}
	return nil
}

func (h *handler) isOperator() bool {
	return !h.EndUsersOnly && slices.Contains(h.caller.Roles, actor.OperatorRole)
}

// agentIn returns the agent that a path names.
func (cfg Config) agentIn(r *http.Request) (agent.Agent, error) {
	deployed, err := cfg.Agents.Get(r.PathValue("agent"))
	if fault.Is(err, fault.CodeUnknownAgent) {
		err = fault.New(fault.NotFound, fault.CodeUnknownAgent, "%s", fault.From(err).Message)
	}
	return deployed, err
}

// wake outlives the request, since what it announces is stored.
func (h *handler) wake(ctx context.Context, runID string) { h.Wake(context.WithoutCancel(ctx), runID) }
