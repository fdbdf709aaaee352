package worker_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"

	"interlock/internal/domain/run"
	"interlock/internal/state/queue"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
)

const helpdesk = "principals: [{id: AROAHELPDESK1, acts_for: {tenants: [shop], roles: [customer]}}]"

func from(sender, body string) events.SQSMessage {
	return events.SQSMessage{MessageId: "m", Body: body, Attributes: map[string]string{"SenderId": sender}}
}

// deadCause delivers a message, and returns the cause in its dead letter. That is empty if it was taken.
func deadCause(t *testing.T, r *rig.Rig, message events.SQSMessage) string {
	t.Helper()
	before := len(r.Queue.Dead())
	response, err := r.Worker.Handle(t.Context(), events.SQSEvent{Records: []events.SQSMessage{message}})
	if err != nil || len(response.BatchItemFailures) > 0 {
		t.Fatalf("the message would be redelivered: %v", err)
	}
	if dead := r.Queue.Dead(); len(dead) > before {
		return dead[before].Cause.Error()
	}
	return ""
}

func TestTheQueueBelievesNoSenderThatIsNotListed(t *testing.T) {
	t.Parallel()
	for name, files := range map[string]map[string]string{
		"no file":       nil,
		"an empty file": {"principals.yaml": ""},
		"only comments": {"principals.yaml": "# Nobody yet.\n"},
		"no list":       {"principals.yaml": "principals:\n"},
		"an empty list": {"principals.yaml": "principals: []"},
		"no acts_for":   {"principals.yaml": "principals: [{id: AROAHELPDESK1, roles: [interlock-operator]}]"},
	} {
		t.Run(name, func(t *testing.T) {
			r := rig.New(t, rig.Config{Files: files})
			for _, sender := range []string{"AROAHELPDESK1:session", "111122223333", "203.0.113.7", ""} {
				if cause := deadCause(t, r, from(sender, testkit.Encode(t, rig.Request("a")))); !strings.HasPrefix(cause, "may_not_act_for") {
					t.Errorf("from %q, the cause is %q", sender, cause)
				}
			}
			if commits, _, _ := r.Runs.Totals(); commits != 0 || len(r.Model.Requests()) != 0 {
				t.Error("a refused request was worked on")
			}
		})
	}
}

func TestWhatADeadLetterSaysToAddAdmitsThatCallerAndNoOther(t *testing.T) {
	t.Parallel()
	for _, caller := range []actor.Actor{
		{ID: "u", Tenant: "shop", Roles: []string{"customer"}},
		{ID: "u", Tenant: "007"},
		{ID: "u", Tenant: `a", "*`, Roles: []string{"trainee approver", "x], tenants: [y", "true", "Zoë"}},
	} {
		r, request := rig.New(t, rig.Config{}), rig.Request("a")
		request.Actor = caller
		message := from("AROAHELPDESK1:session", testkit.Encode(t, request))
		entry := regexp.MustCompile(`- \{id: .*\}$`).FindString(deadCause(t, r, message))
		r.Deploy(map[string]string{"principals.yaml": "principals:\n  " + entry})
		if cause := deadCause(t, r, message); entry == "" || cause != "" {
			t.Fatalf("with %q, the cause is %q", entry, cause)
		}
		r.WantEnd(r.Settle(request.RunID()), run.FinalAnswer, "")

		request.Actor.Tenant = "bank"
		if deadCause(t, r, from("AROAHELPDESK1:session", testkit.Encode(t, request))) == "" {
			t.Errorf("%s admits another tenant", entry)
		}
	}
}

func TestADeadLetterNeverAdvisesAWildcardAndKeepsWhatIsListed(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Config{Files: map[string]string{"principals.yaml": helpdesk}})
	cause := func(tenant, role string) string {
		request := rig.Request("a")
		request.Actor.Tenant, request.Actor.Roles = tenant, []string{role}
		return deadCause(t, r, from("AROAHELPDESK1:session", testkit.Encode(t, request)))
	}
	if got := cause("bank", "staff"); !strings.HasSuffix(got, `acts_for: {tenants: ["shop", "bank"], roles: ["customer", "staff"]}`) {
		t.Errorf("the cause is %s", got)
	}
	for _, got := range []string{cause("*", "customer"), cause("shop", "*")} {
		if got == "" || strings.Contains(got, "acts_for:") {
			t.Errorf("the cause is %q", got)
		}
	}
}

func TestAWakeUpNeedsNoListedSenderAndNamesNoCaller(t *testing.T) {
	t.Parallel()
	r, request := rig.New(t, rig.Config{}), rig.Request("a")
	r.Want(request.Actor, "POST /v1/runs", "a", testkit.Encode(t, request.Body), 202, request.RunID())
	posing := strings.Replace(queue.WakeUp(request.RunID()), "{", `{"actor":{"id":"admin","tenant":"bank","roles":["approver"]},`, 1)
	if cause := deadCause(t, r, from("AROASTATEMACHINE:session", posing)); cause != "" {
		t.Fatal(cause)
	}
	r.Want(request.Actor, "GET /v1/runs/"+request.RunID(), "", "", 200, "final_answer")
	r.Want(actor.Actor{ID: "admin", Tenant: "bank"}, "GET /v1/runs/"+request.RunID(), "", "", 404, "run_not_found")
}

// A letter that failed every delivery may never have had its sender checked.
func TestARedriveDoesNotVouchForTheFirstSender(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Config{Files: map[string]string{"principals.yaml": `principals:
  - {id: AROAHELPDESK1, acts_for: {tenants: [shop], roles: [customer]}}
  - {id: AROAOPERATOR1, acts_for: {tenants: [shop], roles: [customer]}}`}})
	for _, c := range []struct{ redriver, first, refused string }{
		{"AROAOPERATOR1:sam", "AROASTRANGER1:a", "AROASTRANGER1"},
		{"AROASTRANGER2:a", "AROAHELPDESK1:a", "AROASTRANGER2"},
		{"AROAOPERATOR1:sam", "AROAHELPDESK1:a", ""},
	} {
		message := from(c.redriver, testkit.Encode(t, rig.Request("a")))
		message.MessageAttributes = map[string]events.SQSMessageAttribute{"first_sender": {DataType: "String", StringValue: &c.first}}
		if cause := deadCause(t, r, message); (cause == "") != (c.refused == "") || !strings.Contains(cause, c.refused) {
			t.Errorf("%+v: the cause is %q", c, cause)
		}
	}
}
