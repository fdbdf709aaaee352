package worker_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	refundsandbox "interlock/internal/test/bank"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

func TestErasureLeavesNothingOfAMessageThatIsBeingAnswered(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		"in the commit": strings.Repeat("marked ", 10_500),
		"ahead of it":   strings.Repeat("marked<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<< ", 7000), // Six bytes of JSON each.
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for nth := 2; ; nth++ { // At the first, there is no run yet.
				r, request := support(t), inConversation("a")
				request.Input = text
				r.Model.Follow(Say(strings.Repeat("marked ", 10_500)))
				overtaken := meanwhile(r, nth, func() { erase(t, r) })
				r.Send(request)
				if !overtaken() {
					return
				}
				wantNone(t, fmt.Sprint("a store, erased at boundary ", nth), stored(r), "marked")
			}
		})
	}
}

func TestARequestThatWasNeverAcceptedLeavesNothing(t *testing.T) {
	t.Parallel()
	rig.AtEveryDeath(t, func(t *testing.T, arm func(*rig.Rig)) {
		r, request := support(t), rig.Request("a")
		request.Input = strings.Repeat("marked ", 10_500)
		arm(r)
		r.Send(request)
		r.At(func(rig.Point) bool { return false })
		erase(t, r)
		wantNone(t, "a store", stored(r), "marked")
	})
}

func TestADecisionThatRacesAnErasureKeepsNoWords(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Model.Play(Call(rig.Refund("pi_chair", 24000)))
	approval := r.WantWaiting(r.Run(rig.Request("a")))
	r.Decisions.BeforeNextCommit(func() { erase(t, r) })
	r.Call(rig.Approver(1), "POST /v1/approvals/"+approval.ID+"/decision", "",
		testkit.Encode(t, views.Ballot{Choice: run.Reject, Digest: approval.Digest, Reason: "marked"}))
	wantNone(t, "a store", stored(r), "marked", "customer-1")
}

func TestAnErasureReachesADecisionThatOvertookIt(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Model.Play(Call(rig.Refund("pi_chair", 24000)))
	r.Want(rig.Request("a").Actor, "POST /v1/runs", "a", `{"agent":"support","input":"Refund my chair"}`, 202, "")
	r.Runs.BeforeNextCommit(func() {
		r.Drain()
		r.Cast(rig.Approver(1), r.Pending()[0].Approval, views.Ballot{Choice: run.Reject, Reason: "marked"}, 200, "")
	})
	r.Want(rig.Operator(), "POST /v1/subjects/erase", "", customer, 200, "")
	r.Drain()
	wantNone(t, "a store", stored(r), "marked", "Refund my chair")
}

func TestAnAnswerAboutAnErasedCallersEffectKeepsNoWords(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Bank.Inject(refundsandbox.StoredError)
	r.Model.Play(Call(rig.Refund("pi_mug", 100)))
	r.Send(rig.Request("a"))
	r.Want(rig.Operator(), "POST /v1/subjects/erase", "", customer, 200, "")
	r.WantEnd(r.Settle(rig.Request("a").RunID()), run.NeedsHuman, "outcome_unknown")
	r.Cast(rig.Approver(1), r.Pending()[0].Approval, views.Ballot{Choice: run.Happened, Reason: "marked"}, 200, "")
	r.Drain()
	r.Sweep(time.Minute)
	r.Drain()
	wantNone(t, "a store", stored(r), "marked", "customer-1")
}

func TestAnExpiryTakesNoChunkFromALaterTurn(t *testing.T) {
	t.Parallel()
	for nth := 1; ; nth++ {
		r, first, second := support(t), inConversation("a"), inConversation("b")
		first.Input = strings.Repeat("the same long words ", 4000)
		second.Input = first.Input
		r.Run(first)
		r.Clock.Skip(91 * day)
		overtaken := meanwhile(r, nth, func() {
			r.Sweep(0)
			r.Drain()
		})
		r.Run(second)
		r.Sweep(0)
		r.Drain()

		head, err := r.Journal.Head(t.Context(), second.RunID())
		testkit.Must(t, err)
		spec := run.Spec{Bounds: run.Bounds{HistoryBytes: 1 << 20}, Context: run.Context{CompactTurns: 10}}
		history, historyErr := r.Journal.Conversations.History(t.Context(), head, head.Turn, spec)
		evidence, evidenceErr := r.Journal.Conversations.Evidence(t.Context(), head, head.Turn, spec)
		if len(history.Turns) != 1 || len(evidence) != 1 {
			t.Fatalf("an expiry at boundary %d left %d turns (%v) and the evidence of %d (%v)", nth, len(history.Turns), historyErr, len(evidence), evidenceErr)
		}
		if !overtaken() {
			return
		}
	}
}

