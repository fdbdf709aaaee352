package routes_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/client/api"
)

func TestAnOperatorAndNobodyElseCancelsAnotherCallersRun(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Config{})
	r.Model.Play(Call(rig.Refund("pi_chair", 24000)))
	id := r.Run(rig.Request("a")).ID
	r.Want(rig.Approver(1), "POST /v1/runs/"+id+"/cancel", "", "", http.StatusNotFound, "run_not_found")
	r.Want(rig.Operator(), "POST /v1/runs/"+id+"/cancel", "", "", http.StatusAccepted, "")
	r.WantEnd(r.Settle(id), run.Cancelled, "")
	r.Want(rig.Operator(), "POST /v1/runs/"+id+"/cancel", "", "", http.StatusOK, `"withdrawn"`)
	r.Want(rig.Operator(), "GET /v1/runs/"+id+"/journal", "", "", http.StatusOK, `"cancelled_by":"operator-1"`)
	r.Want(rig.Operator(), "GET /v1/runs/"+id, "", "", http.StatusNotFound, "run_not_found")
	r.WantRefunds(0, 0)
}

func TestAnOperatorFollowsTheirOwnRunInAnotherTenant(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Config{})
	request := rig.Request("a")
	request.Actor.ID = rig.Operator().ID // As a compensation's caller is.
	id := r.Run(request).ID
	namesake := rig.Operator()
	namesake.Roles = nil
	for _, route := range []string{"", "/events"} {
		r.Want(rig.Operator(), "GET /v1/runs/"+id+route, "", "", http.StatusOK, "final_answer")
		r.Want(namesake, "GET /v1/runs/"+id+route, "", "", http.StatusNotFound, "run_not_found")
	}
}

func TestARunIsListedAsHeldOnlyWhileItIs(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Config{})
	r.Run(rig.Request("done"))
	const agent = `{"scope":"agent","name":"support"}`
	r.Want(rig.Operator(), "POST /v1/pauses", "", agent, http.StatusOK, "")
	first, second := r.Run(rig.Request("a")).ID, r.Run(rig.Request("b")).ID
	wantHeld := func(want ...string) {
		t.Helper()
		var got []string
		for _, listed := range testkit.Decode[api.ActivityPage](t, r.Want(rig.Operator(), "GET /v1/activity?held=true", "", "", http.StatusOK, "")).Runs {
			got = append(got, listed.ID)
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("the held runs are %q, want %q", got, want)
		}
	}
	wantHeld(second, first)
	r.Cancel(second)
	wantHeld(first)
	r.Want(rig.Operator(), "POST /v1/pauses/resume", "", agent, http.StatusOK, "")
	r.Drain()
	wantHeld()
}

func TestSpendingIsTodaysAndShowsTheFullestTotal(t *testing.T) {
	t.Parallel()
	files := rig.Support("[refund_payment]", `ceilings: [{name: each, tools: [refund_payment], per: user, period: day, money: {gbp: 5000}},
  {name: shop, tools: [refund_payment], per: tenant, period: day, calls: 9}]`)
	r := rig.New(t, rig.Config{Files: files})
	for i, amount := range []int{4000, 300, 700, 200} {
		request := rig.Request(fmt.Sprint(i))
		request.Actor.ID = fmt.Sprint("customer-", i%2)
		r.Model.Play(Call(rig.Refund("pi_chair", amount)))
		r.Run(request)
		if i == 0 {
			r.Clock.Skip(24 * time.Hour)
		}
	}
	got := testkit.Decode[api.Spending](t, r.Want(rig.Operator(), "GET /v1/spending", "", "", http.StatusOK, ""))
	want := api.Spending{Moved: map[string]int64{"gbp": 1200}, Ceilings: []views.Gauge{
		{Ceiling: "each", Tenant: "shop", Per: "user", Daily: true, Currency: "gbp", Used: 700, Limit: 5000},
		{Ceiling: "shop", Tenant: "shop", Per: "tenant", Daily: true, Used: 3, Limit: 9},
	}}
	if testkit.Encode(t, got) != testkit.Encode(t, want) {
		t.Errorf("the spending is %+v", got)
	}
}

func TestARunIsReadOnceHoweverManyOfItsEffectsAreListed(t *testing.T) {
	t.Parallel()
	for _, route := range []string{"GET /v1/books", "GET /v1/spending"} {
		reads := map[int]int{}
		for _, refunds := range []int{5, 20} {
			r := rig.New(t, rig.Config{Files: rig.Support("[refund_payment]", "")})
			var calls []Block
			for n := range refunds {
				calls = append(calls, rig.Refund("pi_chair", n+1))
			}
			r.Model.Play(Call(calls...))
			r.Run(rig.Request("a"))
			r.WantRefunds(refunds, refunds)
			before := r.Runs.Reads()
			r.Want(rig.Operator(), route, "", "", http.StatusOK, "gbp")
			reads[refunds] = r.Runs.Reads() - before
		}
		if reads[20] > 4*reads[5] {
			t.Errorf("%s makes %d reads for 5 refunds, and %d for 20", route, reads[5], reads[20])
		}
	}
}
