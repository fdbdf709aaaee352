package routes_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"interlock/functions/tool-refund/sandbox"
	ticketsandbox "interlock/functions/tool-ticket/sandbox"
	"interlock/functions/tool-ticket/ticket"
	"interlock/internal/cli/demo"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/store"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/client/api"
)

func (a server) refund(id, payment string, amount int) run.View {
	a.Model.Play(Call(rig.Refund(payment, amount)))
	return a.Run(rig.Request(id))
}

// effects pages through the list, two at a time.
func (a server) effects(query string) (listed []string) {
	for cursor := ""; ; {
		page := testkit.Decode[api.EffectPage](a.t, a.want(rig.Operator(), "GET /v1/effects?limit=2&cursor="+cursor+"&"+query, "", "", 200, ""))
		for _, e := range page.Effects {
			listed = append(listed, e.ID)
		}
		if cursor = page.Next; cursor == "" {
			return listed
		}
	}
}

func (a server) wantEffects(query string, want ...string) {
	a.t.Helper()
	if got := a.effects(query); !slices.Equal(got, want) {
		a.t.Fatalf("%q lists %q, want %q", query, got, want)
	}
}

func TestOnlyOperatorsReachEffectsAndTheAudit(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	id := a.refund("a", "pi_mug", 1).Effects[0].ID
	for _, route := range []string{"GET /v1/audit", "GET /v1/effects", "GET /v1/effects/" + id, "POST /v1/effects/" + id + "/reconcile", "POST /v1/effects/" + id + "/resolve", "POST /v1/effects/" + id + "/compensate"} {
		a.want(demo.Customer(), route, "k", "{}", 403, "not_an_operator")
		a.want(demo.Approver(), route, "k", "{}", 403, "not_an_operator")
	}
	for route, want := range map[string]string{
		"GET /v1/effects?status=lost": "invalid_field", "GET /v1/audit?since=yesterday": "invalid_field", "GET /v1/audit?tennant=shop": "tennant", "GET /v1/audit?cursor=x": "invalid_cursor",
	} {
		a.want(rig.Operator(), route, "", "", 400, want)
	}
	for _, unknown := range []string{"x", id + "9", strings.Replace(id, "_1_1", "_0_0", 1), "eff_" + strings.Repeat("0", 32) + "_1_1"} {
		a.want(rig.Operator(), "GET /v1/effects/"+unknown, "", "", 404, "effect_not_found")
	}
	a.want(rig.Operator(), "POST /v1/effects/"+id+"/resolve", "", `{"decision":"happened"}`, 409, "effect_settled")
	a.want(rig.Operator(), "POST /v1/effects/"+id+"/compensate", "k", `{"reason":"r"}`, 409, "no_compensation")
}

func TestEffectsAreListedUntilTheyProveNotToHaveHappened(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	var made []string
	for i := range 5 {
		made = append(made, a.refund(fmt.Sprint(i), "pi_chair", i+1).Effects[0].ID)
		a.Clock.Skip(time.Minute)
	}
	middle := url.QueryEscape(a.Clock.Now().Add(-150 * time.Second).Format(time.RFC3339))
	a.refund("repeat", "pi_chair", 1)
	a.Stripe.Inject(sandbox.FailRefund, sandbox.Throttle, sandbox.StoredError)
	a.refund("failed", "pi_chair", 9)
	unknown := a.refund("unknown", "pi_mug", 1)
	uncertain := unknown.Effects[0].ID

	a.wantEffects("", append(made, uncertain)...)
	a.wantEffects("status=uncertain&tenant=shop&tool=refund_payment", uncertain)
	a.wantEffects("status=succeeded&since="+middle, made[3:]...)
	a.wantEffects("until="+middle, made[:3]...)
	a.wantEffects("tenant=other")
	a.wantEffects("tool=other")

	a.want(rig.Operator(), "POST /v1/effects/"+uncertain+"/resolve", "", `{"decision":"approve"}`, 400, "did_not_happen")
	requester := rig.Operator()
	requester.ID = demo.Customer().ID
	a.want(requester, "POST /v1/effects/"+uncertain+"/resolve", "", `{"decision":"happened"}`, 403, "self_approval")
	a.want(rig.Operator(), "POST /v1/effects/"+uncertain+"/resolve", "", `{"decision":"did_not_happen"}`, 202, `"by":"operator-1"`)
	a.Settle(unknown.ID)
	a.want(rig.Operator(), "GET /v1/effects/"+uncertain, "", "", 200, `"status":"REJECTED"`)
	a.wantEffects("", made...)
	a.want(rig.Operator(), "GET /v1/audit?run="+unknown.ID, "", "", 200, `"settled_by":"operator-1"`)
}

