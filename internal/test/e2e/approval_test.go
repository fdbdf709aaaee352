//go:build e2e

package e2e

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"

	"interlock/functions/tool-refund/sandbox"
	"interlock/internal/aws/dynamo"
	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/state/card"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/slackapi"
	"interlock/internal/test/testkit"
)

const waitState = "Wait for a person"

func (d *deployment) execution(t *testing.T, approval run.Approval) []types.HistoryEvent {
	arn := strings.Replace(d.resources["ApprovalStateMachine"], ":stateMachine:", ":execution:", 1) + ":" + approval.ID
	out, err := sfn.NewFromConfig(testkit.AWS(d.url)).GetExecutionHistory(t.Context(), &sfn.GetExecutionHistoryInput{ExecutionArn: &arn})
	testkit.Must(t, err)
	return out.Events
}

// timeOut bridges TimeoutSecondsPath, which the emulator ignores: it ends the execution's first wait when that path says to.
func (d *deployment) timeOut(t *testing.T, approval run.Approval) {
	var token string
	cards := card.New(dynamo.New(dynamodb.NewFromConfig(testkit.AWS(d.url)), d.resources["CardsTable"]))
	testkit.Eventually(t, "the execution waited", func() bool {
		token, _ = cards.Token(t.Context(), approval.ID) // It is empty until then.
		return token != ""
	})
	history := d.execution(t, approval)
	entered := history[slices.IndexFunc(history, func(e types.HistoryEvent) bool { return stateOf(e) == waitState })]
	machine := testkit.Decode[struct {
		States map[string]struct{ TimeoutSecondsPath string }
	}](t, []byte(d.clone.Read("statemachine/approval.asl.json")))
	value := json.RawMessage(*entered.StateEnteredEventDetails.Input)
	for _, member := range strings.Split(machine.States[waitState].TimeoutSecondsPath, ".")[1:] {
		value = testkit.Decode[map[string]json.RawMessage](t, value)[member]
	}
	time.Sleep(testkit.Decode[time.Duration](t, value) * time.Second)
	_, err := sfn.NewFromConfig(testkit.AWS(d.url)).SendTaskFailure(t.Context(), &sfn.SendTaskFailureInput{TaskToken: &token, Error: new("States.Timeout")})
	testkit.Must(t, err)
}

func stateOf(event types.HistoryEvent) string {
	return aws.ToString(cmp.Or(event.StateEnteredEventDetails, &types.StateEnteredEventDetails{}).Name)
}

// history counts the kinds of event in an approval's execution, and the states that it entered.
func (d *deployment) history(t *testing.T, approval run.Approval) map[string]int {
	counts := map[string]int{}
	for _, event := range d.execution(t, approval) {
		counts[string(event.Type)]++
		counts[stateOf(event)]++
	}
	return counts
}

// escalate returns once a run waits for an approval.
func (d *deployment) escalate(t *testing.T, agent string, replies ...Response) run.Approval {
	id := ask(t, d.as("customer"), agent, d.script(rand.Text(), replies...))
	return await(t, d.as("customer"), id, run.Waiting).WaitingFor[0]
}

// card returns an approval's, once it is posted.
func (d *deployment) card(t *testing.T, approval run.Approval) slackapi.Message {
	i := -1
	testkit.Eventually(t, "a card was posted", func() bool {
		i = slices.IndexFunc(d.slack.Messages(), func(m slackapi.Message) bool { return strings.Contains(string(m.Blocks), approval.ID) })
		return i >= 0
	})
	return d.slack.Messages()[i]
}

func (d *deployment) fromSlack(t *testing.T, payload, secret string, status int) {
	t.Helper()
	body := slackapi.Form(payload)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, d.stack.Outputs["SlackUrl"], strings.NewReader(body))
	testkit.Must(t, err)
	for name, value := range slackapi.Event(body, secret, time.Now()).Headers {
		request.Header.Set(name, value)
	}
	response, err := d.http("").Do(request)
	testkit.Must(t, err)
	response.Body.Close()
	if response.StatusCode != status {
		t.Fatalf("Slack was answered %s", response.Status)
	}
}

// finish requires what becomes of the execution, the run and the card.
func (d *deployment) finish(t *testing.T, approval run.Approval, told, shown string) run.View {
	t.Helper()
	testkit.Eventually(t, "the execution succeeded", func() bool { return d.history(t, approval)["ExecutionSucceeded"] == 1 })
	view := await(t, d.as("customer"), approval.RunID, run.Done)
	if text := d.card(t, approval).Text(); !strings.Contains(testkit.Encode(t, d.model.Requests()), told) || !strings.Contains(text, shown) {
		t.Fatalf("the run is %+v, the model was last told %q, and the card says %s", view, d.model.Last().Results(), text)
	}
	return view
}

