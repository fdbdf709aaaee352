package ticket_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"interlock/functions/tool-ticket/sandbox"
	"interlock/functions/tool-ticket/ticket"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/client/api"
)

func operated(t *testing.T) *rig.Function {
	return rig.NewFunction(t, ticket.Tools, sandbox.Open, "[create_ticket]", "GITHUB_API_BASE=$URL", "GITHUB_TOKEN=bot", "TICKET_REPOSITORIES=shop=example/support")
}

const operatedDraft = `{"repository":"example/support","reference":"case-1","title":"Title","body":"Body"}`

func TestReconcileAsksTheToolNow(t *testing.T) {
	t.Parallel()
	f := operated(t)
	f.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPost {
			f.Sandbox.ServeHTTP(httptest.NewRecorder(), r)
		}
		w.WriteHeader(http.StatusBadGateway)
		return true
	})
	view := f.Ask("create_ticket", operatedDraft)
	f.WantEnd(view, run.NeedsHuman, "outcome_unknown")
	effect := "/v1/effects/" + view.Effects[0].ID
	f.Want(rig.Operator(), "POST "+effect+"/compensate", "k", `{"reason":"r"}`, 409, "effect_not_applied")

	f.Intercept(nil)
	f.Want(rig.Operator(), "POST "+effect+"/reconcile", "", "", 202, `"status":"UNCERTAIN"`)
	f.Settle(view.ID)
	f.Want(rig.Operator(), "GET "+effect, "", "", 200, `"output":{"number":6`)
	wantListed(t, f, "status=succeeded", view.Effects[0].ID)
	wantListed(t, f, "status=uncertain")
	f.Want(rig.Operator(), "POST "+effect+"/reconcile", "", "", 409, "effect_settled")
}

func TestACompensationIsGatedAndHappensOnce(t *testing.T) {
	t.Parallel()
	f := operated(t)
	id := f.Ask("create_ticket", operatedDraft).Effects[0].ID
	order := func(key string, status int) run.View {
		t.Helper()
		return f.Settle(testkit.Decode[run.View](t, f.Want(rig.Operator(), "POST /v1/effects/"+id+"/compensate", key, `{"reason":"In error."}`, status, "")).ID)
	}
	policy := func(rules string) {
		files := rig.Support("[create_ticket]", "")
		files["support/policy.cedar"] = rules
		f.Deploy(files)
	}
	f.Want(rig.Operator(), "POST /v1/effects/"+id+"/compensate", "k", `{"reason":" "}`, 400, "reason")

	t.Log("Neither a model nor a producer can order one.")
	f.Ask("undo_create_ticket", `{}`)
	f.WantResults("unknown_tool")
	forged := rig.Request("forged")
	forged.Actor, forged.Order = rig.Operator(), &run.Order{Tool: "create_ticket", Arguments: []byte(operatedDraft)}
	f.Send(forged)
	if len(f.Queue.Dead()) != 1 {
		t.Error("a message with an order was accepted")
	}

	asked := len(f.Model.Requests())
	policy(`forbid (principal, action == Action::"undo_create_ticket", resource);`)
	f.WantEnd(order("forbidden", 202), run.Failed, "denied_by_policy")

	t.Log("It waits for an approver, and not for the agent's pause to end.")
	policy("")
	f.Want(rig.Operator(), "POST /v1/pauses", "", `{"scope":"agent","name":"support"}`, 200, "")
	approval, self := f.WantWaiting(order("k", 202)), rig.Approver(1)
	self.ID = rig.Operator().ID
	f.Cast(self, approval, views.Ballot{Choice: run.Approve}, 403, "self_approval")
	f.Cast(rig.Approver(1), approval, views.Ballot{Choice: run.Edit, Arguments: []byte("{}")}, 400, "not edited")
	f.WantEffects("opened an issue")
	f.Decide(approval, run.Approve)
	done := order("k", 200)
	f.WantEnd(done, run.FinalAnswer, "")
	f.WantEnd(order("again", 202), run.FinalAnswer, "")
	f.WantEffects("opened an issue", "#6 is closed")

	wantListed(t, f, "", id, done.Effects[0].ID)
	detail := testkit.Decode[api.EffectDetail](t, f.Want(rig.Operator(), "GET /v1/effects/"+id, "", "", 200, ""))
	if len(detail.Compensations) != 3 || len(f.Writes()) != 2 || len(f.Model.Requests()) != asked || done.Provenance.ModelID != "" {
		t.Errorf("after %d writes and %d model calls, the effect is %+v", len(f.Writes()), len(f.Model.Requests())-asked, detail)
	}
}

func wantListed(t *testing.T, f *rig.Function, query string, want ...string) {
	t.Helper()
	var got []string
	for _, effect := range testkit.Decode[api.EffectPage](t, f.Want(rig.Operator(), "GET /v1/effects?"+query, "", "", http.StatusOK, "")).Effects {
		got = append(got, effect.ID)
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s lists %q, want %q", query, got, want)
	}
}
