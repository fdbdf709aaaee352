package worker_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

func inConversation(id string) run.Request {
	request := rig.Request(id)
	request.ConversationID = "c"
	return request
}

func wantPrompt(t *testing.T, r *rig.Rig, fragment string, times int) {
	t.Helper()
	if prose := r.Model.Last().Prose(); strings.Count(prose, fragment) != times {
		t.Fatalf("want %.80q %d times in the prompt:\n%.2000s", fragment, times, prose)
	}
}

func TestAConversationBelongsToOneCaller(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Model.Play(Call(Use("list_payments", "{}")))
	r.Run(inConversation("a"))
	r.Run(inConversation("b"))
	wantPrompt(t, r, "Request a", 1)
	wantPrompt(t, r, "pi_mug", 1)

	otherUser, otherTenant := inConversation("c"), inConversation("c")
	otherUser.Actor.ID, otherTenant.Actor.Tenant = "other", "other"
	for _, request := range []run.Request{otherUser, otherTenant, rig.Request("d")} {
		r.Run(request)
		wantPrompt(t, r, "Request a", 0)
	}
}

func TestRunsOfAConversationTakeTurns(t *testing.T) {
	t.Parallel()
	r := support(t)
	for _, id := range []string{"a", "b", "c"} {
		r.Call(inConversation(id).Actor, "POST /v1/runs", id, testkit.Encode(t, inConversation(id).Body))
	}
	wakeUps := r.Queue.Take()
	r.Cancel(inConversation("b").RunID())
	r.Deliver(wakeUps[2])
	if len(r.Model.Requests()) != 0 {
		t.Fatal("the third run jumped the line")
	}
	r.Deliver(wakeUps[0])
	before := r.Clock.Now()
	r.WantEnd(r.Settle(inConversation("c").RunID()), run.FinalAnswer, "")
	wantPrompt(t, r, "Request a", 1)
	wantPrompt(t, r, "Request b", 0)
	if r.Clock.Now().Sub(before).Minutes() > 4 {
		t.Error("it was left to the sweep")
	}
}

func TestSimultaneousRequestsInOneConversationAllSeeEachOther(t *testing.T) {
	t.Parallel()
	r := support(t)
	var group sync.WaitGroup
	for i := range 12 {
		group.Go(func() { r.Send(inConversation(fmt.Sprint(i))) })
	}
	group.Wait()
	for i := range 12 {
		r.WantEnd(r.Settle(inConversation(fmt.Sprint(i)).RunID()), run.FinalAnswer, "")
	}
	wantPrompt(t, r, "Request ", 12)
	if len(r.Model.Requests()) != 12 {
		t.Errorf("%d model calls", len(r.Model.Requests()))
	}
}

func TestAFollowUpGoesAheadOfAWaitingRunAndCannotDuplicateIt(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Model.Play(Call(rig.Refund("pi_chair", 24000)))
	waiting := r.Run(inConversation("a"))

	r.Model.Play(Call(Use("refund_payment", `{"payment_id":"pi_chair","amount_minor":24000,"currency":"GBP","reason":"again"}`)))
	r.WantEnd(r.Run(inConversation("b")), run.FinalAnswer, "")
	wantPrompt(t, r, "awaiting_approval", 1)
	r.WantResults("approval_pending")

	r.Decide(r.WantWaiting(r.View(waiting.ID)), run.Approve)
	r.WantEnd(r.Settle(waiting.ID), run.FinalAnswer, "")
	r.Run(inConversation("c"))
	wantPrompt(t, r, "awaiting_approval", 0)
	wantPrompt(t, r, "Request a", 1)
	wantPrompt(t, r, r.Bank.Refunds()[0].ID, 1)
	r.WantRefunds(1, 1)
}

func TestF15BlockedInputIsLeftOutOfLaterTurns(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Model.Play(Call(rig.Refund("pi_mug", 100)), Response{Stop: "guardrail_intervened", Content: []Block{Text("Blocked.")}})
	r.WantEnd(r.Run(inConversation("blocked")), run.Refused, "guardrail_intervened")
	r.WantEnd(r.Run(inConversation("b")), run.FinalAnswer, "")
	wantPrompt(t, r, "Request blocked", 0)
	wantPrompt(t, r, r.Bank.Refunds()[0].ID, 1)
}

func TestF18LargeResultsAndLongConversations(t *testing.T) {
	t.Parallel()
	t.Run("a result past the item limit", func(t *testing.T) {
		r := echoing(t, "context: {result_bytes: 1000000}")
		r.Model.Follow(Call(Use("echo", `{"text":"0123456789","times":50000}`)))
		r.DieAt(rig.AfterModel, 2)
		r.WantEnd(r.Run(inConversation("a")), run.FinalAnswer, "")
		r.Run(inConversation("b"))
		wantPrompt(t, r, "0123456789", 50_000)
	})
	t.Run("an answer past the item limit", func(t *testing.T) {
		r := support(t)
		r.Model.Play(Say(strings.Repeat("a", 500_000)))
		if view := r.Run(rig.Request("a")); len(view.Output) < 500_000 {
			t.Errorf("the output is %d bytes", len(view.Output))
		}
	})
	t.Run("a conversation that outgrows its history bound", func(t *testing.T) {
		r := echoing(t, "context: {compact_bytes: 16000000}")
		for i := range 6 {
			request := inConversation(fmt.Sprint(i))
			request.Input += strings.Repeat(" word", 256<<10/5)
			r.WantEnd(r.Run(request), run.FinalAnswer, "")
		}
		wantPrompt(t, r, "Request 2", 0)
		wantPrompt(t, r, "Request 3", 1)
		wantPrompt(t, r, "left out", 1)
	})
	t.Run("more turns than one page", func(t *testing.T) {
		r := support(t)
		for i := range 40 {
			r.Run(inConversation(fmt.Sprint(i)))
		}
		wantPrompt(t, r, "Request ", 40)
	})
}