func TestAnErasureThatIsTriedAgainLeavesLaterTurns(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Model.Play(Call(rig.Refund("pi_mug", 100)))
	r.Run(inConversation("a"))
	r.Outages.Lambda.Begin(429, func(contract.Request) bool { return true })
	erase(t, r)
	r.Outages.Lambda.End()
	r.Run(inConversation("b"))
	r.Sweep(2 * time.Hour)
	r.Drain()
	r.Run(inConversation("c"))
	wantPrompt(t, r, "Request b", 1)
}

// talkative summarizes every few turns, and its summaries repeat all that they were given.
func talkative(t *testing.T) *rig.Rig {
	r := rig.New(t, rig.Config{Files: rig.Support("[refund_payment]", "retention: 10d\ncontext: {compact_turns: 5}")})
	telling := regexp.MustCompile(`marked-\w+|kept-\d+|\[email_\w+\]`)
	r.Model.Respond(func(request Request) Response {
		switch prose := request.Prose(); {
		case strings.Contains(prose, "Summarize all of this"):
			return Say(strings.Join(telling.FindAllString(prose, -1), " ") + " summarized")
		case request.Step() == 0 && strings.HasSuffix(prose, "Refund it"):
			return Call(Use("keep_notes", `{"goal":"marked-note"}`))
		default:
			return Say("Done.")
		}
	})
	return r
}

func talk(r *rig.Rig, from, to int) {
	for n := from; n < to; n++ {
		request := inConversation(fmt.Sprint(n))
		request.Input = fmt.Sprint("kept-", n)
		r.Run(request)
	}
}

func TestASummaryDoesNotOutliveTheTurnsThatItTellsOf(t *testing.T) {
	t.Parallel()
	r, first := talkative(t), inConversation("first")
	first.Input = "marked-input " + plantedEmail + " Refund it"
	r.Run(first)
	r.Clock.Skip(6 * day)
	talk(r, 0, 12)
	wantPrompt(t, r, "summarized", 2)

	r.Sweep(5 * day)
	r.Drain()
	wantNone(t, "a store", stored(r), "marked", plantedEmail)
	talk(r, 12, 14)
	wantNone(t, "a store, as the conversation goes on", stored(r), "marked", plantedEmail)
	if prose := r.Model.Last().Prose(); !strings.Contains(prose, "kept-4 ") || !strings.Contains(prose, " summarized") {
		t.Errorf("the turns that are left were not summarized again: %s", prose)
	}
}

func TestASummaryThatIsBeingMadeDoesNotOutliveThemEither(t *testing.T) {
	t.Parallel()
	for nth := 1; ; nth++ {
		r, first := talkative(t), inConversation("first")
		first.Input = "marked-input " + plantedEmail
		r.Run(first)
		r.Clock.Skip(6 * day)
		talk(r, 0, 4)
		r.Clock.Skip(5 * day)
		overtaken := meanwhile(r, nth, func() {
			r.Sweep(0)
			r.Drain()
		})
		talk(r, 4, 5)
		if !overtaken() {
			return
		}
		r.WantEnd(r.View(inConversation("4").RunID()), run.FinalAnswer, "")
		wantNone(t, fmt.Sprint("a store, expired at boundary ", nth), stored(r), "marked", plantedEmail)
	}
}

func TestASecretInARequestIsNeverStored(t *testing.T) {
	t.Parallel()
	const shaped, configured = "sk_live_" + "4eC39HqLyjWDarjtT1zdp7dc", "correct-horse-battery"
	r := rig.New(t, rig.Config{Secrets: []string{configured}, Files: rig.Fixture(t, "triage")})
	r.Model.Play(Call(rig.Refund("pi_chair", 24000)))
	waiting := r.Run(inConversation("a"))
	later := inConversation("b")
	later.Input, later.UntrustedInput = "My key is "+shaped, "They use "+configured
	r.WantEnd(r.Run(later), run.FinalAnswer, "")
	r.Want(later.Actor, "POST /v1/runs", later.RequestID, testkit.Encode(t, later.Body), 200, "final_answer")
	r.Want(later.Actor, "POST /v1/runs", "c", testkit.Encode(t, later.Body), 202, "")
	r.Cast(rig.Approver(1), r.WantWaiting(r.View(waiting.ID)), views.Ballot{Choice: run.Reject, Reason: "Not with " + shaped}, 200, "")

	r.Model.Follow(Call(Use("submit_output", `{"output":{"classification":"non_bug_support_question","suggested_route":"support","suggested_reply":"Hello."}}`)))
	report := rig.Request("d")
	report.Agent, report.Input = "triage", "Where does "+shaped+" go?"
	if view := r.Run(report); !strings.Contains(string(view.Output), `"original_input":"Where does [secret] go?"`) {
		t.Errorf("triage gave %s %v", view.Output, view.Error)
	}
	report.RequestID, report.Agent = "e", "no such agent"
	r.Send(report)
	wantNone(t, "a store", stored(r)+r.Queue.Dead()[0].Body, shaped, configured)
}
