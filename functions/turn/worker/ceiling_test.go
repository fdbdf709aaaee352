package worker_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/test/bank"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

// settings keeps the support agent's policy, and gives it these settings in place of its ceilings.
func settings(yaml string) map[string]string {
	files := rig.Support("[list_payments, refund_payment, search_articles]", "attributes: [customer_id]\n"+yaml)
	delete(files, "support/policy.cedar")
	return files
}

// refunds asks for one refund in a run of its own, and returns the run.
type refunds struct {
	*rig.Rig
	n int
}

func (r *refunds) ask(payment string, amount int, change ...func(*run.Request)) run.View {
	r.n++
	request := rig.Request(fmt.Sprint(r.n))
	for _, f := range change {
		f(&request)
	}
	r.Model.Play(Call(rig.Refund(payment, amount)))
	return r.Run(request)
}

// nearlyFull has spent 9000 of the day's 10000.
func nearlyFull(t *testing.T) *refunds {
	r := &refunds{Rig: support(t)}
	r.ask("pi_kettle", 4500)
	r.ask("pi_chair", 4500)
	r.Bank.Sell("pi_rug", 50000, "gbp")
	return r
}

func TestFiftyConversationsNeverPassTheDailyCeiling(t *testing.T) {
	t.Parallel()
	rig.Crowd(t, rig.Config{Open: testkit.DB(t).Table})
}

func TestSplittingDoesNotGetRoundACeiling(t *testing.T) {
	t.Parallel()
	r := support(t)
	var calls []Block
	for i := range 6 {
		r.Bank.Sell(fmt.Sprint("pi_", i), 3000, "gbp")
		calls = append(calls, rig.Refund(fmt.Sprint("pi_", i), 3000))
	}
	r.Model.Play(Call(calls...))
	asked := r.WantWaiting(r.Run(rig.Request("a")))
	r.WantRefunds(3, 3)
	if !strings.Contains(asked.Reason, `"customer-per-day" (10000 minor units of gbp a day for each customer_id)`) {
		t.Errorf("the approver is told %q", asked.Reason)
	}
}

func TestACeilingIsExactAndStartsAgainEachDay(t *testing.T) {
	t.Parallel()
	r := nearlyFull(t)
	r.WantWaiting(r.ask("pi_rug", 1001))
	wantEffects(t, r.ask("pi_rug", 1000), contract.Succeeded) // The one that waits has reserved nothing.
	r.WantWaiting(r.ask("pi_mug", 1))
	r.Bank.SellIn("other", "pi_mat", 100, "gbp")
	wantEffects(t, r.ask("pi_mat", 2, func(q *run.Request) { q.Actor.Tenant = "other" }), contract.Succeeded)
	r.Clock.Skip(24 * time.Hour)
	wantEffects(t, r.ask("pi_mug", 3), contract.Succeeded)
}

func TestAnApprovedAmountMayPassACeilingAndCounts(t *testing.T) {
	t.Parallel()
	r := &refunds{Rig: support(t)}
	view := r.ask("pi_chair", 24000)
	r.Decide(r.WantWaiting(view), run.Approve)
	wantEffects(t, r.Settle(view.ID), contract.Succeeded)

	view = r.ask("pi_mug", 1)
	r.Decide(r.WantWaiting(view), run.Approve)
	wantEffects(t, r.Settle(view.ID), contract.Succeeded)
}

func TestWhatDidNotHappenIsGivenBack(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(*refunds){
		"refused downstream": func(r *refunds) {
			r.Bank.Inject(bank.FailRefund)
			r.ask("pi_rug", 1000)
		},
		"cancelled after its grant": func(r *refunds) {
			r.Model.Play(Call(rig.Refund("pi_rug", 1000)))
			r.DieAt(rig.BeforeInvoke, 2)
			id := r.Send(rig.Request("dies"))
			r.WantWaiting(r.ask("pi_mug", 1)) // Until its ticket is void, it could still be used.
			r.Cancel(id)
			r.WantEnd(r.Settle(id), run.Cancelled, "")
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := nearlyFull(t)
			fail(r)
			wantEffects(t, r.ask("pi_mug", 1000), contract.Succeeded)
			r.WantWaiting(r.ask("pi_mug", 2))
		})
	}
}

func TestAnEffectCountsOnceHoweverOftenItIsTried(t *testing.T) {
	t.Parallel()
	t.Run("retried", func(t *testing.T) {
		r := nearlyFull(t)
		r.Bank.Inject(bank.Throttle, bank.Throttle, bank.DropResponse)
		wantEffects(t, r.ask("pi_rug", 500), contract.Succeeded)
		r.ask("pi_rug", 500)
		wantEffects(t, r.ask("pi_mug", 500), contract.Succeeded)
		r.WantWaiting(r.ask("pi_mug", 1))
	})
	t.Run("by many runs at once", func(t *testing.T) {
		r := &refunds{Rig: support(t)}
		r.Model.Follow(Call(rig.Refund("pi_kettle", 4500)))
		var group sync.WaitGroup
		for i := range 20 {
			group.Go(func() { r.Send(rig.Request(fmt.Sprint("same-", i))) })
		}
		group.Wait()
		for i := range 20 {
			r.WantEnd(r.Settle(rig.Request(fmt.Sprint("same-", i)).RunID()), run.FinalAnswer, "")
		}
		wantEffects(t, r.ask("pi_chair", 5000), contract.Succeeded)
		r.WantWaiting(r.ask("pi_mug", 501))
		r.WantRefunds(2, 2)
	})
}

