package gate_test

import (
	"testing"
	"time"

	"interlock/internal/domain/gate"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

func barred(code string) summary {
	return summary{Verdict: gate.Deny, Barred: true, Status: contract.Rejected, Code: code}
}

func TestANoStands(t *testing.T) {
	t.Parallel()
	asked := summary{Verdict: gate.Ask, Approvers: 1}
	elsewhere := func(choice run.Choice, ago time.Duration) func(*scene) {
		return func(s *scene) {
			s.reply(use("credit", 500))
			s.declinedElsewhere(choice, ago)
		}
	}
	decideEach(t, []row{
		{"in another run", elsewhere(run.Reject, approvalTime-time.Second), barred(fault.CodeRejected)},
		{"for only as long as a yes would have", elsewhere(run.Reject, approvalTime), asked},
		{"when it was an edit", elsewhere(run.Edit, time.Minute), barred(fault.CodeRejected)},
		{"but silence binds no other run", elsewhere(run.Expire, time.Minute), asked},
		{"and nor does a withdrawal", elsewhere(run.Withdraw, time.Minute), asked},
		{"silence binds its own run for good", func(s *scene) {
			elsewhere(run.Expire, 2*approvalTime)(s)
			s.evidence.Earlier.RunID = s.State.Request.RunID()
		}, barred(fault.CodeExpired)},
		{"against a permit", func(s *scene) {
			s.reply(use("credit", 10))
			s.declinedElsewhere(run.Reject, time.Minute)
		}, summary{Verdict: gate.Deny, Rule: "small", Barred: true, Status: contract.Rejected, Code: fault.CodeRejected}},
		{"before the run that asked has read it", func(s *scene) {
			s.reply(use("credit", 500))
			s.waitingElsewhere()
			s.evidence.EarlierDecision = &run.Decision{Choice: run.Reject, At: s.now}
		}, barred(fault.CodeRejected)},
		{"before its claim has been updated", func(s *scene) {
			s.reply(use("credit", 500), use("credit", 500))
			s.prepare(1)
			s.answer(run.Decision{Choice: run.Reject})
			claim := run.Claim{RunID: s.State.Request.RunID(), ApprovalID: s.call.Decided.ID}
			s.prepare(2)
			s.evidence.Earlier = claim
		}, barred(fault.CodeRejected)},
	})
}

func TestAnOpenQuestionIsNotAskedAgainOrBypassed(t *testing.T) {
	t.Parallel()
	pending := barred(fault.CodePending)
	pending.WaitsOn = "apr_other"
	busy := summary{Verdict: gate.Retry, Status: contract.Rejected, Code: fault.CodeBusy}
	claimed := func(ago time.Duration) func(*scene) {
		return func(s *scene) {
			s.reply(use("credit", 500))
			s.evidence.Earlier = run.Claim{RunID: "run_other", At: s.now.Add(-ago)}
		}
	}
	sameState := func(joined *bool) func(*scene) {
		return func(s *scene) {
			s.reply(use("set_points", 10))
			s.waitingElsewhere()
			s.evidence.Joined = joined
		}
	}
	decideEach(t, []row{
		{"another run is waiting", func(s *scene) {
			s.reply(use("credit", 500))
			s.waitingElsewhere()
		}, pending},
		{"a permit does not get round it", func(s *scene) {
			s.reply(use("credit", 10))
			s.waitingElsewhere()
		}, summary{Verdict: gate.Deny, Rule: "small", Barred: true, Status: contract.Rejected, Code: fault.CodePending, WaitsOn: "apr_other"}},
		{"a call with a yes of its own goes on", func(s *scene) {
			s.approved(500, "grace")
			s.waitingElsewhere()
		}, summary{Verdict: gate.Grant, Approved: true, Ticket: true, Charged: 500}},
		{"another run is about to ask", claimed(time.Second), busy},
		{"another run never did", claimed(time.Minute), summary{Verdict: gate.Ask, Approvers: 1}},
		{"a call for the same state joins it", sameState(nil), summary{Verdict: gate.Join}},
		{"and then rests on it", sameState(new(true)), pending},
		{"or is put off, if it has just closed", sameState(new(false)), busy},
		{"but joins only in its turn", func(s *scene) {
			s.reply(use("set_points", 20), use("set_points", 10))
			s.waitingElsewhere()
		}, summary{Verdict: gate.Wait}},
	})
}

func TestOneReplyAsksOnceAboutAnEffectHoweverItIsWorded(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	reworded := use("credit", 500)
	reworded.Input = []byte(`{"account":"a1","note":"Please.","points":500}`)
	s.reply(use("credit", 500), reworded, use("credit", 501))
	s.prepare(1)
	first := s.record(gate.Ask).Approval

	s.prepare(2)
	if got := summarize(s.decide()); got.Verdict != gate.Deny || got.Code != fault.CodePending || got.WaitsOn != first.ID {
		t.Errorf("the same effect got %+v", got)
	}
	s.prepare(3)
	if got := s.decide(); got.Verdict != gate.Ask {
		t.Errorf("another effect got %+v", summarize(got))
	}
}

func TestARunDoesNotJoinItsOwnQuestion(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.reply(use("set_points", 10), use("set_points", 10))
	own := s.record(gate.Ask).Approval

	s.prepare(1)
	s.evidence.Earlier = run.Claim{RunID: own.RunID, ApprovalID: own.ID, Open: true}
	if got := summarize(s.decide()); got.Verdict != gate.Deny || got.WaitsOn != own.ID {
		t.Errorf("got %+v", got)
	}
}
