//go:build e2e

package e2e

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"

	"interlock/internal/testkit"
	. "interlock/internal/testkit/converse"
	"interlock/internal/testkit/rig"
	"interlock/internal/testkit/slackapi"
	"interlock/shared/run"
)

// eventually has a limit only so that a broken state machine fails rather than hangs.
func (d *deployment) eventually(what string, holds func() bool) {
	d.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.Fatalf("it never came about that %s", what)
		}
	}
}

// awaitExecutions returns once every execution has succeeded.
func (d *deployment) awaitExecutions() (executions []types.ExecutionListItem) {
	d.eventually("every execution ended", func() bool {
		out, err := d.sfn.ListExecutions(d.Context(), &sfn.ListExecutionsInput{StateMachineArn: new(d.values["ApprovalStateMachine"])})
		testkit.Must(d, err)
		for _, execution := range out.Executions {
			if execution.Status == types.ExecutionStatusRunning {
				return false
			} else if execution.Status != types.ExecutionStatusSucceeded {
				d.Fatalf("%s is %s: %s", *execution.Name, execution.Status, testkit.Encode(d, d.history(*execution.Name)))
			}
		}
		executions = out.Executions
		return true
	})
	return executions
}

func (d *deployment) history(name string) (kinds map[types.HistoryEventType]int) {
	arn := strings.Replace(d.values["ApprovalStateMachine"], ":stateMachine:", ":execution:", 1) + ":" + name
	out, err := d.sfn.GetExecutionHistory(d.Context(), &sfn.GetExecutionHistoryInput{ExecutionArn: &arn})
	testkit.Must(d, err)
	kinds = map[types.HistoryEventType]int{}
	for _, event := range out.Events {
		kinds[event.Type]++
	}
	return kinds
}

// escalate returns once a refund's execution is waiting for its token, with the number of the card that it posted.
func (d *deployment) escalate(agent string, amount int) (run.Approval, int) {
	request, cards := rig.Request(strconv.Itoa(amount)), len(d.slack.Messages())
	request.Agent = agent
	d.model.Follow(Call(rig.Refund("pi_chair", amount)))
	d.produce(request.RunID(), testkit.Encode(d, request))
	approval := d.work(request.RunID()).WaitingFor[0]
	d.eventually("a card was posted, and a token stored", func() bool {
		return len(d.slack.Messages()) == cards+1 && d.history(approval.ID)[types.HistoryEventTypeTaskSubmitted] > 0
	})
	return approval, cards
}

func (d *deployment) fromSlack(payload string) {
	event := slackapi.Event(slackapi.Form(payload), slackapi.SigningSecret, time.Now())
	if response := testkit.Decode[events.APIGatewayV2HTTPResponse](d, d.invoke("approve", event)); response.StatusCode != 200 || response.Body != "" {
		d.Fatalf("Slack was answered %+v", response)
	}
}

// finish gives turn only the wake-ups that the state machine sent, and requires what then becomes of the run and the card.
func (d *deployment) finish(approval run.Approval, card int, result, shown string) {
	d.awaitExecutions()
	d.poll("Queue", func(message events.SQSMessage) {
		if strings.Count(message.Attributes["MessageGroupId"], "-") == 4 { // Only States.UUID gives such a group.
			d.invoke("turn", events.SQSEvent{Records: []events.SQSMessage{message}})
		}
	})
	view, text := d.work(approval.RunID), d.slack.Messages()[card].Text()
	if view.Status != run.Done || !strings.Contains(d.model.Last().Prose(), result) || !strings.Contains(text, shown) {
		d.Fatalf("the run is %+v, the model was told %q, and the card says %s", view, d.model.Last().Results(), text)
	}
}

func TestTheStateMachine(t *testing.T) {
	hasty := rig.Support("[refund_payment]", "approval: {expires: 10s}")
	d := deploy(t, map[string]string{
		"slack.yaml": slackapi.Settings, "hasty/agent.yaml": hasty["support/agent.yaml"], "hasty/prompt.md": "Refund.", "hasty/policy.cedar": "",
	})

	t.Log("Approve, after Slack has failed to take the card once.")
	d.slack.Inject("chat.postMessage", "not_in_channel")
	approval, card := d.escalate("support", 6000)
	d.poll("Queue", func(events.SQSMessage) {}) // The retry woke the run too.
	click := d.slack.Messages()[card].Click("U0ONE", "approve")
	d.fromSlack(click)
	d.fromSlack(click)
	d.finish(approval, card, "SUCCEEDED", "Approved")

	t.Log("Reject.")
	approval, card = d.escalate("support", 7000)
	d.fromSlack(d.slack.Messages()[card].Click("U0TWO", "reject"))
	d.fromSlack(d.slack.Views()[0].Submit("U0TWO", map[string]string{"reason": "Not ours"}))
	d.finish(approval, card, "Not ours", "Rejected")
	if d.history(approval.ID)[types.HistoryEventTypeTaskTimedOut] != 0 {
		t.Error("the rejection waited for a timeout")
	}

	t.Log("Time out.")
	approval, card = d.escalate("hasty", 8000)
	d.finish(approval, card, "approval_expired", "Expired")
	if d.history(approval.ID)[types.HistoryEventTypeTaskTimedOut] == 0 {
		t.Error("the task did not time out")
	}

	t.Log("Cancel.")
	approval, card = d.escalate("support", 9000)
	d.api("customer", "POST", "/v1/runs/"+approval.RunID+"/cancel", "")
	d.work(approval.RunID)
	d.finish(approval, card, "", "Withdrawn")

	if executions := d.awaitExecutions(); len(executions) != 4 || len(d.slack.Messages()) != 4 || d.stripe.Requests() != 1 {
		t.Errorf("%d executions, %d cards and %d refund requests", len(executions), len(d.slack.Messages()), d.stripe.Requests())
	}
}
