package worker_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/test/bank"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

func repeatOf(effect string) Response {
	return Call(Use("repeat_action", fmt.Sprintf(`{"effect_id":%q,"why":"a second mug broke"}`, effect)))
}

func oneMug() Response { return Call(rig.Refund("pi_mugs", 1200)) }

// mugs has refunded one of four mugs, in request a of the conversation, an hour ago. It returns that effect's ID.
func mugs(t *testing.T) (scene, string) {
	s := newScene(t, rig.Config{})
	s.Bank.Sell("pi_mugs", 4800, "gbp")
	s.script(scripts{"a": {oneMug()}})
	effect := s.Run(inConversation("a")).Effects[0].ID
	s.Clock.Skip(time.Hour)
	return s, effect
}

func TestF28ARepeatSaysWhichEffectDidTheWorkAndWhen(t *testing.T) {
	t.Parallel()
	s, effect := mugs(t)
	s.script(scripts{"b": {oneMug()}})
	id := s.Run(rig.Request("b")).ID
	s.wantTold("b", "ALREADY_APPLIED", `"effect_id":"`+effect+`"`, `"applied_at"`)
	at := testkit.Decode[time.Time](t, []byte(regexp.MustCompile(`"applied_at":("[^"]+")`).FindStringSubmatch(s.told("b"))[1]))
	if ago := s.Clock.Now().Sub(at); ago.Round(10*time.Minute) != time.Hour {
		t.Errorf("it is said to have been done %v ago", ago)
	}
	if entry := s.wantActions(id, actions.AlreadyApplied)[0]; entry.EffectID != effect {
		t.Errorf("the action is %+v", entry)
	}
	s.wantPaid("[1200]")
}

func TestF28APersonApprovesARepeat(t *testing.T) {
	t.Parallel()
	type repeat struct {
		request run.Request
		script  func(effect string) []Response
	}
	each(t, map[string]repeat{
		"in the run that met it":  {rig.Request("b"), func(string) []Response { return []Response{oneMug(), repeatOf("$eff")} }},
		"in the next turn":        {inConversation("b"), func(effect string) []Response { return []Response{repeatOf(effect)} }},
		"in another conversation": {rig.Request("b"), func(effect string) []Response { return []Response{repeatOf(effect)} }},
	}, func(t *testing.T, c repeat) {
		s, effect := mugs(t)
		s.script(scripts{"b": c.script(effect)})
		asked := s.shown(s.WantWaiting(s.Run(c.request))).Approval // Policy would permit a second refund of this size.
		if r := asked.Repeats; r == nil || r.EffectID != effect || r.Why != "a second mug broke" || r.AppliedAt.IsZero() ||
			asked.Tool != "refund_payment" || !strings.Contains(string(asked.Arguments), "pi_mugs") {
			t.Fatalf("the approver is shown %s", testkit.Encode(t, asked))
		}
		s.wantPaid("[1200]")
		s.Decide(asked, run.Approve)
		s.WantEnd(s.Settle(asked.RunID), run.FinalAnswer, "")
		s.wantTold("b", "SUCCEEDED", "re_sandbox_2")
		s.wantPaid("[1200 1200]")
		s.Replay(asked.RunID)
	})
}

func TestF28ARepeatIsMadeOnceWhateverDies(t *testing.T) {
	t.Parallel()
	rig.AtEveryDeath(t, func(t *testing.T, arm func(*rig.Rig)) {
		s, effect := mugs(t)
		s.script(scripts{"b": {repeatOf(effect)}})
		arm(s.Rig)
		id := s.Run(rig.Request("b")).ID
		s.Decide(s.WantWaiting(s.get(id)), run.Approve)
		s.elapse(12 * time.Minute)
		s.WantEnd(s.get(id), run.FinalAnswer, "")
		s.wantPaid("[1200 1200]")
		if entry := s.wantActions(id, actions.Succeeded)[0]; entry.Tool != "refund_payment" || entry.EffectID == effect {
			t.Errorf("the action is %+v", entry)
		}
	})
}

func TestF28OneEffectIsRepeatedOnce(t *testing.T) {
	t.Parallel()
	s, first := mugs(t)
	s.script(scripts{"b": {repeatOf(first)}, "rival": {repeatOf(first)}, "again": {repeatOf(first)}, "plain": {oneMug()}, "third": {oneMug(), repeatOf("$eff")}})
	asked := s.WantWaiting(s.Run(rig.Request("b")))
	s.Run(rig.Request("rival"))
	s.wantTold("rival", "approval_pending")
	s.Decide(asked, run.Approve)
	second := s.Settle(asked.RunID).Effects[0].ID
	for _, name := range []string{"again", "plain"} {
		s.Run(rig.Request(name))
		s.wantTold(name, "ALREADY_APPLIED", `"effect_id":"`+second+`"`)
	}
	s.wantPaid("[1200 1200]")
	s.Decide(s.WantWaiting(s.Run(rig.Request("third"))), run.Approve)
	s.Drain()
	s.wantPaid("[1200 1200 1200]")
}

func TestF28AForbiddenRepeatIsDenied(t *testing.T) {
	t.Parallel()
	s, effect := mugs(t)
	s.Deploy(map[string]string{"support/policy.cedar": `forbid (principal, action == Action::"refund_payment", resource);`})
	s.script(scripts{"b": {repeatOf(effect)}})
	id := s.Run(rig.Request("b")).ID
	s.wantTold("b", "denied_by_policy")
	s.wantActions(id, actions.Denied)
	s.wantPaid("[1200]")
}

// The first refund stands, so the plain call is still a repeat, and no way round the approver.
func TestF28ARepeatThatCameToNothingOpensNoDoor(t *testing.T) {
	t.Parallel()
	type ending struct {
		choice run.Choice
		status actions.Status
	}
	each(t, map[string]ending{"rejected": {run.Reject, actions.Rejected}, "refused downstream": {run.Approve, actions.Failed}}, func(t *testing.T, c ending) {
		s, effect := mugs(t)
		s.script(scripts{"b": {repeatOf(effect)}, "plain": {oneMug()}, "again": {repeatOf(effect)}})
		asked := s.WantWaiting(s.Run(rig.Request("b")))
		s.Bank.Inject(bank.FailRefund)
		s.Decide(asked, c.choice)
		s.Settle(asked.RunID)
		s.wantActions(asked.RunID, c.status)
		sent := s.Bank.Requests()

		s.Run(rig.Request("plain"))
		s.wantTold("plain", "ALREADY_APPLIED", effect)
		again := s.Run(rig.Request("again"))
		if c.choice == run.Reject {
			s.wantTold("again", "approval_rejected")
		} else {
			s.WantWaiting(again)
		}
		if s.Bank.Requests() != sent {
			t.Errorf("the refunds are %+v", s.Bank.Refunds())
		}
	})
}

func TestF28NobodyRepeatsAnothersEffect(t *testing.T) {
	t.Parallel()
	s, effect := mugs(t)
	s.script(scripts{"user": {repeatOf(effect)}, "tenant": {repeatOf(effect)}, "unknown": {repeatOf(effect + "9")}})
	user, tenant := inConversation("user"), inConversation("tenant")
	user.Actor.ID, tenant.Actor.Tenant = "customer-2", "bank"
	for _, request := range []run.Request{user, tenant, inConversation("unknown")} {
		s.WantEnd(s.Run(request), run.FinalAnswer, "")
		s.wantTold(request.RequestID, "effect_not_found")
	}
	wantNone(t, "another's prompt", s.prompt("user").Prose()+s.prompt("tenant").Prose(), "pi_mugs")
}
