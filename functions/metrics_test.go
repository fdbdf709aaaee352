package functions_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"interlock/functions/sweep/sweep"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/store"
	"interlock/internal/test/bank"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/slackapi"
	"interlock/internal/test/stack"
	"interlock/internal/test/testkit"
)

// troubledDay has each thing happen that the template counts, and checks the counts.
func troubledDay(t *testing.T) *rig.Rig {
	bus, requests := &rig.Bus{}, 0
	files := rig.Support("[refund_payment]", "bounds: {steps: 3}\napproval: {expires: 1h}")
	files["slack.yaml"] = slackapi.Settings
	files["support/policy.cedar"] = `permit (principal, action, resource) when { context.arguments.amount_minor < 5000 };
		forbid (principal, action, resource) when { context.arguments.amount_minor == 13 };`
	files["thrifty/agent.yaml"] = rig.Support("[]", "bounds: {cost_usd: 0.0001}")["support/agent.yaml"]
	files["thrifty/prompt.md"], files["thrifty/policy.cedar"] = "Be brief.", ""
	r := rig.New(t, rig.Config{Files: files, Publish: bus.Publish})
	ask := func(replies ...Response) run.View {
		r.Model.Play(replies...)
		requests++
		return r.Run(rig.Request(fmt.Sprint(requests)))
	}
	refund := func(payment string, amount int, faults ...bank.Fault) run.View {
		r.Bank.Inject(faults...)
		return ask(Call(rig.Refund(payment, amount)))
	}

	refund("pi_mug", 100, bank.Throttle)
	refund("pi_mug", 100)
	refund("pi_mug", 13)
	refund("pi_nothing", 100)
	r.WantSums(map[string]float64{
		"ToolRequests Tool=refund_payment": 4, "ToolSuccesses": 2, "ToolRetries": 1, "ToolDedupes": 1, "ToolDenials": 1, "ToolErrors": 1,
		"TaskSuccess Agent=support": 4, "TaskSteps": 8, "TaskIntervention": 0,
	})

	r.Slack.Inject("chat.postMessage", "not_in_channel")
	for i, choice := range []run.Choice{run.Approve, run.Reject, ""} {
		waiting := refund("pi_chair", 6000+i)
		if choice != "" {
			r.Cast(rig.Approver(1), r.WantWaiting(waiting), views.Ballot{Choice: choice, Reason: "So."}, http.StatusOK, "")
		}
		r.Sweep(2 * time.Hour)
		r.Settle(waiting.ID)
	}
	r.WantSums(map[string]float64{"TaskIntervention": 3, "ApprovalRejections": 1, "ApprovalsExpired": 1, "CardFailures": 1, "ToolErrors": 1})

	refund("pi_mug", 200, bank.DropResponse)
	unsettled := refund("pi_kettle", 100, bank.StoredError)
	r.Sweep(20 * time.Minute)
	r.Decide(r.Pending()[0].Approval, run.DidNotHappen)
	r.Settle(unsettled.ID)
	r.WantSums(map[string]float64{"UncertainEffects": 2, "ReconciledApplied": 1, "EffectsReferred": 1, "ReconciledNotApplied": 1})

	cached := Say("Done.")
	cached.Usage = map[string]int{"inputTokens": 1, "outputTokens": 1, "cacheReadInputTokens": 300, "cacheWriteInputTokens": 40}
	ask(cached)
	r.WantSums(map[string]float64{"CacheReadTokens": 300, "CacheWriteTokens": 40})

	ask(Fail(http.StatusForbidden, "AccessDeniedException"))
	ask(Call(rig.Refund("pi_mug", 1)), Call(rig.Refund("pi_mug", 2)), Call(rig.Refund("pi_mug", 3)))
	ask(Call(rig.Refund("pi_mug", 13)), Call(rig.Refund("pi_mug", 13)), Call(rig.Refund("pi_mug", 13)))
	poor := rig.Request("poor")
	poor.Agent = "thrifty"
	bus.Down.Store(true)
	r.Run(poor)
	r.WantSums(map[string]float64{
		"ModelErrors": 1, "TaskErrors": 2, "LimitHits": 2, "BudgetAborts Agent=thrifty": 1, "AnnouncementFailures": 1,
		"RunsEnded": float64(requests + 1), "RunsEnded Reason=cost_limit": 1, "RunsEnded Reason=needs_human": 1,
	})
	return r
}

func refusedKey(t *testing.T) *rig.Rig {
	r := rig.New(t, rig.Config{})
	r.Outages.Bank.Begin(http.StatusUnauthorized, func(*http.Request) bool { return true })
	r.Model.Play(Call(rig.Refund("pi_mug", 100)))
	r.Run(rig.Request("a"))
	r.WantSums(map[string]float64{"CredentialFailures Tool=refund_payment": 1})
	return r
}

func brokenTable(t *testing.T) *rig.Rig {
	db := testkit.DB(t)
	r := rig.New(t, rig.Config{Open: db.Table})
	testkit.Must(t, db.Close())
	r.Call(rig.Operator(), "GET /v1/activity", "", "")
	r.WantSums(map[string]float64{"ApiErrors": 1})
	return r
}

// rolledBack has a run's head as a later release would have left it.
func rolledBack(t *testing.T) *rig.Rig {
	r := rig.New(t, rig.Config{})
	r.Model.Play(Call(rig.Refund("pi_chair", 24000)))
	id := r.Run(rig.Request("a")).ID
	head, err := r.Runs.Get(t.Context(), store.Key{Partition: "run#" + id, Sort: "head"})
	testkit.Must(t, err)
	newer := store.Write{Item: head, IfRev: head.Rev}
	newer.Rev = "newer"
	newer.Value = regexp.MustCompile(`^\{"format":\d+`).ReplaceAll(head.Value, []byte(`{"format":99`))
	testkit.Must(t, r.Runs.Commit(t.Context(), newer))
	r.Deliver(fmt.Sprintf(`{"wake":%q}`, id))
	return r
}

// lostRefund is the day's verification, once the bank has lost a refund.
func lostRefund(t *testing.T) *rig.Rig {
	r := rig.New(t, rig.Config{})
	r.Model.Play(Call(rig.Refund("pi_mug", 100)))
	r.Run(rig.Request("a"))
	r.Bank.Move("succeeded", "failed")
	_, err := r.Round().Handle(t.Context(), sweep.Event{Verify: true})
	testkit.Must(t, err)
	r.Drain()
	return r
}

func TestEveryMetricThatTheTemplateNamesIsEmitted(t *testing.T) {
	emitted := map[string]bool{}
	for _, datum := range slices.Concat(troubledDay(t).Metrics(), refusedKey(t).Metrics(), brokenTable(t).Metrics(), rolledBack(t).Metrics(), lostRefund(t).Metrics()) {
		series, _, _ := strings.Cut(datum.Series, "=")
		emitted[series] = emitted[series] || datum.Value > 0
	}
	named, manual := stack.Load(t, templatePath).Metrics(t), string(testkit.Read(t, "../docs/observing.md"))
	for _, series := range named {
		if !emitted[series] {
			t.Errorf("the template names %s, which was never above zero", series)
		}
	}
	for series := range emitted {
		name := strings.Fields(series)[0]
		if !slices.ContainsFunc(named, func(s string) bool { return strings.Fields(s)[0] == name }) || !strings.Contains(manual, "`"+name+"`") {
			t.Errorf("%s is paid for, so the template must use it and docs/observing.md describe it", name)
		}
	}
}
