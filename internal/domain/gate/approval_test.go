package gate_test

import (
	"testing"
	"time"

	"interlock/internal/domain/gate"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

func TestAYesCoversOnlyWhatWasShown(t *testing.T) {
	t.Parallel()
	granted := summary{Verdict: gate.Grant, Approved: true, Ticket: true, Charged: 500}
	askedAgain := summary{Verdict: gate.Ask, Approvers: 1}
	changed := func(name string) summary { return summary{Verdict: gate.Ask, Approvers: 1, Changes: []string{name}} }
	for _, c := range []struct {
		name  string
		since func(*scene)
		want  summary
	}{
		{"nothing has changed", func(*scene) {}, granted},
		{"only an immaterial fact has", func(s *scene) { s.evidence.Facts = []byte(`{"frozen":false,"balance":7,"read_at":2}`) }, granted},
		{"only the order of the facts has", func(s *scene) { s.evidence.Facts = []byte(`{"read_at": 1, "balance": 7.0, "frozen": false}`) }, granted},
		{"the yes is for another digest", func(s *scene) { s.call.Decision.Digest = "another" }, askedAgain},
		{"an argument has changed", func(s *scene) { s.evidence.Arguments = []byte(`{"account":"a1","note":"New.","points":500}`) }, askedAgain},
		{"the effect is a later generation", func(s *scene) { s.evidence.Ticket.Generation++ }, askedAgain},
		{"other records are pinned", func(s *scene) { s.evidence.Ticket.Pinned = `["r2"]` }, askedAgain},
		{"another role now approves", func(s *scene) { s.Agent.ApproverRole = "finance" }, askedAgain},
		{"a fact has changed", func(s *scene) { s.evidence.Facts = []byte(`{"frozen":false,"balance":8,"read_at":1}`) }, changed("facts.balance")},
		{"a fact has gone", func(s *scene) { s.evidence.Facts = []byte(`{"frozen":false,"read_at":1}`) }, changed("facts.balance")},
		{"the preview has changed", func(s *scene) { s.evidence.Preview = "Add them twice." }, changed("preview")},
		{"the user has written since", func(s *scene) { s.evidence.Later = 1 }, changed("later_messages")},
		{"the approver had read that", func(s *scene) { s.evidence.Later, s.call.Decision.Seen = 1, 1 }, granted},
		{"a new permit does not stand in for a stale yes", func(s *scene) {
			s.deploy(`permit (principal, action == Action::"credit", resource);`)
			s.evidence.Later = 1
		}, summary{Verdict: gate.Ask, Rule: "harness:changed", Approvers: 1, Changes: []string{"later_messages"}}},
		{"a new forbid beats it", func(s *scene) {
			s.deploy(`@id("closed") forbid (principal, action == Action::"credit", resource);`)
		}, summary{Verdict: gate.Deny, Rule: "closed", Status: contract.Rejected, Code: fault.CodeDenied}},
		{"it is about to lapse", func(s *scene) { s.now = s.call.Decided.UseBy().Add(-time.Second) }, granted},
		{"it has lapsed", func(s *scene) {
			s.now = s.call.Decided.UseBy()
		}, summary{Verdict: gate.Deny, Status: contract.Rejected, Code: fault.CodeExpired}},
	} {
		decideEach(t, []row{{c.name, func(s *scene) {
			s.approved(500, "grace")
			c.since(s)
		}, c.want}})
	}
}

func TestAYesCountsOnlyFromEnoughOfTheRightPeople(t *testing.T) {
	t.Parallel()
	managed := func(approver string) func(*scene) {
		return func(s *scene) {
			s.restrict(contract.Access{NotApprovedBy: []string{"manager"}})
			s.reply(use("credit", 500))
			s.evidence.Facts = []byte(`{"frozen":false,"manager":"grace"}`)
			s.answer(run.Decision{Choice: run.Approve, ApprovedBy: []string{approver}})
		}
	}
	decideEach(t, []row{
		{"one of two", func(s *scene) {
			s.approved(5000, "grace")
		}, summary{Verdict: gate.Ask, Rule: "huge", Approvers: 2}},
		{"two of two", func(s *scene) {
			s.approved(5000, "grace", "alan")
		}, summary{Verdict: gate.Grant, Rule: "huge", Approved: true, Ticket: true, Charged: 5000}},
		{"someone whom the facts bar", managed("grace"), summary{Verdict: gate.Ask, Approvers: 1}},
		{"anyone else", managed("alan"), summary{Verdict: gate.Grant, Approved: true, Ticket: true, Charged: 500}},
	})
}

func TestAnEditIsDecidedAsANewCall(t *testing.T) {
	t.Parallel()
	edited := func(points int) func(*scene) {
		return func(s *scene) {
			s.reply(use("credit", 500))
			s.answer(run.Decision{Choice: run.Edit, By: "grace", Arguments: use("credit", points).Input})
			s.prepare(1)
		}
	}
	decideEach(t, []row{
		{"within a permit it rests on policy", edited(50), summary{Verdict: gate.Grant, Rule: "small", Ticket: true, Charged: 50}},
		{"outside one it is no yes", edited(400), summary{Verdict: gate.Ask, Approvers: 1}},
		{"nor is it one if it changes nothing, after another's yes", func(s *scene) {
			edited(500)(s)
			s.call.Decision.ApprovedBy = []string{"alan"}
		}, summary{Verdict: gate.Ask, Approvers: 1}},
		{"an earlier no does not bar it", func(s *scene) {
			edited(400)(s)
			s.declinedElsewhere(run.Reject, time.Minute)
		}, summary{Verdict: gate.Ask, Approvers: 1}},
	})
}

func TestAnApprovalClosesInTimeForItsRunToAct(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ age, closesAfter time.Duration }{{30 * time.Minute, 29 * time.Minute}, {5 * time.Minute, 270 * time.Second}, {72 * time.Hour, 0}} {
		s := newScene(t)
		s.Age = c.age
		s.reply(use("credit", 500))
		var want time.Time
		if c.closesAfter > 0 {
			want = s.now.Add(c.closesAfter)
		}
		if approval := s.record(gate.Ask).Approval; !approval.ClosesAt.Equal(want) || !approval.ExpiresAt.Equal(s.now.Add(approvalTime)) {
			t.Errorf("with an age limit of %s, it closes at %s and expires at %s", c.age, approval.ClosesAt, approval.ExpiresAt)
		}
	}
}

func TestAGrantStandsOnlyWhileItWouldBeMadeAgain(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name   string
		points int
		since  func(*scene)
		stands bool
	}{
		{"some hours pass", 10, func(s *scene) { s.now = s.now.Add(3 * time.Hour) }, true},
		{"its ceiling's day ends", 10, func(s *scene) { s.now = s.now.Add(24 * time.Hour) }, false},
		{"the policy changes", 10, func(s *scene) { s.deploy(rules + `permit (principal, action == Action::"set_points", resource);`) }, false},
		{"the tool is removed", 10, func(s *scene) { delete(s.Agent.Tools, "credit") }, false},
		{"it is withdrawn", 10, func(s *scene) { s.apply(run.Event{Call: 1, Withdrawn: &struct{}{}}) }, false},
		{"its yes still holds", 500, func(s *scene) { s.now = s.now.Add(approvalTime) }, true},
		{"its yes lapses", 500, func(s *scene) { s.now = s.call.Decided.UseBy() }, false},
	} {
		s := newScene(t)
		if c.points > 100 {
			s.approved(c.points, "grace")
		} else {
			s.reply(use("credit", c.points))
		}
		s.record(gate.Grant)
		c.since(s)
		if got := s.Stands(s.call, s.now); got != c.stands {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}
