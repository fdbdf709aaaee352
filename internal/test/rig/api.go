package rig

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
	"interlock/shared/client/api"
)

// Operator may pause and resume.
func Operator() actor.Actor {
	return actor.Actor{ID: "operator-1", Tenant: "platform", Roles: []string{actor.OperatorRole}}
}

// Approver is the nth approver of the customer's tenant.
func Approver(n int) actor.Actor {
	return actor.Actor{ID: fmt.Sprint("approver-", n), Tenant: Customer().Tenant, Roles: []string{"approver"}}
}

// Call calls the API. route is a method and a path; key is the Idempotency-Key, if any.
func (r *Rig) Call(caller actor.Actor, route, key, body string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(route, " ")
	request := httptest.NewRequestWithContext(r.t.Context(), method, path, strings.NewReader(body))
	request.Header.Set(api.ActorHeader, testkit.Encode(r.t, caller))
	if key != "" {
		request.Header.Set("Idempotency-Key", key)
	}
	recorder := httptest.NewRecorder()
	r.API.ServeHTTP(recorder, request)
	r.conform(request, body, recorder)
	return recorder
}

// Want calls the API, and requires a status and a fragment of the body, which it returns.
func (r *Rig) Want(caller actor.Actor, route, key, body string, status int, fragment string) []byte {
	r.t.Helper()
	response := r.Call(caller, route, key, body)
	if response.Code != status || !strings.Contains(response.Body.String(), fragment) {
		r.t.Fatalf("%s %.200s: got %d %.1000s, want %d and %q", route, body, response.Code, response.Body, status, fragment)
	}
	return response.Body.Bytes()
}

// Cast sends a ballot with the approval's digest, and requires a status and a fragment.
func (r *Rig) Cast(caller actor.Actor, approval run.Approval, ballot views.Ballot, status int, fragment string) {
	r.t.Helper()
	ballot.Digest = approval.Digest
	r.Want(caller, "POST /v1/approvals/"+approval.ID+"/decision", "", testkit.Encode(r.t, ballot), status, fragment)
}

// Decide has the first approver decide an approval as it was shown.
func (r *Rig) Decide(approval run.Approval, choice run.Choice) {
	r.t.Helper()
	r.Cast(Approver(1), approval, views.Ballot{Choice: choice}, http.StatusOK, "")
}

// Pending returns what the first approver is asked.
func (r *Rig) Pending() []views.Case {
	r.t.Helper()
	return testkit.Decode[struct{ Approvals []views.Case }](r.t, r.Want(Approver(1), "GET /v1/approvals?limit=200", "", "", http.StatusOK, "")).Approvals
}

// Cancel has the customer cancel.
func (r *Rig) Cancel(id string) {
	if response := r.Call(Customer(), "POST /v1/runs/"+id+"/cancel", "", ""); response.Code >= 300 {
		r.t.Errorf("cancelling: %d %s", response.Code, response.Body)
	}
}
