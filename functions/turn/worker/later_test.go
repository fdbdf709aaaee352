package worker_test

import (
	"net/http"
	"regexp"
	"slices"
	"testing"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

// wantThread requires that an approval shows request a, and then these messages.
func (s scene) wantThread(approval run.Approval, later ...string) views.Case {
	s.t.Helper()
	const request = "Request a"
	shown := s.shown(approval)
	if shown.Request != request || !slices.Equal(shown.LaterMessages, later) {
		s.t.Fatalf("the approver is shown %q and then %q, want %q and then %q", shown.Request, shown.LaterMessages, request, later)
	}
	return shown
}

// cardVersion changes when an approval's card needs refreshing.
func (s scene) cardVersion(approval run.Approval) string {
	c, err := s.Approve.Case(s.t.Context(), approval.Requester.Tenant, approval.ID)
	testkit.Must(s.t, err)
	return c.Version()
}

func TestF25AYesCountsOnlyWithEveryLaterMessageShown(t *testing.T) {
	t.Parallel()
	yes := views.Ballot{Choice: run.Approve}
	s, first := sofa(t, rig.Config{})
	before, card := s.wantThread(first), s.cardVersion(first)
	stranger := inConversation("stranger")
	stranger.Actor.ID = "customer-2"
	s.Run(stranger)
	s.Run(rig.Request("elsewhere"))
	s.post("b", "never mind")
	s.Drain()
	second, secondCard := s.wantThread(first, "Request b: never mind"), s.cardVersion(first)
	s.post("c", "do refund it")
	third := s.wantThread(first, "Request b: never mind", "Request c: do refund it")

	for _, stale := range []views.Case{before, second} {
		s.Cast(rig.Approver(1), stale.Approval, yes, http.StatusConflict, "digest_mismatch")
		s.Cast(rig.Approver(1), stale.Approval, edit("pi_sofa", 100), http.StatusConflict, "digest_mismatch")
	}
	if card == secondCard || secondCard == s.cardVersion(first) {
		t.Error("a card would not be refreshed")
	}
	for _, listed := range []run.Approval{s.Pending()[0].Approval, s.get(first.RunID).WaitingFor[0]} {
		if listed.Digest != third.Digest || len(listed.LaterMessages) != 2 {
			t.Errorf("a list shows %+v", listed)
		}
	}
	s.Drain()
	s.wantPaid("[]")
	s.Decide(third.Approval, run.Approve)
	s.WantEnd(s.Settle(first.RunID), run.FinalAnswer, "")
	s.wantPaid("[20000]")
}

func TestF25NoYesCountsOnceALaterMessageIsErased(t *testing.T) {
	t.Parallel()
	// An erasure takes a caller's runs one at a time, and can be cut short.
	const unshown = "[Further messages that cannot be shown: "
	type erasure struct {
		request string
		shown   []string
	}
	each(t, map[string]erasure{
		"the first": {"b", []string{unshown + "2]"}},
		"the last":  {"c", []string{"Request b", unshown + "1]"}},
	}, func(t *testing.T, e erasure) {
		s, first := sofa(t, rig.Config{})
		s.Run(inConversation("b"))
		s.Run(inConversation("c"))
		_, err := s.Journal.Retention.OrderErasure(t.Context(), inConversation(e.request).RunID(), s.Clock.Now())
		testkit.Must(t, err)
		s.Sweep(time.Minute)
		s.Drain()

		shown := s.wantThread(first, e.shown...)
		s.Cast(rig.Approver(1), shown.Approval, views.Ballot{Choice: run.Approve}, http.StatusConflict, "thread_incomplete")
		s.Decide(shown.Approval, run.Reject)
		s.wantPaid("[]")
	})
}

func TestF25ANoCountsWithoutTheLaterMessage(t *testing.T) {
	t.Parallel()
	s, first := sofa(t, rig.Config{})
	s.post("b", "please hurry")
	s.wantThread(first, "Request b: please hurry")
	s.Decide(first, run.Reject)
	s.Drain()
	s.wantTold("a", "approval_rejected")
}

func TestF25AMessageBetweenTheYesAndTheWriteIsShown(t *testing.T) {
	t.Parallel()
	cases := delays()
	cases["the wake-up is lost"] = func(s scene) func() {
		s.Queue.Take()
		return func() {}
	}
	each(t, cases, func(t *testing.T, delay func(scene) func()) {
		s, first := sofa(t, rig.Config{})
		s.Decide(first, run.Approve)
		end := delay(s)
		s.Drain()
		s.post("b", "never mind")
		end()
		s.elapse(10 * time.Minute)
		s.wantPaid("[]")
		again := s.wantAskedAgain(first, "later_messages")
		s.Decide(s.wantThread(again, "Request b: never mind").Approval, run.Approve)
		s.Drain()
		s.wantPaid("[20000]")
	})
}

func TestF25EachOfTwoApproversMustSeeTheLaterMessage(t *testing.T) {
	t.Parallel()
	yes := views.Ballot{Choice: run.Approve}
	s, first := sofa(t, rig.Config{Files: demand(2)})
	s.Cast(rig.Approver(1), first, yes, http.StatusOK, `"awaiting_approvers":1`)
	s.post("b", "never mind")
	shown := s.shown(first)
	s.Cast(rig.Approver(2), shown.Approval, yes, http.StatusOK, `"awaiting_approvers":1`)
	s.Drain()
	s.wantPaid("[]")
	if len(shown.ApprovedBy) != 0 {
		t.Errorf("the card still credits %q", shown.ApprovedBy)
	}
	s.Cast(rig.Approver(1), shown.Approval, yes, http.StatusOK, "")
	s.Drain()
	s.wantPaid("[20000]")
}

func TestF25ASubAgentsApprovalShowsTheRequestersWords(t *testing.T) {
	t.Parallel()
	s := newScene(t, withClerk())
	s.script(scripts{"a": {askClerk()}, "clerk": {Call(rig.Refund("pi_chair", 24000))}})
	first := s.WantWaiting(s.Run(inConversation("a")))
	s.post("b", "never mind")
	shown := s.wantThread(first, "Request b: never mind")
	s.Cast(rig.Approver(1), first, views.Ballot{Choice: run.Approve}, http.StatusConflict, "digest_mismatch")
	s.Decide(shown.Approval, run.Approve)
	s.post("c", "I mean it")
	s.elapse(time.Minute)
	s.wantPaid("[]")
	s.wantAskedAgain(first, "later_messages")
}

func TestF25ErasureRemovesTheWordsThatWereShown(t *testing.T) {
	t.Parallel()
	s, first := sofa(t, rig.Config{})
	s.Decide(first, run.Approve)
	s.post("b", "marked")
	s.staffRefund()
	s.Drain()
	again := s.wantAskedAgain(first, "facts.refunded_minor", "later_messages", "preview")
	s.wantThread(again, "Request b: marked")
	if left := erase(t, s.Rig); len(left) > 0 {
		t.Fatalf("%+v are left", left)
	}
	wantNone(t, "a store or an approval", stored(s.Rig)+testkit.Encode(t, []views.Case{s.shown(first), s.shown(again)}), "marked", "Request a", "pi_sofa", "customer-1")
}

func TestOtherOpenApprovalsOnAResourceAreShown(t *testing.T) {
	t.Parallel()
	s, first := sofa(t, rig.Config{})
	alone := s.cardVersion(first)
	s.script(scripts{"b": {Call(rig.Refund("pi_sofa", 19999))}, "c": {Call(rig.Refund("pi_chair", 24000))}})
	second := s.WantWaiting(s.Run(rig.Request("b")))
	unrelated := s.WantWaiting(s.Run(rig.Request("c")))
	for _, pair := range [][2]run.Approval{{first, second}, {second, first}} {
		if others := s.shown(pair[0]).SameResource; len(others) != 1 || others[0].ID != pair[1].ID || others[0].Preview != pair[1].Preview {
			t.Fatalf("beside %s are %+v, want %s", pair[0].ID, others, pair[1].ID)
		}
	}
	if s.cardVersion(first) == alone || len(s.shown(unrelated).SameResource) > 0 {
		t.Error("the first card would not be refreshed, or another payment's has company")
	}
	s.Decide(second, run.Reject)
	s.Drain()
	if others := s.shown(first).SameResource; len(others) > 0 {
		t.Errorf("%+v is shown as open", others)
	}
}

func TestF25TurnsStayInTheOrderSent(t *testing.T) {
	t.Parallel()
	s, first := sofa(t, rig.Config{})
	s.Run(inConversation("b"))
	s.Decide(s.shown(first).Approval, run.Approve)
	s.WantEnd(s.Settle(first.RunID), run.FinalAnswer, "")
	s.Run(inConversation("c"))
	prose := s.prompt("c").Prose()
	if order := requestName.FindAllString(prose, -1); !slices.Equal(order, []string{"Request a", "Request b", "Request c"}) {
		t.Errorf("the prompt has %q", order)
	}
	wantPrompt(t, s.Rig, "re_sandbox_1", 1)
	wantPrompt(t, s.Rig, "awaiting_approval", 0)
	for _, name := range []string{"a", "b", "c"} {
		s.Replay(inConversation(name).RunID())
	}
}

func TestAMessageThatFormat1StoredIsShownToo(t *testing.T) {
	t.Parallel()
	s, first := sofa(t, rig.Config{})
	s.Run(inConversation("b"))
	s.Run(rig.Request("elsewhere"))
	numbers := regexp.MustCompile(`"messages?":\d+,`)
	for _, key := range append(records(s.Runs, "run#", "head"), records(s.Runs, "conversation#", "line")...) {
		rewrite(t, s.Runs, key, func(value []byte) []byte { return numbers.ReplaceAll(value, nil) })
	}
	s.Run(inConversation("c"))
	s.wantThread(first, "Request b", "Request c")
	s.Cast(rig.Approver(1), first, views.Ballot{Choice: run.Approve}, http.StatusConflict, "digest_mismatch")
}
