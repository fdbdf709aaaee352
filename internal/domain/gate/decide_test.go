package gate_test

import (
	"testing"

	"interlock/internal/domain/gate"
	"interlock/internal/domain/origin"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

const frozen = `{"frozen":true}`

func TestOnlyWhatPolicyPermitsIsGrantedUnasked(t *testing.T) {
	t.Parallel()
	decideEach(t, []row{
		{"a permitted read has no ticket", func(s *scene) {
			s.reply(use("balance", 0))
		}, summary{Verdict: gate.Grant, Rule: "reads"}},
		{"a permitted write has its ticket and its charge", func(s *scene) {
			s.reply(use("credit", 100))
		}, summary{Verdict: gate.Grant, Rule: "small", Ticket: true, Charged: 100}},
		{"a write that no rule covers is put to a person", func(s *scene) {
			s.reply(use("credit", 101))
		}, summary{Verdict: gate.Ask, Approvers: 1}},
		{"a read that no rule covers is too", func(s *scene) {
			s.deploy("")
			s.reply(use("balance", 0))
		}, summary{Verdict: gate.Ask, Approvers: 1}},
		{"a rule can demand two people", func(s *scene) {
			s.reply(use("credit", 5000))
		}, summary{Verdict: gate.Ask, Rule: "huge", Approvers: 2}},
		{"the person is told which arguments are untrusted", func(s *scene) {
			s.reply(use("credit", 500))
			s.evidence.Origins = map[string]origin.Origin{"account": origin.Untrusted, "points": origin.User}
		}, summary{Verdict: gate.Ask, Approvers: 1, Untrusted: []string{"account"}}},
		{"a forbid beats a permit", func(s *scene) {
			s.reply(use("credit", 10))
			s.evidence.Facts = []byte(frozen)
		}, summary{Verdict: gate.Deny, Rule: "frozen", Status: contract.Rejected, Code: fault.CodeDenied}},
		{"a forbid that cannot be evaluated applies", func(s *scene) {
			s.reply(use("credit", 10))
			s.evidence.Facts = []byte(`{}`)
		}, summary{Verdict: gate.Deny, Rule: "frozen", Status: contract.Rejected, Code: fault.CodeDenied}},
		{"a permit cannot widen a contract's roles", func(s *scene) {
			s.restrict(contract.Access{Roles: []string{"staff"}})
			s.reply(use("credit", 10))
		}, summary{Verdict: gate.Deny, Rule: "contract:access", Status: contract.Rejected, Code: fault.CodeDenied}},
		{"a permit cannot waive a contract's approval", func(s *scene) {
			s.restrict(contract.Access{AlwaysApprove: true})
			s.reply(use("credit", 10))
		}, summary{Verdict: gate.Ask, Rule: "contract:approval", Approvers: 1}},
		{"no permit covers a repeat", func(s *scene) {
			s.reply(use("repeat_action", 0))
			s.apply(run.Event{Call: 1, Repeated: &run.Repetition{Tool: "credit", Arguments: use("credit", 10).Input}})
			s.prepare(1)
		}, summary{Verdict: gate.Ask, Rule: "harness:repeat", Approvers: 1}},
	})
}

func TestALimitWithNoRoomNarrowsTheVerdict(t *testing.T) {
	t.Parallel()
	decideEach(t, []row{
		{"a full ceiling turns a permit into a question", func(s *scene) {
			s.reply(use("credit", 10))
			s.evidence.Breached = "daily"
		}, summary{Verdict: gate.Ask, Rule: "ceiling:daily", Approvers: 1}},
		{"a full ceiling does not turn a forbid into one", func(s *scene) {
			s.reply(use("credit", 10))
			s.evidence.Breached, s.evidence.Facts = "daily", []byte(frozen)
		}, summary{Verdict: gate.Deny, Rule: "frozen", Status: contract.Rejected, Code: fault.CodeDenied}},
		{"a yes passes a full ceiling, and is still charged", func(s *scene) {
			s.reply(use("credit", 10))
			s.evidence.Breached = "daily"
			s.answer(run.Decision{Choice: run.Approve, ApprovedBy: []string{"grace"}})
		}, summary{Verdict: gate.Grant, Rule: "ceiling:daily", Approved: true, Ticket: true, Charged: 10}},
		{"a user with too many open approvals is held", func(s *scene) {
			s.reply(use("credit", 500))
			s.evidence.NoRoomToAsk = true
		}, summary{Verdict: gate.Hold}},
		{"what needs no approval is not", func(s *scene) {
			s.reply(use("credit", 10))
			s.evidence.NoRoomToAsk = true
		}, summary{Verdict: gate.Grant, Rule: "small", Ticket: true, Charged: 10}},
	})
}

func TestAKnownOutcomeEndsTheCallUnlessPolicyDeniesIt(t *testing.T) {
	t.Parallel()
	done := &contract.Outcome{Status: contract.AlreadyApplied, Output: []byte(`{}`)}
	decideEach(t, []row{
		{"a duplicate has no ticket", func(s *scene) {
			s.reply(use("credit", 10))
			s.evidence.Predetermined = done
		}, summary{Verdict: gate.Deny, Rule: "small", Status: contract.AlreadyApplied}},
		{"a duplicate troubles nobody", func(s *scene) {
			s.reply(use("credit", 500))
			s.evidence.Predetermined = done
		}, summary{Verdict: gate.Deny, Status: contract.AlreadyApplied}},
		{"a failed precondition is passed on, but cannot name an approval", func(s *scene) {
			s.reply(use("credit", 500))
			s.evidence.Predetermined = new(contract.Reject(fault.Conflict, "account_closed", "it is closed", ""))
			s.evidence.Predetermined.ApprovalID = "apr_other"
		}, summary{Verdict: gate.Deny, Status: contract.Rejected, Code: "account_closed"}},
		{"a caller who is denied learns nothing of it", func(s *scene) {
			s.reply(use("credit", 10))
			s.evidence.Predetermined, s.evidence.Facts = done, []byte(frozen)
		}, summary{Verdict: gate.Deny, Rule: "frozen", Status: contract.Rejected, Code: fault.CodeDenied}},
		{"a state that is already set is affirmed", func(s *scene) {
			s.reply(use("set_points", 10))
			s.evidence.Predetermined = done
		}, summary{Verdict: gate.Affirm, Status: contract.AlreadyApplied}},
		{"but not while an earlier call could change it", func(s *scene) {
			s.reply(use("set_points", 20), use("set_points", 10))
			s.evidence.Predetermined = done
		}, summary{Verdict: gate.Wait}},
	})
}

func TestACallBehindAnotherReservesNothing(t *testing.T) {
	t.Parallel()
	decideEach(t, []row{
		{"a permitted write waits", func(s *scene) {
			s.reply(use("balance", 0), use("credit", 10))
		}, summary{Verdict: gate.Wait}},
		{"a read is granted", func(s *scene) {
			s.reply(use("credit", 10), use("balance", 0))
		}, summary{Verdict: gate.Grant, Rule: "reads"}},
		{"a question is asked at once", func(s *scene) {
			s.reply(use("credit", 10), use("credit", 500))
		}, summary{Verdict: gate.Ask, Approvers: 1}},
		{"a question with no room does not hold the run up", func(s *scene) {
			s.reply(use("credit", 10), use("credit", 500))
			s.evidence.NoRoomToAsk = true
		}, summary{Verdict: gate.Wait}},
	})
}
