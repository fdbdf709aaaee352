package backtest_test

import (
	"fmt"
	"net/http"
	"reflect"
	"runtime"
	"testing"
	"time"

	"interlock/internal/domain/agent"
	"interlock/internal/domain/backtest"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/domain/workload"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/client/api"
	"interlock/shared/contract"
)

// upTo is an agent that may refund so much at once, and 10000 a day. It may not touch pi_lamp, and only a confirmation covers pi_mug.
func upTo(amount int, settings string) map[string]string {
	files := rig.Support("[refund_payment]", settings+"\nceilings: [{name: daily, tools: [refund_payment], per: user, period: day, money: {gbp: 10000}}]")
	files["support/policy.cedar"] = fmt.Sprintf(`@id("small") permit (principal, action, resource) when { context.arguments.amount_minor <= %d };
		forbid (principal, action, resource == Resource::"pi_lamp");`, amount)
	return files
}

type history struct {
	*rig.Rig
	t *testing.T
	n *int
}

func begin(t *testing.T, files map[string]string) history {
	t.Parallel()
	h := history{rig.New(t, rig.Config{Files: files}), t, new(0)}
	h.Bank.Sell("pi_sofa", 1_000_000, "gbp")
	return h
}

func (h history) ask(payment string, amount int) run.View {
	*h.n++
	h.Clock.Skip(time.Minute)
	h.Model.Play(Call(rig.Refund(payment, amount)))
	return h.Run(rig.Request(fmt.Sprint(*h.n)))
}

func (h history) answer(view run.View, choice run.Choice) {
	h.Decide(h.WantWaiting(view), choice)
	h.Settle(view.ID)
}

func (h history) calls() []views.Ruled {
	return testkit.Decode[api.RulingPage](h.t, h.Want(rig.Operator(), "GET /v1/rulings", "", "", http.StatusOK, "")).Calls
}

func agents(t testing.TB, files map[string]string) agent.Set {
	tools, err := contract.Load(rig.Contracts(t))
	testkit.Must(t, err)
	set, err := agent.Load(rig.Agents(t, files), tools)
	testkit.Must(t, err)
	return set
}

func (h history) judge(files map[string]string, since time.Time) (report backtest.Report, changes []backtest.Change) {
	test := backtest.New(backtest.Config{Agents: agents(h.t, files), Judged: []string{"support"}, Since: since, See: func(c backtest.Change) { changes = append(changes, c) }})
	for _, call := range h.calls() {
		test.Add(call)
	}
	return *test.Finish()["support"], changes
}

func TestThePolicyThatWasInForceChangesNothing(t *testing.T) {
	h := begin(t, upTo(5000, ""))
	late := h.ask("pi_chair", 7000)
	h.ask("pi_sofa", 4000)
	h.ask("pi_sofa", 4000)
	h.ask("pi_lamp", 100)
	h.ask("pi_mug", 1300)
	h.answer(late, run.Approve) // Only now does it fill the ceiling.
	h.answer(h.ask("pi_sofa", 100), run.Reject)
	h.Clock.Skip(24 * time.Hour)
	h.ask("pi_sofa", 101)
	report, changes := h.judge(upTo(5000, ""), time.Time{})
	same := backtest.Counts{Allowed: 2, Escalated: 2, Denied: 1, Unattended: map[string]int64{"gbp": 4101}}
	if want := (backtest.Report{Was: same, WouldBe: same, OverCeiling: 1, Unaffected: 2}); !reflect.DeepEqual(report, want) || len(changes) > 0 {
		t.Errorf("got %+v and %+v", report, changes)
	}
}

