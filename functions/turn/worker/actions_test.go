package worker_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/test/bank"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

// wantCounts requires that the last announcement of a type about a run has these counts.
func (s scene) wantCounts(id string, kind views.AnnouncementType, want actions.Counts) {
	s.t.Helper()
	for _, item := range slices.Backward(s.bus.Items()) {
		if item.RunID == id && item.Type == kind {
			if item.Actions != want {
				s.t.Fatalf("%q has the counts %+v, want %+v", kind, item.Actions, want)
			}
			return
		}
	}
	s.t.Fatalf("%q was not announced: the producer heard %q", kind, heard(s.bus))
}

// byEither runs a test in which request a makes some calls itself, and one in which its sub-agent does.
func byEither(t *testing.T, test func(t *testing.T, calling func(...Response) scripts)) {
	each(t, map[string]func(...Response) scripts{
		"by the agent":   itself,
		"by a sub-agent": func(calls ...Response) scripts { return scripts{"a": {askClerk()}, "clerk": calls} },
	}, test)
}

func TestF30AFalseClaimNeverStandsAlone(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Config{})
	s.script(scripts{"a": {Call(Use("list_payments", "{}")), Call(rig.Refund("pi_lamp", 3000), rig.Refund("pi_mug", 1200)), Say("Both refunds have been made.")}})
	view := s.Run(rig.Request("a"))
	entries := s.wantActions(view.ID, actions.Denied, actions.Succeeded)
	denied, paid := entries[0], entries[1]
	if denied.Tool != "refund_payment" || denied.Code != "denied_by_policy" || !strings.Contains(string(denied.Arguments), "pi_lamp") || denied.EffectID != "" ||
		paid.EffectID != view.Effects[0].ID || paid.Pending {
		t.Errorf("the actions are %s", testkit.Encode(t, entries))
	}
	wantNone(t, "a summary", denied.Summary+paid.Summary, "damaged", "cus_other")
	s.wantCounts(view.ID, views.RunFinished, actions.Counts{Denied: 1, Succeeded: 1})
}

func TestF30ARunWithNoWriteHasAnEmptyList(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Config{})
	s.script(scripts{"a": {Call(Use("list_payments", "{}"))}})
	s.post("a", "hello")
	for range 2 { // Queued, and then done.
		s.Want(rig.Customer(), "GET /v1/runs/"+inConversation("a").RunID(), "", "", http.StatusOK, `"actions":[]`)
		s.Drain()
	}
}

func TestF30EveryFateOfAWriteIsListed(t *testing.T) {
	t.Parallel()
	type fate struct {
		call  Block
		fault bank.Fault
		then  func(scene, run.Approval)
		want  actions.Status
	}
	small, large := rig.Refund("pi_mug", 100), rig.Refund("pi_chair", 24000)
	decide := func(choice run.Choice) func(scene, run.Approval) {
		return func(s scene, asked run.Approval) { s.Decide(asked, choice) }
	}
	each(t, map[string]fate{
		"permitted":          {call: small, want: actions.Succeeded},
		"done before":        {call: rig.Refund("pi_kettle", 100), want: actions.AlreadyApplied},
		"forbidden":          {call: rig.Refund("pi_lamp", 100), want: actions.Denied},
		"malformed":          {call: rig.Refund("pi_mug", -1), want: actions.Failed},
		"impossible":         {call: rig.Refund("pi_mug", 1201), want: actions.Failed},
		"refused downstream": {call: small, fault: bank.FailRefund, want: actions.Failed},
		"unanswered":         {call: small, fault: bank.StoredError, want: actions.Uncertain},
		"approved":           {call: large, then: decide(run.Approve), want: actions.Succeeded},
		"rejected":           {call: large, then: decide(run.Reject), want: actions.Rejected},
		"left to expire":     {call: large, then: func(s scene, _ run.Approval) { s.Sweep(25 * time.Hour) }, want: actions.Expired},
		"cancelled":          {call: large, then: func(s scene, _ run.Approval) { s.Cancel(rig.Request("a").RunID()) }, want: actions.Withdrawn},
	}, func(t *testing.T, c fate) {
		byEither(t, func(t *testing.T, calling func(...Response) scripts) {
			s := newScene(t, withClerk())
			s.script(scripts{"before": {Call(rig.Refund("pi_kettle", 100))}})
			s.Run(rig.Request("before"))
			s.script(calling(Call(c.call)))
			s.Bank.Inject(c.fault)
			id := s.Send(rig.Request("a"))
			s.Drain()
			if c.then != nil {
				asked := s.WantWaiting(s.get(id))
				if entry := s.wantActions(id, actions.Waiting)[0]; entry.ApprovalID != asked.ID {
					t.Errorf("the action is %+v, and the approval %s", entry, asked.ID)
				}
				s.wantCounts(id, views.RunWaiting, actions.Counts{Waiting: 1})
				c.then(s, asked)
			}
			s.elapse(time.Hour)
			s.wantCounts(id, views.RunFinished, actions.Count(s.wantActions(id, c.want)))
		})
	})
}

func TestF30AnEditedWriteIsListedAsItRan(t *testing.T) {
	t.Parallel()
	s, asked := sofa(t, rig.Config{})
	s.Cast(rig.Approver(1), asked, edit("pi_sofa", 4000), http.StatusOK, "")
	s.Drain()
	if entry := s.wantActions(asked.RunID, actions.Succeeded)[0]; !strings.Contains(string(entry.Arguments), ":4000,") {
		t.Errorf("the action has the arguments %s", entry.Arguments)
	}
}

func TestF30AWriteThatWaitedOnAnotherIsNotDoneByItsEdit(t *testing.T) {
	t.Parallel()
	s, asked := sofa(t, rig.Config{})
	s.script(scripts{"again": {Call(Use(asked.Tool, string(asked.Arguments)))}})
	again := s.Run(rig.Request("again")).ID
	s.wantActions(again, actions.Waiting)
	s.Cast(rig.Approver(1), asked, edit("pi_sofa", 4000), http.StatusOK, "")
	s.Drain()
	s.wantPaid("[4000]")
	s.wantActions(again, actions.Rejected)
}

func TestF30AWriteThatWaitedOnAnotherFollowsItToTheEnd(t *testing.T) {
	t.Parallel()
	s, b := billed(t, (*billing).withFacts, true)
	s.script(scripts{"a": {moveTo("pro")}, "b": {moveTo("pro")}, "c": {moveTo("pro")}})
	first := s.WantWaiting(s.Run(rig.Request("a")))
	follower := s.Run(rig.Request("b")).ID
	s.Decide(first, run.Approve)
	b.edit(func(b *billing) { b.Owed++ })
	s.Outages.Lambda.Begin(http.StatusTooManyRequests, func(request contract.Request) bool { return strings.HasPrefix(request.Call, first.RunID) })
	s.Drain()
	third := s.WantWaiting(s.Run(rig.Request("c")))
	s.Outages.Lambda.End()
	s.elapse(2 * time.Minute) // The first must be asked again, and finds the third asking.
	s.Decide(third, run.Approve)
	s.Drain()
	b.wantWrites(t, "[pro]")
	s.wantActions(first.RunID, actions.AlreadyApplied)
	s.wantActions(follower, actions.AlreadyApplied)
}
