package worker_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	refundsandbox "interlock/internal/test/bank"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/shared/contract"
)

func delegating(t *testing.T, settings string) *rig.Rig {
	return rig.New(t, rig.Config{Files: clerkAndReader(settings)})
}

// clerkAndReader gives the shipped support agent, under its own policy and ceiling, a clerk who may ask a reader.
func clerkAndReader(settings string) map[string]string {
	return map[string]string{
		"support/agent.yaml": `model: global.anthropic.claude-sonnet-4-6
prompt_version: 1
tools: [list_payments, refund_payment, search_articles]
attributes: [customer_id]
ceilings: [{name: daily, tools: [refund_payment], per: user, period: day, money: {gbp: 1000}}]
sub_agents:
  clerk: {purpose: Refunds., tools: [refund_payment, delegate_to_reader]}
  reader: {purpose: Reads., tools: [search_articles, refund_payment, delegate_to_reader]}
` + settings,
		"support/clerk.md": "You are the clerk.", "support/reader.md": "You are the reader.",
	}
}

func delegateTo(name string) Response {
	return Call(Use("delegate_to_"+name, `{"task":"Refund pi_mug"}`))
}

// roles has each agent follow its own script, by the start of its prompt.
func roles(r *rig.Rig, scripts map[string][]Response) {
	r.Model.Respond(func(request Request) Response {
		role := regexp.MustCompile(`clerk|reader|shop`).FindString(*request.System[0].Text)
		if script := scripts[role]; request.Step() < len(script) {
			return script[request.Step()]
		}
		return Say("The " + role + " is done.")
	})
}

// settleAll is Settle for a run whose sub-agent may have died with the lease.
func settleAll(r *rig.Rig, id string, until run.Status) run.View {
	for range 10 {
		r.Drain()
		if r.View(id).Status == until {
			break
		}
		r.Sweep(6 * time.Minute)
	}
	return r.View(id)
}

func TestASubAgentSurvivesAnyDeathAndAnApproval(t *testing.T) {
	t.Parallel()
	rig.AtEveryDeath(t, func(t *testing.T, arm func(*rig.Rig)) {
		r := delegating(t, "")
		roles(r, map[string][]Response{"shop": {delegateTo("clerk")}, "clerk": {Call(rig.Refund("pi_chair", 24000))}})
		arm(r)
		request := inConversation("a")
		r.Send(request)
		r.Send(request)
		r.Decide(r.WantWaiting(settleAll(r, request.RunID(), run.Waiting)), run.Approve)
		view := settleAll(r, request.RunID(), run.Done)
		r.WantEnd(view, run.FinalAnswer, "")
		r.WantRefunds(1, 1)
		r.WantResults("The clerk is done.")
		wantEffects(t, view, contract.Succeeded)
		runs, _, err := r.Journal.Index.OfCaller(t.Context(), request.Actor, journal.Page{Limit: 9})
		if err != nil || len(runs) != 2 || runs[0].ParentID != view.ID || view.Usage.Steps != len(r.Model.Requests()) && view.Usage.UnconfirmedTokens == 0 {
			t.Errorf("after %d model calls the usage is %+v, and the runs are %+v", len(r.Model.Requests()), view.Usage, runs)
		}
		r.Replay(runs[0].ID)
		r.Replay(view.ID)
	})
}

// damagedParent has ended while its sub-agent waits for an approval.
func damagedParent(t *testing.T) (s scene, parentID string, asked run.Approval) {
	s = newScene(t, rig.Config{Files: clerkAndReader(""), NoTail: true})
	roles(s.Rig, map[string][]Response{"shop": {delegateTo("clerk")}, "clerk": {Call(rig.Refund("pi_chair", 24000))}})
	parent := s.Run(rig.Request("a"))
	asked = s.WantWaiting(s.View(parent.ID))
	keys := records(s.Runs, "run#"+parent.ID, "events#")
	rewrite(t, s.Runs, keys[len(keys)-1], cutShort)
	s.elapse(30 * time.Minute)
	s.WantEnd(s.get(parent.ID), run.Failed, "record_corrupt")
	s.wantActions(parent.ID, actions.Waiting)
	return s, parent.ID, asked
}

func TestADamagedParentLearnsWhatBecameOfItsSubAgentsAction(t *testing.T) {
	t.Parallel()
	s, parent, asked := damagedParent(t)
	s.Decide(asked, run.Approve)
	s.elapse(time.Minute)
	s.wantActions(parent, actions.Succeeded)
}

func TestADamagedParentFollowsItsSubAgentsActionToTheOneThatItJoined(t *testing.T) {
	t.Parallel()
	s, parent, asked := damagedParent(t)
	roles(s.Rig, map[string][]Response{"shop": {Call(rig.Refund("pi_chair", 20000))}})
	other := s.WantWaiting(s.Run(rig.Request("b")))
	s.Cast(rig.Approver(2), asked, edit("pi_chair", 20000), 200, "")
	s.elapse(time.Minute)
	s.Decide(other, run.Approve)
	s.elapse(time.Minute)
	s.wantActions(parent, actions.AlreadyApplied)
}

func TestADamagedParentStopsWaitingForAnActionThatItsSubAgentHasLost(t *testing.T) {
	t.Parallel()
	s, parent, asked := damagedParent(t)
	rewrite(t, s.Runs, records(s.Runs, "run#"+asked.RunID, "events#")[1], cutShort)
	s.elapse(2 * day)
	s.wantActions(asked.RunID)
	s.wantActions(parent, actions.Uncertain)
}

