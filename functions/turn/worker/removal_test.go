package worker_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/queue"
	refundsandbox "interlock/internal/test/bank"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/client/api"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

const (
	day      = 24 * time.Hour
	customer = `{"id":"customer-1","tenant":"shop"}`
)

func stored(r *rig.Rig) string {
	return r.Runs.Contents() + r.Ledger.Contents() + r.Decisions.Contents()
}

// leaveTraces puts a marked text everywhere that a caller's data goes, some of it in chunks.
func leaveTraces(r *rig.Rig) run.Request {
	request := inConversation("a")
	request.Input, request.ConversationID = "marked-input "+plantedEmail+strings.Repeat(" marked-input", 6000), "marked-conversation"
	refund := func(amount int) string {
		return fmt.Sprintf(`{"amount_minor":%d,"currency":"gbp","payment_id":"pi_chair","reason":"marked-argument"}`, amount)
	}
	r.Model.Play(Call(Use("refund_payment", refund(24000))), Call(Use("refund_payment", refund(9000))), Say(strings.Repeat("marked-answer ", 6000)))
	waiting := r.Run(request)
	r.Cast(rig.Approver(1), r.WantWaiting(waiting), views.Ballot{Choice: run.Edit, Arguments: []byte(refund(100)), Reason: "marked-reason"}, 200, "")
	r.Cast(rig.Approver(1), r.WantWaiting(r.Settle(waiting.ID)), views.Ballot{Choice: run.Reject, Reason: "marked-reason"}, 200, "")
	r.WantEnd(r.Settle(waiting.ID), run.FinalAnswer, "")
	r.WantRefunds(1, 1)
	return request
}

func orderErasure(t *testing.T, r *rig.Rig) []api.ErasingRun {
	return testkit.Decode[api.SubjectPage[api.ErasingRun]](t, r.Want(rig.Operator(), "POST /v1/subjects/erase", "", customer, 200, "unreachable")).Runs
}

// erase repeats the order, as the command does, and returns the runs that are left.
func erase(t *testing.T, r *rig.Rig) (left []api.ErasingRun) {
	for range 4 {
		left = orderErasure(t, r)
		r.Drain()
		r.ShowCards()
	}
	return left
}

func TestErasureLeavesOnlyHashesThroughAnyDeath(t *testing.T) {
	t.Parallel()
	rig.AtEveryDeath(t, func(t *testing.T, arm func(*rig.Rig)) {
		r := support(t)
		request := leaveTraces(r)
		arm(r)
		erase(t, r)
		r.Sweep(2 * time.Hour)
		if left := erase(t, r); len(left) > 0 {
			t.Fatalf("%+v are left", left)
		}
		wantNone(t, "a store", stored(r), "marked", plantedEmail, "customer-1", "cus_sandbox", "pi_chair", "re_sandbox")
		r.At(func(rig.Point) bool { return false })

		asked := len(r.Model.Requests())
		if again := r.Run(request); again.Removed != run.Erased || again.Reason != run.FinalAnswer || len(again.Effects) != 1 || len(r.Model.Requests()) != asked {
			t.Errorf("a redelivery gave %+v", again)
		}
		r.Model.Play(Call(rig.Refund("pi_chair", 100)))
		request.RequestID, request.Input = "planned again", "Refund it"
		r.Run(request)
		r.WantResults("ALREADY_APPLIED")
		r.WantRefunds(1, 1)
		wantPrompt(t, r, "marked", 0)
	})
}

func TestErasureReachesWhatADamagedJournalNoLongerNames(t *testing.T) {
	t.Parallel()
	r := support(t)
	request := leaveTraces(r)
	rewrite(t, r.Runs, records(r.Runs, "run#"+request.RunID(), "events#")[0], cutShort)
	if left := erase(t, r); len(left) > 0 {
		t.Fatalf("%+v are left", left)
	}
	wantNone(t, "a store", stored(r), "marked", plantedEmail, "customer-1", "pi_chair")
}

func TestAnErasureNeverTellsOfAnEffectWithoutItsID(t *testing.T) {
	t.Parallel()
	rig.AtEveryDeath(t, func(t *testing.T, arm func(*rig.Rig)) {
		r := support(t)
		r.Model.Play(Call(rig.Refund("pi_mug", 100)))
		id := r.Run(rig.Request("a")).ID
		if first := orderErasure(t, r); len(first) != 1 || len(first[0].Downstream) != 1 {
			t.Fatalf("the first answer is %+v", first)
		}
		arm(r)
		r.Deliver(queue.WakeUp(id))
		r.At(func(rig.Point) bool { return false })
		for _, left := range orderErasure(t, r) {
			for _, trace := range left.Downstream {
				if len(trace.IDs) != 1 || trace.IDs[0] != r.Bank.Refunds()[0].ID {
					t.Errorf("a run that is half erased told of %+v", trace)
				}
			}
		}
	})
}

