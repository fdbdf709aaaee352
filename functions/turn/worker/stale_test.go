package worker_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/shared/contract"
)

// sofa parks request a, in the conversation, on a refund of 200 pounds out of 500.
func sofa(t *testing.T, cfg rig.Config) (scene, run.Approval) {
	s := newScene(t, cfg)
	s.Bank.Sell("pi_sofa", 50000, "gbp")
	s.script(scripts{"a": {Call(rig.Refund("pi_sofa", 20000))}})
	return s, s.WantWaiting(s.Run(inConversation("a")))
}

// staffRefund refunds 200 pounds of the sofa behind the tools' backs.
func (s scene) staffRefund() { s.Bank.RefundByHand("pi_sofa", 20000) }

// wantAskedAgain requires a new approval, which names these changes and no others.
func (s scene) wantAskedAgain(first run.Approval, changes ...string) run.Approval {
	s.t.Helper()
	again := s.shown(s.WantWaiting(s.get(first.RunID))).Approval
	var names []string
	for _, change := range again.Changes {
		names = append(names, change.Name)
		if change.Was == change.Now {
			s.t.Errorf("%+v is no change", change)
		}
	}
	slices.Sort(names)
	if again.ID == first.ID || !slices.Equal(names, changes) {
		s.t.Fatalf("after %s it asks %s with the changes %+v, want %q", first.ID, again.ID, again.Changes, changes)
	}
	return again
}

func anyRequest(*http.Request) bool { return true }

func posts(request *http.Request) bool { return request.Method == http.MethodPost }

func executes(request contract.Request) bool { return request.Op == contract.Execute }

func TestF23AnApproverIsAskedAgainAndShownWhatChanged(t *testing.T) {
	t.Parallel()
	s, first := sofa(t, rig.Config{})
	s.staffRefund()
	s.Decide(first, run.Approve)
	s.Drain()
	s.wantPaid("[20000]")
	again := s.wantAskedAgain(first, "facts.refunded_minor", "preview")
	if !slices.Contains(again.Changes, run.Change{Name: "facts.refunded_minor", Was: "0", Now: "20000"}) ||
		!slices.Contains(again.Changes, run.Change{Name: "preview", Was: first.Preview, Now: again.Preview}) {
		t.Errorf("the approver is shown %+v", again.Changes)
	}
	if changes := s.get(first.RunID).WaitingFor[0].Changes; len(changes) != 1 || changes[0].Name != "preview" {
		t.Errorf("the requester is shown %+v, want no facts", changes)
	}
	s.wantActions(first.RunID, actions.Waiting)

	s.Decide(first, run.Approve) // A second click on the old card.
	s.elapse(time.Minute)
	s.wantPaid("[20000]")
	s.Decide(again, run.Approve)
	s.WantEnd(s.Settle(first.RunID), run.FinalAnswer, "")
	s.wantPaid("[20000 20000]")
	s.Replay(first.RunID)
}

func TestF23AYesCoversTheFactsAndThePreviewButNothingImmaterial(t *testing.T) {
	t.Parallel()
	type change struct {
		edit  func(*billing)
		shown string
	}
	each(t, map[string]change{
		"a fact alone":       {func(b *billing) { b.Owed = 900 }, "facts.owed"},
		"the preview alone":  {func(b *billing) { b.terms = " The term is now two years." }, "preview"},
		"an immaterial fact": {func(b *billing) { b.Visits += 100 }, ""},
	}, func(t *testing.T, c change) {
		s, b := billed(t, (*billing).withFacts, true)
		s.script(scripts{"a": {moveTo("pro")}})
		asked := s.WantWaiting(s.Run(rig.Request("a")))
		b.edit(c.edit)
		s.Decide(asked, run.Approve)
		s.Drain()
		if c.shown != "" {
			b.wantWrites(t, "[]")
			s.Decide(s.wantAskedAgain(asked, c.shown), run.Approve)
			s.Drain()
		}
		b.wantWrites(t, "[pro]")
	})
}

func TestF23AChangeIsShownEvenIfPolicyWouldNowAllowTheCall(t *testing.T) {
	t.Parallel()
	s, first := sofa(t, rig.Config{})
	s.staffRefund()
	s.Deploy(rig.Support("[refund_payment]", ""))
	s.Decide(first, run.Approve)
	s.Drain()
	s.wantPaid("[20000]")
	s.wantAskedAgain(first, "facts.refunded_minor", "preview")
}

// delays each keep an approved refund from being sent, and return what ends the delay.
func delays() map[string]func(scene) (end func()) {
	return map[string]func(scene) func(){
		"a worker dies with the grant": func(s scene) func() {
			s.DieAt(rig.BeforeInvoke, 2)
			return func() {}
		},
		"the bank throttles refunds": func(s scene) func() {
			s.Outages.Bank.Begin(http.StatusTooManyRequests, posts)
			return s.Outages.Bank.End
		},
		"the bank is down": func(s scene) func() {
			s.Outages.Bank.Begin(http.StatusServiceUnavailable, anyRequest)
			return s.Outages.Bank.End
		},
		"Lambda throttles the write": func(s scene) func() {
			s.Outages.Lambda.Begin(http.StatusTooManyRequests, executes)
			return s.Outages.Lambda.End
		},
	}
}

func TestF23AChangeAfterTheYesIsShownIfTheWriteWasDelayed(t *testing.T) {
	t.Parallel()
	each(t, delays(), func(t *testing.T, delay func(scene) func()) {
		s, first := sofa(t, rig.Config{})
		s.Decide(first, run.Approve)
		end := delay(s)
		s.Drain()
		s.staffRefund()
		end()
		s.elapse(10 * time.Minute)
		s.wantPaid("[20000]")
		s.wantAskedAgain(first, "facts.refunded_minor", "preview")
	})
}

func TestF23AnUncertainWriteIsNotResentOnceItsSituationHasChanged(t *testing.T) {
	t.Parallel()
	each(t, map[string]func(scene){
		"its facts":       scene.staffRefund,
		"a later message": func(s scene) { s.post("b", "never mind") },
	}, func(t *testing.T, change func(scene)) {
		s, first := sofa(t, rig.Config{})
		s.Decide(first, run.Approve)
		s.Outages.Bank.Begin(http.StatusInternalServerError, posts)
		s.Drain()
		change(s)
		sent := s.Bank.Requests()
		s.Outages.Bank.End()
		s.elapse(time.Hour)
		if pending := s.Pending(); s.Bank.Requests() != sent || len(pending) != 1 || pending[0].ID == first.ID {
			t.Errorf("it was resent %d times, and people are asked %+v", s.Bank.Requests()-sent, pending)
		}
	})
}

func TestF23NoDeathLetsAStaleYesThrough(t *testing.T) {
	t.Parallel()
	rig.AtEveryDeath(t, func(t *testing.T, arm func(*rig.Rig)) {
		s, first := sofa(t, rig.Config{})
		s.staffRefund()
		s.Decide(first, run.Approve)
		arm(s.Rig)
		s.elapse(7 * time.Minute)
		s.wantPaid("[20000]")
		s.wantAskedAgain(first, "facts.refunded_minor", "preview")
	})
}
