package worker_test

import (
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/test/bank"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/client/api"
	"interlock/shared/contract"
)

var refundStatus = regexp.MustCompile(`"tool":"refund_payment".*?"status":"(\w+)"`)

// wholeCeiling ends request a with a refund of the day's whole ceiling, to which the bank answers with a fault.
func wholeCeiling(t *testing.T, calling func(...Response) scripts, fault bank.Fault) (scene, run.View) {
	s := newScene(t, withClerk())
	s.script(calling(Call(rig.Refund("pi_kettle", 1000))))
	s.Bank.Inject(fault)
	id := s.Send(inConversation("a"))
	s.elapse(time.Hour)
	return s, s.get(id)
}

func itself(calls ...Response) scripts { return scripts{"a": calls} }

// wantLastWord requires that all who were told of a run's one effect now know whether it happened.
func (s scene) wantLastWord(ended run.View, status actions.Status) {
	s.t.Helper()
	effect, happened := ended.Effects[0].ID, status == actions.Succeeded
	detail := testkit.Decode[api.EffectDetail](s.t, s.Want(rig.Operator(), "GET /v1/effects/"+effect, "", "", http.StatusOK, ""))
	listed := strings.Contains(string(s.Want(rig.Operator(), "GET /v1/effects", "", "", http.StatusOK, "")), effect)
	if detail.Status == contract.Uncertain || (detail.Status == contract.Succeeded) != happened || listed != happened {
		s.t.Fatalf("the effect is %s, and listed: %v", detail.Status, listed)
	}
	s.wantCounts(ended.ID, views.RunUpdated, actions.Count(s.wantActions(ended.ID, status)))

	now := s.get(ended.ID)
	now.Actions = ended.Actions
	if testkit.Encode(s.t, now) != testkit.Encode(s.t, ended) {
		s.t.Errorf("more than the actions changed: %s", testkit.Encode(s.t, now))
	}

	s.script(scripts{"room": {Call(rig.Refund("pi_mug", 1000))}})
	if full := s.Run(rig.Request("room")).Status == run.Waiting; full != happened {
		s.t.Errorf("the ceiling is full: %v", full)
	}

	next := s.Run(inConversation("next"))
	prose := s.prompt("next").Prose()
	if said := refundStatus.FindAllStringSubmatch(prose, -1); len(said) == 0 || said[len(said)-1][1] != string(detail.Status) {
		s.t.Errorf("the next turn is not last told %s:\n%s", detail.Status, prose)
	}
	s.Replay(next.ID)
}

func TestF31APendingRefundThatFailsIsFollowedEverywhere(t *testing.T) {
	t.Parallel()
	byEither(t, func(t *testing.T, calling func(...Response) scripts) {
		s, ended := wholeCeiling(t, calling, bank.PendRefund)
		s.Bank.Move("pending", "failed")
		s.elapse(20 * time.Minute)
		s.wantLastWord(ended, actions.Failed)
		if len(ended.Actions) != 1 || !ended.Actions[0].Pending || s.get(ended.ID).Actions[0].Code != "refund_failed" {
			t.Errorf("the actions were %+v, and are %+v", ended.Actions, s.get(ended.ID).Actions)
		}
	})
}

func TestF31APersonsSettlingIsFollowedEverywhere(t *testing.T) {
	t.Parallel()
	type settling struct {
		choice run.Choice
		status actions.Status
	}
	each(t, map[string]settling{"it happened": {run.Happened, actions.Succeeded}, "it did not": {run.DidNotHappen, actions.Failed}}, func(t *testing.T, c settling) {
		byEither(t, func(t *testing.T, calling func(...Response) scripts) {
			s, ended := wholeCeiling(t, calling, bank.StoredError)
			s.Decide(s.Pending()[0].Approval, c.choice)
			s.elapse(time.Minute)
			s.wantLastWord(ended, c.status)
		})
	})
}