func TestExportAndErasureAreOfOnePersonAndForOperators(t *testing.T) {
	t.Parallel()
	r, other := support(t), inConversation("other")
	request := leaveTraces(r)
	other.Actor.Tenant, other.Input = "bank", "someone else's"
	r.Run(other)
	r.Model.Play(Call(rig.Refund("pi_lamp", 100)), Call(rig.Refund("pi_poster", 100)))
	r.Run(rig.Request("waiting"))

	for _, route := range []string{"POST /v1/subjects/export", "POST /v1/subjects/erase", "GET /v1/runs/" + request.RunID() + "/journal"} {
		r.Want(request.Actor, route, "", customer, 403, "not_an_operator")
	}
	r.Want(rig.Operator(), "POST /v1/subjects/erase", "", `{"id":"customer-1"}`, 400, "tenant")
	exported := string(r.Want(rig.Operator(), "POST /v1/subjects/export", "", customer, 200, ""))
	for _, fragment := range []string{"marked-input", "marked-argument", "marked-answer", "marked-reason", plantedEmail, "re_sandbox", "pi_poster", "Slack"} {
		if !strings.Contains(exported, fragment) {
			t.Errorf("the export lacks %q", fragment)
		}
	}
	wantNone(t, "the export", exported, "someone else's", "cus_other")

	r.Want(rig.Operator(), "POST /v1/subjects/erase", "", customer, 200, `"system":"The bank"`)
	if left := erase(t, r); len(left)+len(r.Pending()) > 0 || !strings.Contains(stored(r), "someone else's") {
		t.Errorf("%+v are left, %+v are pending, or another's run is gone", left, r.Pending())
	}
	r.Want(request.Actor, "GET /v1/runs/"+request.RunID(), "", "", 200, `"removed":"erased"`)
	r.Want(other.Actor, "GET /v1/runs/"+request.RunID(), "", "", 404, "run_not_found")
	r.Want(rig.Operator(), "GET /v1/audit?run="+request.RunID(), "", "", 200, r.Bank.Refunds()[0].Key)
}

func TestAnUncertainEffectHoldsUpItsErasure(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Bank.Inject(refundsandbox.StoredError)
	r.Model.Play(Call(rig.Refund("pi_mug", 100)))
	r.WantEnd(r.Run(rig.Request("a")), run.NeedsHuman, "outcome_unknown")
	if left := erase(t, r); len(left) != 1 || !strings.Contains(left[0].WaitingFor, "a person") {
		t.Fatalf("%+v are left", left)
	}
	r.Decide(r.Pending()[0].Approval, run.Happened)
	r.Drain()
	r.Sweep(time.Minute)
	r.Drain()
	wantNone(t, "a store", stored(r), "customer-1", "pi_mug")
}

func TestRetention(t *testing.T) {
	t.Parallel()
	r := support(t)
	request := leaveTraces(r)
	pass := func(days time.Duration) string {
		r.Sweep(days * day)
		r.Drain()
		return stored(r)
	}
	later := request
	later.RequestID, later.Input = "later", "a later turn"
	if !strings.Contains(pass(89), "marked-answer") {
		t.Fatal("the run was removed early")
	}
	r.Run(later)

	wantNone(t, "a store, after the agent's retention", pass(2), "marked-input", "marked-answer", "marked-reason", plantedEmail)
	if view := r.Run(request); view.Removed != run.Expired || !strings.Contains(r.Ledger.Contents(), "marked-argument") {
		t.Errorf("the run is %+v, or the ledger was emptied before its contract's retention", view)
	}
	r.Want(request.Actor, "GET /v1/runs/"+request.RunID()+"/events", "", "", 404, "run_removed")
	r.Want(rig.Operator(), "GET /v1/audit", "", "", 200, `"actor":"customer-1"`)
	r.Want(rig.Operator(), "POST /v1/subjects/export", "", customer, 200, "marked-argument")
	later.RequestID = "later still"
	r.WantEnd(r.Run(later), run.FinalAnswer, "")
	wantPrompt(t, r, "a later turn", 2)

	wantNone(t, "a store, after every retention", pass(310), "marked", "a later turn", "customer-1", "pi_chair")
	r.Run(request)
	r.WantRefunds(1, 1)
}