func TestAWriteIsListedFromItsGrant(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.Model.Follow(Call(rig.Refund("pi_mug", 1)))
	var listed []string
	a.At(func(p rig.Point) bool {
		if p == rig.BeforeLedger && listed == nil {
			listed = a.effects("status=uncertain")
			a.want(rig.Operator(), "POST /v1/effects/"+strings.Join(listed, "")+"/resolve", "", `{"decision":"happened"}`, 409, "effect_in_progress")
		}
		return false
	})
	a.Run(rig.Request("a"))
	a.wantEffects("status=succeeded", listed...)
	a.wantEffects("status=uncertain")
}

func tickets(t *testing.T) (*rig.Function, server) {
	f := rig.NewFunction(t, ticket.Tools, ticketsandbox.Open, "[create_ticket]", "GITHUB_API_BASE=$URL", "GITHUB_TOKEN=bot", "TICKET_REPOSITORIES=shop=example/support")
	return f, server{f.Rig, t}
}

const draft = `{"repository":"example/support","reference":"case-1","title":"Title","body":"Body"}`

func TestReconcileAsksTheToolNow(t *testing.T) {
	t.Parallel()
	f, a := tickets(t)
	f.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPost {
			f.Sandbox.ServeHTTP(httptest.NewRecorder(), r)
		}
		w.WriteHeader(http.StatusBadGateway)
		return true
	})
	view := f.Ask("create_ticket", draft)
	f.WantEnd(view, run.NeedsHuman, "outcome_unknown")
	effect := "/v1/effects/" + view.Effects[0].ID
	a.want(rig.Operator(), "POST "+effect+"/compensate", "k", `{"reason":"r"}`, 409, "effect_not_applied")

	f.Intercept(nil)
	a.want(rig.Operator(), "POST "+effect+"/reconcile", "", "", 202, `"status":"UNCERTAIN"`)
	f.Settle(view.ID)
	a.want(rig.Operator(), "GET "+effect, "", "", 200, `"output":{"number":6`)
	a.wantEffects("status=succeeded", view.Effects[0].ID)
	a.wantEffects("status=uncertain")
	a.want(rig.Operator(), "POST "+effect+"/reconcile", "", "", 409, "effect_settled")
}

func TestACompensationIsGatedAndHappensOnce(t *testing.T) {
	t.Parallel()
	f, a := tickets(t)
	id := f.Ask("create_ticket", draft).Effects[0].ID
	order := func(key string, status int) run.View {
		t.Helper()
		return f.Settle(testkit.Decode[run.View](t, a.want(rig.Operator(), "POST /v1/effects/"+id+"/compensate", key, `{"reason":"In error."}`, status, "")).ID)
	}
	policy := func(rules string) {
		files := rig.Support("[create_ticket]", "")
		files["support/policy.cedar"] = rules
		f.Deploy(files)
	}
	a.want(rig.Operator(), "POST /v1/effects/"+id+"/compensate", "k", `{"reason":" "}`, 400, "reason")

	t.Log("Neither a model nor a producer can order one.")
	f.Ask("undo_create_ticket", `{}`)
	f.WantResults("unknown_tool")
	forged := rig.Request("forged")
	forged.Actor, forged.Order = rig.Operator(), &run.Order{Tool: "create_ticket", Arguments: []byte(draft)}
	if f.Send(forged); len(f.Queue.Dead()) != 1 {
		t.Error("a message with an order was accepted")
	}

	asked := len(f.Model.Requests())
	policy(`forbid (principal, action == Action::"undo_create_ticket", resource);`)
	f.WantEnd(order("forbidden", 202), run.Failed, "denied_by_policy")

	t.Log("It waits for an approver, and not for the agent's pause to end.")
	policy("")
	a.want(rig.Operator(), "POST /v1/pauses", "", `{"scope":"agent","name":"support"}`, 200, "")
	approval, self := f.WantWaiting(order("k", 202)), demo.Approver()
	self.ID = rig.Operator().ID
	f.Cast(self, approval, views.Ballot{Choice: run.Approve}, 403, "self_approval")
	f.Cast(demo.Approver(), approval, views.Ballot{Choice: run.Edit, Arguments: []byte("{}")}, 400, "not edited")
	f.WantEffects("opened an issue")
	f.Decide(approval, run.Approve)
	done := order("k", 200)
	f.WantEnd(done, run.FinalAnswer, "")
	f.WantEnd(order("again", 202), run.FinalAnswer, "")
	f.WantEffects("opened an issue", "#6 is closed")

	a.wantEffects("", id, done.Effects[0].ID)
	detail := testkit.Decode[api.EffectDetail](t, a.want(rig.Operator(), "GET /v1/effects/"+id, "", "", 200, ""))
	if len(detail.Compensations) != 3 || len(f.Writes()) != 2 || len(f.Model.Requests()) != asked || done.Provenance.ModelID != "" {
		t.Errorf("after %d writes and %d model calls, the effect is %+v", len(f.Writes()), len(f.Model.Requests())-asked, detail)
	}
}

