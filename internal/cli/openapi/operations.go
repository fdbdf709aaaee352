package openapi

import (
	"net/http"
	"slices"

	"interlock/functions/api/routes"
	"interlock/internal/domain/run"
	"interlock/internal/state/decision"
	"interlock/internal/state/desk"
	"interlock/internal/state/journal"
	"interlock/shared/actor"
)

// operation describes one route. Its bodies are given as values of their Go types.
type operation struct {
	pattern, id, summary string
	query                []string
	request, response    any
	// statuses are those of success. With none it is 200.
	statuses []int
	// operator is set if it needs that role, and keyed if it needs an Idempotency-Key.
	operator, keyed bool
}

func operations() []operation {
	page := []string{"cursor", "limit"}
	filter := func(more ...string) []string { return slices.Concat(more, []string{"tenant", "since", "until"}, page) }
	accepted, either := []int{http.StatusAccepted}, []int{http.StatusOK, http.StatusAccepted}
	return []operation{
		{pattern: "GET /v1/caller", id: "getCaller", summary: "Say who the caller is taken to be", response: actor.Actor{}},
		{pattern: "POST /v1/runs", id: "createRun", summary: "Start a run (202), or find the one that its key started (200)", request: run.Body{}, response: run.View{}, statuses: either, keyed: true},
		{pattern: "GET /v1/runs", id: "listRuns", summary: "List the caller's runs, newest first", query: page, response: routes.RunPage{}},
		{pattern: "GET /v1/runs/{id}", id: "getRun", summary: "Get a run", response: run.View{}},
		{pattern: "POST /v1/runs/{id}/cancel", id: "cancelRun", summary: "Stop a run (202), unless it has ended (200)", response: run.View{}, statuses: either},
		{pattern: "GET /v1/runs/{id}/events", id: "listEvents", summary: "Follow a run's progress", query: page, response: routes.FeedPage{}},
		{pattern: "GET /v1/approvals", id: "listApprovals", summary: "List what waits for a role that the caller holds", query: page, response: routes.ApprovalPage{}},
		{pattern: "GET /v1/approvals/{id}", id: "getApproval", summary: "Get an approval, open or closed", response: desk.Case{}},
		{pattern: "POST /v1/approvals/{id}/decision", id: "decide", summary: "Decide an approval", request: desk.Ballot{}, response: desk.Receipt{}},

		{pattern: "GET /v1/activity", id: "listActivity", summary: "List every caller's runs, newest first", query: filter("agent", "status", "reason", "tool", "code"), response: routes.ActivityPage{}, operator: true},
		{pattern: "GET /v1/runs/{id}/journal", id: "getJournal", summary: "Get a run's whole journal, unredacted", response: journal.Recording{}, operator: true},
		{pattern: "GET /v1/audit", id: "exportAudit", summary: "List every tool call", query: filter("run"), response: routes.AuditPage{}, operator: true},
		{pattern: "GET /v1/pauses", id: "listPauses", summary: "List what is paused", response: routes.Pauses{}, operator: true},
		{pattern: "POST /v1/pauses", id: "pause", summary: "Pause a tool, an agent or a tenant", request: routes.PauseRequest{}, response: routes.Pauses{}, operator: true},
		{pattern: "POST /v1/pauses/resume", id: "resume", summary: "Lift a pause", request: decision.Target{}, response: routes.Pauses{}, operator: true},
		{pattern: "GET /v1/effects", id: "listEffects", summary: "List the writes that happened or may have", query: filter("status", "tool"), response: routes.EffectPage{}, operator: true},
		{pattern: "GET /v1/effects/{id}", id: "getEffect", summary: "Get an effect", response: routes.EffectDetail{}, operator: true},
		{pattern: "POST /v1/effects/{id}/reconcile", id: "reconcileEffect", summary: "Have an uncertain effect looked up now", response: routes.EffectDetail{}, statuses: accepted, operator: true},
		{pattern: "POST /v1/effects/{id}/resolve", id: "resolveEffect", summary: "Say whether an uncertain effect happened", request: routes.Resolution{}, response: routes.EffectDetail{}, statuses: accepted, operator: true},
		{pattern: "POST /v1/effects/{id}/compensate", id: "compensateEffect", summary: "Start the run that undoes an effect", request: routes.CompensationRequest{}, response: run.View{}, statuses: either, operator: true, keyed: true},
		{pattern: "POST /v1/subjects/export", id: "exportSubject", summary: "Export all that is held of a caller", query: page, request: routes.Subject{}, response: routes.SubjectPage[routes.ExportedRun]{}, operator: true},
		{pattern: "POST /v1/subjects/erase", id: "eraseSubject", summary: "Erase a caller's runs, and list those that are left", query: page, request: routes.Subject{}, response: routes.SubjectPage[routes.ErasingRun]{}, operator: true},
	}
}