func (d *deployment) refund(t *testing.T) {
	d.slack.Inject("chat.postMessage", "not_in_channel")
	d.stripe.Inject(sandbox.DropResponse)
	approval := d.escalate(t, "support", Call(Use("list_payments", "{}"), Use("search_articles", `{"query":"refunds"}`)), Call(rig.Refund("pi_chair", 6000)))
	d.timeOut(t, approval) // That wait is the back-off before Slack is tried again.
	testkit.Eventually(t, "the execution waited again", func() bool { return d.history(t, approval)[waitState] == 2 })
	click := d.card(t, approval).Click("U0ONE", "approve")
	d.fromSlack(t, click, "another secret", http.StatusUnauthorized)
	if d.stripe.Requests() != 0 {
		t.Fatal("Stripe was asked for a refund before anyone approved it")
	}
	d.fromSlack(t, click, slackapi.SigningSecret, http.StatusOK)
	d.fromSlack(t, click, slackapi.SigningSecret, http.StatusOK)
	view := d.finish(t, approval, "re_sandbox_1", "Approved")
	if refunds := d.stripe.Refunds(); view.Reason != run.FinalAnswer || len(view.Effects) != 1 || len(refunds) != 1 || refunds[0].Amount != 6000 || d.stripe.Requests() != 1 {
		t.Errorf("%d requests made the refunds %+v, and the run is %+v", d.stripe.Requests(), refunds, view)
	}
	if history := d.history(t, approval); history["Wake the run"] != 2 {
		t.Errorf("the execution's history is %v", history)
	}

	testkit.Eventually(t, "the run's own span arrived", func() bool { return slices.Contains(d.collector.Names(view.ID), "invoke_agent support") })
	for _, name := range []string{"POST /v1/runs", "queue", "chat global.anthropic.claude-sonnet-4-6", "execute_tool search_articles", "execute_tool refund_payment", "approval", "execute"} {
		if !slices.Contains(d.collector.Names(view.ID), name) {
			t.Errorf("the trace has %q, and no %q", d.collector.Names(view.ID), name)
		}
	}
}

func (d *deployment) otherEndings(t *testing.T) {
	requests := d.stripe.Requests()
	approval := d.escalate(t, "support", Call(rig.Refund("pi_chair", 7000)))
	d.fromSlack(t, d.card(t, approval).Click("U0TWO", "reject"), slackapi.SigningSecret, http.StatusOK)
	d.fromSlack(t, d.slack.Views()[0].Submit("U0TWO", map[string]string{"reason": "Not ours"}), slackapi.SigningSecret, http.StatusOK)
	d.finish(t, approval, "Not ours", "Rejected")

	approval = d.escalate(t, "hasty", Call(rig.Refund("pi_chair", 8000)))
	d.timeOut(t, approval)
	d.finish(t, approval, "approval_expired", "Expired")

	approval = d.escalate(t, "support", Call(rig.Refund("pi_chair", 9000)))
	d.card(t, approval)
	_, err := d.as("customer").Cancel(t.Context(), approval.RunID)
	testkit.Must(t, err)
	if view := d.finish(t, approval, "", "Withdrawn"); view.Reason != run.Cancelled || d.stripe.Requests() != requests {
		t.Errorf("the run is %+v, and Stripe was asked %d more times", view, d.stripe.Requests()-requests)
	}
}

func (d *deployment) changeOfMind(t *testing.T) {
	requests, customer := d.stripe.Requests(), d.as("customer")
	say := func(input string, status run.Status, replies ...Response) run.View {
		view, err := customer.Create(t.Context(), input, run.Body{Agent: "support", Input: d.script(input, replies...), ConversationID: "mind"})
		testkit.Must(t, err)
		return await(t, customer, view.ID, status)
	}
	approval := say("Take the chair back", run.Waiting, Call(rig.Refund("pi_chair", 9500))).WaitingFor[0]
	d.card(t, approval)
	say("I may keep it after all", run.Done)
	testkit.Eventually(t, "the card showed the later message", func() bool { return strings.Contains(d.card(t, approval).Text(), "I may keep it after all") })

	earlier := Say("Done.") // A script counts the conversation's earlier replies too.
	say("I am keeping it", run.Done, earlier, earlier, earlier, Call(Use("withdraw_action", `{"approval_id":"`+approval.ID+`"}`)))
	view := d.finish(t, approval, "withdrawn", "Withdrawn")
	if len(view.Actions) != 1 || view.Actions[0].Status != actions.Withdrawn || d.stripe.Requests() != requests {
		t.Errorf("the actions are %+v, and Stripe was asked %d more times", view.Actions, d.stripe.Requests()-requests)
	}
}
