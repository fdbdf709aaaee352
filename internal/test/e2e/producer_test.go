//go:build e2e

package e2e

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"testing"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	bustypes "github.com/aws/aws-sdk-go-v2/service/eventbridge/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"interlock/internal/cli/deadletter"
	"interlock/internal/cli/shop/demo"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

// subscribe sends the stack's events to a queue by the rule that docs/helpdesk.md gives. heard waits for one.
func (d *deployment) subscribe(t *testing.T) (heard func(kind views.AnnouncementType, requestID string) views.Announcement) {
	queues, rules, bus := sqs.NewFromConfig(testkit.AWS(d.url)), eventbridge.NewFromConfig(testkit.AWS(d.url)), d.stack.Outputs["EventBusName"]
	inboxArn := arn("sqs", "inbox")
	inbox, err := queues.CreateQueue(t.Context(), &sqs.CreateQueueInput{QueueName: new("inbox"), Attributes: map[string]string{
		"Policy": `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"Service":"events.amazonaws.com"},"Action":"sqs:SendMessage","Resource":"` + inboxArn + `"}]}`,
	}})
	testkit.Must(t, err)
	pattern := regexp.MustCompile(`\{"source".*`).FindString(d.clone.Read("docs/helpdesk.md"))
	_, err = rules.PutRule(t.Context(), &eventbridge.PutRuleInput{Name: new("helpdesk"), EventBusName: &bus, EventPattern: &pattern})
	testkit.Must(t, err)
	_, err = rules.PutTargets(t.Context(), &eventbridge.PutTargetsInput{Rule: new("helpdesk"), EventBusName: &bus, Targets: []bustypes.Target{{Id: new("inbox"), Arn: &inboxArn}}})
	testkit.Must(t, err)
	items := map[string]views.Announcement{}
	return func(kind views.AnnouncementType, requestID string) views.Announcement {
		testkit.Eventually(t, fmt.Sprint(kind, " was announced of ", requestID), func() bool {
			out, err := queues.ReceiveMessage(t.Context(), &sqs.ReceiveMessageInput{QueueUrl: inbox.QueueUrl, MaxNumberOfMessages: 10})
			testkit.Must(t, err)
			for _, message := range out.Messages {
				event := testkit.Decode[events.EventBridgeEvent](t, []byte(*message.Body))
				item := testkit.Decode[views.Announcement](t, event.Detail)
				items[event.DetailType+item.RequestID] = item
			}
			return items[string(kind)+requestID].Type == kind
		})
		return items[string(kind)+requestID]
	}
}

func (d *deployment) producer(t *testing.T) {
	heard, requests := d.subscribe(t), d.stripe.Requests()
	send := func(message, text string) {
		d.shell(t, d.helpdesk, fmt.Sprintf("helpdesk -queue %s -tenant shop -user customer-1 -stripe-customer %s -ticket t-%s -message %[3]s -text %q",
			d.stack.Outputs["QueueUrl"], demo.Customer().Attributes["customer_id"], message, text), 0)
	}
	put := func(queue, body string) {
		_, err := sqs.NewFromConfig(testkit.AWS(d.url)).SendMessage(t.Context(), &sqs.SendMessageInput{
			QueueUrl: new(d.stack.Outputs[queue]), MessageBody: &body, MessageGroupId: new(rand.Text()), MessageDeduplicationId: new("1"),
		})
		testkit.Must(t, err)
	}
	send("m1", d.script("The mug is chipped", Call(rig.Refund("pi_mug", 100))))
	finished := heard(views.RunFinished, "m1")
	if view := await(t, d.as("customer"), finished.RunID, run.Done); finished.Reason != run.FinalAnswer || len(view.Effects) != 1 {
		t.Errorf("%+v was announced of %+v", finished, view)
	}
	d.shell(t, d.helpdesk, fmt.Sprintf(`echo '{"detail":%s}' | helpdesk -api %s`, testkit.Encode(t, finished), d.stack.Outputs["IamApiUrl"]), 0, "Action succeeded")
	send("m1", "Another body under the same ID")
	send("m2", d.script("The chair is broken", Call(rig.Refund("pi_chair", 5200))))
	forged := rig.Request("m3")
	forged.Actor = demo.Staff()
	put("QueueUrl", testkit.Encode(t, forged))
	if got := fmt.Sprintln(heard(views.RequestRefused, "m1").Code, heard(views.RunWaiting, "m2").Code, heard(views.RequestRefused, "m3").Code); got != "idempotency_conflict approval may_not_act_for\n" {
		t.Errorf("the codes are %s", got)
	}

	// SQS moves a message here after ten receives, which with the template's visibility timeout takes an hour.
	put("DeadLetterQueueUrl", testkit.Encode(t, rig.Request("m4")))
	d.shell(t, user{}, "interlock doctor --stack full", 1, "failed  dead letters", "failed  refused senders", "acts_for: {tenants: [")
	d.shell(t, d.operator, "interlock dlq list --stack full", 0, "refused: may_not_act_for", `acts_for: {tenants: ["shop"]`, "every delivery failed")
	report := testkit.Decode[deadletter.Report](t, []byte(d.shell(t, d.operator, "interlock dlq redrive --stack full --json", 0)))
	heard(views.RunFinished, "m4")
	for _, letter := range report.Letters {
		if (letter.Fate == deadletter.Redriven) != (letter.RequestID == "m4") || len(report.Letters) != 3 {
			t.Errorf("of %d letters, one is %+v", len(report.Letters), letter)
		} else if letter.Fate == deadletter.Kept {
			d.shell(t, d.operator, "interlock dlq drop --stack full "+letter.ID, 0, "dropped")
		}
	}
	d.shell(t, d.operator, "interlock dlq drop --stack full nothing", 1, "There are no dead letters", "letter_not_found")
	if d.stripe.Requests() != requests+1 {
		t.Errorf("Stripe was asked for %d refunds", d.stripe.Requests()-requests)
	}
}