func TestTheAuditHasEveryCallAndNoText(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.Model.Play(
		Call(Use("list_payments", "{}"), Use("SECRET tool", `{"x":"SECRET"}`), Use("refund_payment", `{"payment_id":"SECRET text"}`), rig.Refund("pi_lamp", 1), rig.Refund("pi_none", 1)),
		Call(rig.Refund("pi_mug", 100)), Call(rig.Refund("pi_mug", 100), rig.Refund("pi_chair", 24000)))
	a.Stripe.Inject(sandbox.DropRequest)
	view := a.Run(rig.Request("a"))
	exported := a.want(rig.Operator(), "GET /v1/audit", "", "", 200, "")
	lines := testkit.Decode[api.AuditPage](t, exported).Calls
	var got []string
	for _, l := range lines {
		got = append(got, fmt.Sprintf("%s/%d %s %s %s %s %s", l.Tool, l.ContractVersion, l.Resource, l.Verdict, l.Status, l.Code, l.DownstreamIDs))
	}
	if want := []string{
		"list_payments/2  allow SUCCEEDED  []", "/0   REJECTED unknown_tool []", "refund_payment/3   REJECTED invalid_arguments []",
		"refund_payment/3 pi_lamp deny REJECTED denied_by_policy []", "refund_payment/3 pi_none  REJECTED not_found []",
		"refund_payment/3 pi_mug allow SUCCEEDED  [re_sandbox_1]", "refund_payment/3 pi_mug allow ALREADY_APPLIED  [re_sandbox_1]", "refund_payment/3 pi_chair escalate PENDING  []",
	}; !slices.Equal(got, want) {
		t.Fatalf("got\n%s", strings.Join(got, "\n"))
	}
	key := a.Stripe.Refunds()[0].IdempotencyKey
	if made, repeat := lines[5], lines[6]; made.IdempotencyKey != key || repeat.IdempotencyKey != key || made.AttemptID != key+".2" || repeat.AttemptID != "" ||
		made.ArgumentsHash != repeat.ArgumentsHash || made.SpanID == repeat.SpanID || lines[7].ApprovalID != view.WaitingFor[0].ID {
		t.Errorf("got %+v", lines[5:])
	}
	for _, text := range []string{"SECRET", "damaged", "cus_", "Enamel"} {
		if strings.Contains(string(exported), text) {
			t.Errorf("the audit holds %q", text)
		}
	}
}

func TestTheAuditPagesAndNamesWhatItCannotRead(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	calls := make([]Block, 400)
	for i := range calls {
		calls[i] = Use("none", "{}")
	}
	a.Model.Follow(Call(calls...))
	var ids []string
	for i := range 5 {
		ids = append(ids, a.Run(rig.Request(fmt.Sprint(i))).ID)
	}
	testkit.Must(t, a.Runs.Commit(t.Context(), store.Write{Item: store.Item{Key: store.Key{Partition: "run#" + ids[4], Sort: "head"}, Rev: "x", Value: []byte("?")}, IfRev: store.Any}))

	first := testkit.Decode[api.AuditPage](t, a.want(rig.Operator(), "GET /v1/audit", "", "", 200, ""))
	second := testkit.Decode[api.AuditPage](t, a.want(rig.Operator(), "GET /v1/audit?cursor="+first.Next, "", "", 200, ""))
	runs := slices.CompactFunc(slices.Concat(first.Calls, second.Calls), func(a, b views.AuditLine) bool { return a.RunID == b.RunID })
	if len(first.Calls) != 1200 || len(second.Calls) != 400 || second.Next != "" || len(runs) != 4 || runs[3].RunID != ids[3] || !slices.Equal(second.Unreadable, ids[4:]) {
		t.Errorf("the pages have %d and %d calls, and cannot read %q", len(first.Calls), len(second.Calls), second.Unreadable)
	}
}