func TestRetentionNeverCutsADedupeWindowShort(t *testing.T) {
	t.Parallel()
	effects := 0
	ship := rig.Tool(tool.Spec[lookUp, lookUp]{
		Name: "ship", Version: 1, Purpose: "Ships.", Risk: contract.Material,
		Effect: &tool.Effect{KeyFields: []string{"id"}, ResourceField: "id", Window: 30 * day},
		Execute: func(context.Context, tool.Call, lookUp) (lookUp, error) {
			effects++
			return lookUp{ID: "parcel"}, nil
		},
	})
	r := rig.New(t, rig.Config{Tools: []tool.Tool{ship}, Files: rig.Support("[ship]", "retention: 1d")})
	r.Model.Follow(Call(Use("ship", `{"id":"1"}`)))
	first := r.Run(rig.Request("a"))
	r.Sweep(29 * day)
	r.Drain()
	r.Run(rig.Request("b"))
	r.WantResults(`"ALREADY_APPLIED","output":{"id":"parcel"}`)
	if effects != 1 || r.View(first.ID).Removed != run.Expired {
		t.Errorf("%d effects, and the first run is %+v", effects, r.View(first.ID))
	}
}

func TestAWaitingRunOutlivesTheTurnsBeforeIt(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Config{Files: map[string]string{"support/agent.yaml": rig.Support("[list_payments, refund_payment, search_articles]",
		"attributes: [customer_id]\nretention: 1d")["support/agent.yaml"]}})
	r.Run(inConversation("a"))
	r.Sweep(20 * time.Hour)
	r.Model.Play(Call(Think("signed against the first turn"), rig.Refund("pi_chair", 24000)))
	waiting := r.Run(inConversation("b"))
	r.Sweep(5 * time.Hour)
	r.Drain()
	r.Decide(r.WantWaiting(waiting), run.Approve)
	r.WantEnd(r.Settle(waiting.ID), run.FinalAnswer, "")
	wantPrompt(t, r, "Request a", 0)
}

func TestErasingACallThatDidNothingLeavesAnothersEntryAlone(t *testing.T) {
	t.Parallel()
	r, other := support(t), rig.Request("b")
	r.Outages.Bank.Begin(http.StatusTooManyRequests, func(request *http.Request) bool { return request.Method == http.MethodPost })
	r.Model.Follow(Call(rig.Refund("pi_mug", 100)))
	first := r.Send(rig.Request("a"))
	r.Cancel(first)
	r.Settle(first)
	r.Outages.Bank.End()
	other.Actor.ID = "customer-2"
	r.Run(other)
	r.WantRefunds(1, 1)
	if len(erase(t, r)) > 0 || !strings.Contains(r.Ledger.Contents(), "customer-2") {
		t.Errorf("the ledger has %s", r.Ledger.Contents())
	}
}

func TestErasureReachesEveryRevisionOfALargeLedgerEntry(t *testing.T) {
	t.Parallel()
	file := rig.Tool(tool.Spec[lookUp, struct{}]{
		Name: "file", Version: 1, Purpose: "Files.", Risk: contract.Material, Effect: &tool.Effect{KeyFields: []string{"id"}, ResourceField: "id", Window: day},
		Execute: func(context.Context, tool.Call, lookUp) (struct{}, error) { return struct{}{}, nil },
	})
	r := rig.New(t, rig.Config{Tools: []tool.Tool{file}, Files: rig.Support("[file]", "")})
	r.Model.Play(Call(Use("file", `{"id":"`+strings.Repeat("marked", 20_000)+`"}`)))
	wantEffects(t, r.Run(rig.Request("a")), contract.Succeeded)
	erase(t, r)
	wantNone(t, "a store", stored(r), "marked")
}

func TestTwoWorkersCanEraseOneRunAtOnce(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Model.Play(Call(rig.Refund("pi_mug", 100)))
	id := r.Run(rig.Request("a")).ID
	var overtaken atomic.Bool
	r.At(func(p rig.Point) bool {
		if p == rig.BeforeLedger && !overtaken.Swap(true) {
			r.Deliver(queue.WakeUp(id))
		}
		return false
	})
	if left := erase(t, r); len(left) > 0 || !overtaken.Load() || strings.Contains(r.Logs.String(), "was not erased") {
		t.Errorf("%+v are left, and the log is:\n%s", left, r.Logs)
	}
}