func TestASubAgentWakesItsParentAndFreesItsConversation(t *testing.T) {
	t.Parallel()
	r := delegating(t, "")
	roles(r, map[string][]Response{"shop": {delegateTo("clerk")}, "clerk": {Call(rig.Refund("pi_chair", 24000))}})
	start := r.Clock.Now()
	waiting := r.Run(inConversation("a"))
	r.WantEnd(r.Run(inConversation("b")), run.FinalAnswer, "")
	wantPrompt(t, r, "awaiting_approval", 1)
	r.Decide(r.WantWaiting(r.View(waiting.ID)), run.Approve)
	r.WantEnd(r.Settle(waiting.ID), run.FinalAnswer, "")
	if r.Clock.Now().Sub(start) > 25*time.Second {
		t.Error("something was left to the sweep")
	}
}

func TestASubAgentHasNoMoreAuthorityThanItsParent(t *testing.T) {
	t.Parallel()
	r := delegating(t, "")
	roles(r, map[string][]Response{
		"shop":  {Call(rig.Refund("pi_mug", 600)), delegateTo("clerk")},
		"clerk": {Call(Use("list_payments", "{}"), Use("delegate_to_reader", `{"task":"x"}`), rig.Refund("pi_lamp", 100)), Call(rig.Refund("pi_kettle", 600))},
	})
	approval := r.WantWaiting(r.Run(rig.Request("a")))
	r.WantResults("unknown_tool", "unknown_tool", "denied_by_policy")
	r.WantRefunds(1, 1)
	if !strings.Contains(approval.Reason, "ceiling") || !approval.Requester.Is(rig.Request("").Actor) {
		t.Errorf("the approval is %+v", approval)
	}
}

func TestADelegatedTaskIsNotTheUsersWord(t *testing.T) {
	t.Parallel()
	r := delegating(t, "")
	roles(r, map[string][]Response{"shop": {delegateTo("clerk")}, "clerk": {Call(rig.Refund("pi_mug", 1200))}})
	if approval := r.WantWaiting(r.Run(rig.Request("a"))); !slices.Contains(approval.Untrusted, "payment_id") {
		t.Errorf("the approval is %+v", approval)
	}
}

func TestDepthAndToolsOnlyNarrow(t *testing.T) {
	t.Parallel()
	r := delegating(t, "bounds: {depth: 2}")
	roles(r, map[string][]Response{"shop": {delegateTo("clerk")}, "clerk": {delegateTo("reader")}})
	r.WantEnd(r.Run(rig.Request("a")), run.FinalAnswer, "")
	if reader := string(r.Model.Requests()[2].ToolConfig); !strings.Contains(reader, `"name":"refund_payment"`) || strings.Contains(reader, "search_articles") || strings.Contains(reader, "delegate_to") {
		t.Errorf("the reader was offered %s", reader)
	}
}

func TestSubAgentsSpendTheirParentsBudget(t *testing.T) {
	t.Parallel()
	for bound, within := range map[string]func(run.Usage) bool{
		"steps: 9":                    func(u run.Usage) bool { return u.Steps <= 9 },
		"cost_usd: 0.5, steps: 1000":  func(u run.Usage) bool { return u.CostMicroUSD <= 500_000 },
		"tokens: 100000, steps: 1000": func(u run.Usage) bool { return u.Total() <= 100_000 },
	} {
		r, calls := delegating(t, "bounds: {"+bound+"}"), 0
		r.Model.Respond(func(request Request) (response Response) {
			calls++
			if strings.Contains(*request.System[0].Text, "the reader") {
				response = Call(Use("search_articles", fmt.Sprintf(`{"query":"x%d"}`, calls)))
			} else {
				response = Call(Use("delegate_to_reader", fmt.Sprintf(`{"task":"%d"}`, calls)))
			}
			response.Usage = map[string]int{"inputTokens": 100, "outputTokens": 4000}
			return response
		})
		if view := r.Run(rig.Request("a")); view.Status != run.Done || view.Usage.Steps != calls || calls < 5 || !within(view.Usage) {
			t.Errorf("%s: after %d model calls the run is %+v", bound, calls, view)
		}
	}
}

func TestStoppingAParentStopsItsSubAgent(t *testing.T) {
	t.Parallel()
	r := delegating(t, "")
	roles(r, map[string][]Response{"shop": {delegateTo("clerk")}, "clerk": {Call(rig.Refund("pi_mug", 100)), Call(rig.Refund("pi_chair", 24000))}})
	waiting := r.Run(rig.Request("a"))
	r.Cancel(waiting.ID)
	view := r.Settle(waiting.ID)
	r.WantEnd(view, run.Cancelled, "")
	r.WantEnd(r.View(waiting.WaitingFor[0].RunID), run.Cancelled, "")
	wantEffects(t, view, contract.Succeeded)
	if len(r.Pending()) > 0 {
		t.Error("its approval is still open")
	}
}

func TestASubAgentsUncertainEffectEndsItsParent(t *testing.T) {
	t.Parallel()
	r := delegating(t, "")
	roles(r, map[string][]Response{"shop": {delegateTo("clerk"), Call(rig.Refund("pi_kettle", 100))}, "clerk": {Call(rig.Refund("pi_mug", 100))}})
	r.Bank.Inject(refundsandbox.StoredError)
	view := settleAll(r, r.Send(rig.Request("a")), run.Done)
	r.WantEnd(view, run.NeedsHuman, "outcome_unknown")
	wantEffects(t, view, contract.Uncertain)
}

func TestAProducerCannotSendADelegation(t *testing.T) {
	t.Parallel()
	r, request := delegating(t, ""), rig.Request("a")
	request.Delegation = &run.Delegation{Budget: run.Bounds{Steps: 1000}}
	r.Send(request)
	if len(r.Queue.Dead()) != 1 {
		t.Error("it was accepted")
	}
}