func TestAWiderPolicyIsHeldToItsCeilingsInOrderAndARejectionIsFound(t *testing.T) {
	h := begin(t, upTo(1000, ""))
	h.answer(h.ask("pi_sofa", 3000), run.Approve)
	rejected, edited := h.ask("pi_sofa", 3001), h.ask("pi_sofa", 3002)
	h.answer(rejected, run.Reject)
	h.Cast(rig.Approver(1), h.WantWaiting(edited), views.Ballot{Choice: run.Edit, Arguments: rig.Refund("pi_sofa", 5).ToolUse.Input}, http.StatusOK, "")
	h.Settle(edited.ID)
	h.answer(h.ask("pi_sofa", 3003), run.Reject) // The ceiling would have kept this from being paid.
	last := h.ask("pi_sofa", 1000)               // And this, which needed nobody then.

	report, changes := h.judge(upTo(5000, ""), time.Time{})
	var found []string
	for _, change := range changes {
		if change.Rejection != nil {
			found = append(found, change.RunID)
		}
	}
	if report.Saved != 3 || report.Added != 1 || report.OverCeiling != 2 || report.WouldBe.Unattended["gbp"] != 9003 || !reflect.DeepEqual(found, []string{rejected.ID, edited.ID}) {
		t.Errorf("got %+v, with the rejections %q", report, found)
	}
	// What was made before a period counts towards its first day's ceilings.
	h.ask("pi_sofa", 6000)
	if report, _ := h.judge(upTo(9000, ""), last.CreatedAt.Add(time.Second)); report.OverCeiling != 1 || report.Was.Escalated != 1 {
		t.Errorf("from a later time, got %+v", report)
	}
}

func TestShadowRunsFillTheCeilingsAndARepeatCountsOnce(t *testing.T) {
	h := begin(t, upTo(5000, "mode: shadow"))
	for _, amount := range []int{4000, 4000, 4001, 4002} {
		h.ask("pi_sofa", amount)
	}
	if report, _ := h.judge(upTo(5000, ""), time.Time{}); report.WouldBe.Unattended["gbp"] != 8001 || report.OverCeiling != 1 || report.Unaffected != 1 {
		t.Errorf("got %+v", report)
	}
}

func TestARequestersNoIsFoundOnlyIfTheyWouldNoLongerBeAsked(t *testing.T) {
	confirming := upTo(5000, "")
	confirming["support/policy.cedar"] = "@confirm " + confirming["support/policy.cedar"]
	h := begin(t, confirming)
	asked := h.ask("pi_sofa", 100)
	h.Cast(rig.Customer(), h.WantWaiting(asked), views.Ballot{Choice: run.Reject}, http.StatusOK, "")
	h.Settle(asked.ID)
	still, _ := h.judge(confirming, time.Time{})
	if without, _ := h.judge(upTo(5000, ""), time.Time{}); still.RejectedAllowed != 0 || without.RejectedAllowed != 1 {
		t.Errorf("with a confirmation, got %+v; without, %+v", still, without)
	}
}

func TestApprovalsAreSummedByRule(t *testing.T) {
	h := begin(t, upTo(5000, ""))
	for i, choice := range []run.Choice{run.Approve, run.Reject, run.Approve} {
		asked := h.ask("pi_sofa", 6000+i)
		h.Clock.Skip(time.Duration(i+1) * time.Hour)
		h.answer(asked, choice)
	}
	h.ask("pi_sofa", 100)
	h.Cancel(h.ask("pi_sofa", 7000).ID)
	h.Drain()
	report := workload.Report{}
	for _, call := range h.calls() {
		report.Add(call)
	}
	var got []string
	for _, r := range report.Rows() {
		got = append(got, fmt.Sprint(r.Rule, ": ", r.Asked, r.Approved, r.Rejected, r.Withdrawn, r.Open, r.MedianWaitMS/3600_000, r.LongestWaitMS/3600_000))
	}
	if want := []string{": 4 2 1 1 0 2 3", "ceiling:daily: 1 0 0 0 1 0 0"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

// It is not parallel, since it weighs the heap.
func TestALongerPeriodKeepsNoMore(t *testing.T) {
	test := backtest.New(backtest.Config{Agents: agents(t, upTo(5000, "")), Judged: []string{"support"}, See: func(backtest.Change) {}})
	at, n := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC), 0
	keptAfter := func(days int) int64 {
		for range days * 288 {
			at, n = at.Add(5*time.Minute), n+1
			call := views.Ruled{Agent: "support", Tool: "refund_payment", Actor: rig.Customer(), At: at, RequestedAt: at, Verdict: run.Escalate}
			call.Actor.ID, call.Arguments = fmt.Sprint(n), rig.Refund(fmt.Sprint("pi_", n), 100).ToolUse.Input
			call.Facts = []byte(`{"paid_minor":100,"refunded_minor":0}`)
			test.Add(call)
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&memory)
		return int64(memory.HeapAlloc)
	}
	early := keptAfter(5)
	if grown := keptAfter(50) - early; grown > 100<<10 || test.Finish()["support"].Saved != n {
		t.Errorf("ten times the calls keep %d bytes more", grown)
	}
}
