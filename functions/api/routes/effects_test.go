package routes_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/store"
	"interlock/internal/test/bank"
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
		cursor = page.Next
		if cursor == "" {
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
		a.want(rig.Customer(), route, "k", "{}", 403, "not_an_operator")
		a.want(rig.Approver(1), route, "k", "{}", 403, "not_an_operator")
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
	a.Bank.Inject(bank.FailRefund, bank.Throttle, bank.StoredError)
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
	requester.ID = rig.Customer().ID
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

func TestTheAuditHasEveryCallAndNoText(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.Model.Play(
		Call(Use("list_payments", "{}"), Use("SECRET tool", `{"x":"SECRET"}`), Use("refund_payment", `{"payment_id":"SECRET text"}`), rig.Refund("pi_lamp", 1), rig.Refund("pi_none", 1)),
		Call(rig.Refund("pi_mug", 100)), Call(rig.Refund("pi_mug", 100), rig.Refund("pi_chair", 24000)))
	a.Bank.Inject(bank.DropRequest)
	view := a.Run(rig.Request("a"))
	exported := a.want(rig.Operator(), "GET /v1/audit", "", "", 200, "")
	lines := testkit.Decode[api.AuditPage](t, exported).Calls
	var got []string
	for _, l := range lines {
		got = append(got, fmt.Sprintf("%s/%d %s %s %s %s %s", l.Tool, l.ContractVersion, l.Resource, l.Verdict, l.Status, l.Code, l.DownstreamIDs))
	}
	if want := []string{
		"list_payments/1  allow SUCCEEDED  []", "/0   REJECTED unknown_tool []", "refund_payment/1   REJECTED invalid_arguments []",
		"refund_payment/1 pi_lamp deny REJECTED denied_by_policy []", "refund_payment/1 pi_none  REJECTED not_found []",
		"refund_payment/1 pi_mug allow SUCCEEDED  [re_sandbox_1]", "refund_payment/1 pi_mug allow ALREADY_APPLIED  [re_sandbox_1]", "refund_payment/1 pi_chair escalate PENDING  []",
	}; !slices.Equal(got, want) {
		t.Fatalf("got\n%s", strings.Join(got, "\n"))
	}
	key := a.Bank.Refunds()[0].Key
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