func TestF31AFailureIsFollowedWhateverDies(t *testing.T) {
	t.Parallel()
	byEither(t, func(t *testing.T, calling func(...Response) scripts) {
		rig.AtEveryDeath(t, func(t *testing.T, arm func(*rig.Rig)) {
			s, ended := wholeCeiling(t, calling, bank.PendRefund)
			s.Bank.Move("pending", "failed")
			arm(s.Rig)
			s.elapse(2 * time.Hour)
			s.At(func(rig.Point) bool { return false })
			s.wantLastWord(ended, actions.Failed)
		})
	})
}

func TestF31AWatchOutlastsAnOutageAndEndsWhenTheRefundIsFinal(t *testing.T) {
	t.Parallel()
	s, ended := wholeCeiling(t, itself, bank.PendRefund)
	s.Outages.Bank.Begin(http.StatusServiceUnavailable, anyRequest)
	s.elapse(time.Hour)
	s.Outages.Bank.End()
	if !s.wantActions(ended.ID, actions.Succeeded)[0].Pending || s.Outages.Bank.Refused() == 0 {
		t.Fatal("the refund is not watched")
	}
	s.Bank.Move("pending", "succeeded")
	s.elapse(time.Hour)
	if s.wantActions(ended.ID, actions.Succeeded)[0].Pending {
		t.Error("the refund is still pending")
	}
	s.Outages.Bank.Begin(http.StatusServiceUnavailable, anyRequest)
	before := s.Outages.Bank.Refused()
	s.elapse(5 * day)
	if asked := s.Outages.Bank.Refused() - before; asked > 0 {
		t.Errorf("the bank was asked %d more times", asked)
	}
}

// A bank can return a refund that the bank had called a success.
func TestF31ARefundThatHadSucceededCanStillFail(t *testing.T) {
	t.Parallel()
	each(t, map[string]func(scene, string){
		"and is looked at after a week": func(s scene, _ string) { s.elapse(8 * day) },
		"or when an operator asks": func(s scene, effect string) {
			s.Want(rig.Operator(), "POST /v1/effects/"+effect+"/reconcile", "", "", http.StatusAccepted, "")
			s.Drain()
		},
	}, func(t *testing.T, look func(scene, string)) {
		s, ended := wholeCeiling(t, itself, bank.None)
		s.Bank.Move("succeeded", "failed")
		look(s, ended.Effects[0].ID)
		s.wantLastWord(ended, actions.Failed)
	})
}

func TestAPendingRefundIsWatchedWhileItsRunWaitsForAPerson(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Config{})
	s.script(scripts{"a": {Call(rig.Refund("pi_kettle", 1000)), Call(rig.Refund("pi_chair", 24000))}})
	s.Bank.Inject(bank.PendRefund)
	id := s.Run(inConversation("a")).ID
	s.Bank.Move("pending", "failed")
	s.elapse(10 * time.Minute)
	s.wantCounts(id, views.RunUpdated, actions.Count(s.wantActions(id, actions.Failed, actions.Waiting)))
	s.Run(inConversation("next"))
	if prose := s.prompt("next").Prose(); !strings.Contains(prose, "refund_failed") {
		t.Errorf("the next turn is not told:\n%s", prose)
	}
	s.Decide(s.WantWaiting(s.get(id)), run.Approve)
	wantEffects(t, s.Settle(id), contract.Succeeded)
	s.Replay(id)
}

func TestF31AFailedRefundFreesItsCeilingThoughTwoRunsWereGrantedIt(t *testing.T) {
	t.Parallel()
	s, whole := newScene(t, withClerk()), Call(rig.Refund("pi_kettle", 1000))
	s.script(scripts{"loser": {whole}, "winner": {whole}, "room": {Call(rig.Refund("pi_mug", 1000))}})
	s.Bank.Inject(bank.PendRefund)
	var overtaken atomic.Bool
	s.Outages.Lambda.Begin(http.StatusTooManyRequests, func(request contract.Request) bool {
		if executes(request) && !overtaken.Swap(true) {
			s.Send(rig.Request("winner"))
		}
		return false
	})
	loser := s.Send(rig.Request("loser"))
	s.wantActions(loser, actions.AlreadyApplied)
	s.Bank.Move("pending", "failed")
	s.elapse(20 * time.Minute)
	s.wantActions(loser, actions.Failed)
	s.wantActions(s.Run(rig.Request("room")).ID, actions.Succeeded)
}