func TestAGrantFromYesterdayCountsToday(t *testing.T) {
	t.Parallel()
	r := &refunds{Rig: support(t)}
	r.Model.Play(Call(rig.Refund("pi_kettle", 4500)))
	r.DieAt(rig.BeforeInvoke, 2)
	id := r.Send(rig.Request("dies"))
	r.Clock.Skip(24 * time.Hour)
	wantEffects(t, r.Settle(id), contract.Succeeded)
	r.ask("pi_chair", 5000)
	r.WantWaiting(r.ask("pi_mug", 501))
}

func TestEachScopeKeepsItsOwnTotal(t *testing.T) {
	t.Parallel()
	otherUser := func(q *run.Request) { q.Actor.ID = "customer-2" }
	for _, c := range []struct {
		ceiling, payment string
		change           func(*run.Request)
		waits            bool
	}{
		{"per: user, period: day, money: {GBP: 150}", "pi_kettle", otherUser, false},
		{"per: user, period: day, money: {GBP: 150}", "pi_kettle", func(*run.Request) {}, true},
		{"per: tenant, period: day, money: {gbp: 150}", "pi_kettle", otherUser, true},
		{"per: resource, period: ever, money: {gbp: 150}", "pi_kettle", otherUser, false},
		{"per: resource, period: ever, money: {gbp: 150}", "pi_mug", otherUser, true},
		{"per: tenant, period: ever, calls: 1", "pi_kettle", otherUser, true},
	} {
		t.Run(c.ceiling, func(t *testing.T) {
			r := &refunds{Rig: rig.New(t, rig.Config{Files: settings("ceilings: [{name: c, tools: [refund_payment], " + c.ceiling + "}]")})}
			wantEffects(t, r.ask("pi_mug", 100), contract.Succeeded)
			if strings.Contains(c.ceiling, "ever") {
				r.Clock.Skip(1000 * time.Hour)
			}
			if view := r.ask(c.payment, 99, c.change); (view.Status == run.Waiting) != c.waits {
				t.Errorf("the second refund is %s", view.Status)
			}
		})
	}
}

func TestAnotherCurrencyDoesNotGetRoundACeiling(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Config{Files: rig.Support("[refund_payment]", "ceilings: [{name: c, tools: [refund_payment], per: user, period: day, money: {gbp: 150}}]")})
	r.Model.Play(Call(Use("refund_payment", `{"payment_id":"pi_poster","amount_minor":1,"currency":"eur","reason":"r"}`)))
	r.WantWaiting(r.Run(rig.Request("a")))
}

type batch struct {
	Queue string `json:"queue"`
	IDs   []int  `json:"ids"`
	tool.DryRun
}

func TestRecordsAreLimitedForEachCallAndInAll(t *testing.T) {
	t.Parallel()
	closed := 0
	closer := rig.Tool(tool.Spec[batch, int]{
		Name: "close", Version: 1, Purpose: "Closes tickets.", Risk: contract.Material,
		Effect: &tool.Effect{KeyFields: []string{"queue", "ids"}, ResourceField: "queue", AmountField: "ids", Window: time.Hour, Bulk: true},
		Prepare: func(_ context.Context, _ tool.Call, in batch) (tool.Plan, error) {
			return tool.Plan{Pinned: in.IDs}, nil
		},
		Execute: func(_ context.Context, _ tool.Call, in batch) (int, error) {
			closed += len(in.IDs)
			return closed, nil
		},
	})
	files := rig.Support("[close]", "ceilings: [{name: c, tools: [close], per: user, period: day, amount: 5}]")
	files["support/policy.cedar"] += "forbid (principal, action, resource) when { context.count.ids > 3 };"
	r := rig.New(t, rig.Config{Tools: []tool.Tool{closer}, Files: files})
	batches := [][]int{{1, 2, 3, 4}, {1, 2, 3}, {4, 5}, {6}}
	r.Model.Respond(func(request Request) Response { // A dry run, and then the call.
		return Call(Use("close", testkit.Encode(t, batch{"q", batches[request.Step()/2], tool.DryRun{PreviewID: request.PreviewID()}})))
	})
	r.WantWaiting(r.Run(rig.Request("a")))
	if closed != 5 {
		t.Errorf("%d tickets were closed", closed)
	}
}

func TestTheWidestReplyFitsInItsCommits(t *testing.T) {
	t.Parallel()
	yaml, limits := "ceilings:\n", "user:\n"
	for i := range 8 {
		yaml += fmt.Sprintf("  - {name: c%d, tools: [refund_payment], per: user, period: day, calls: 100}\n", i)
		limits += fmt.Sprintf("  - {%s: 1000, per: %dh}\n", []string{"tool_calls", "model_usd"}[i%2], i+1)
	}
	files := settings(yaml)
	files["limits.yaml"] = limits
	for _, first := range []int{100, 9000} {
		r, calls := rig.New(t, rig.Config{Files: files}), []Block{rig.Refund("pi_chair", first)}
		for i := range 24 {
			calls = append(calls, rig.Refund("pi_chair", 6000+i))
		}
		r.Model.Play(Call(calls...))
		view := r.Run(inConversation("a"))
		if len(view.WaitingFor)+len(view.Effects) != 25 {
			t.Fatalf("the run is %+v", view)
		}
		for i, approval := range view.WaitingFor {
			r.Decide(approval, []run.Choice{run.Approve, run.Reject}[min(i, 1)])
		}
		if again := r.Settle(view.ID); first == 100 { // The first refund changed what the others' approvers were shown.
			r.Decide(r.WantWaiting(again), run.Approve)
		}
		r.WantEnd(r.Settle(view.ID), run.FinalAnswer, "")
	}
}
