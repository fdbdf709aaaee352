//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"interlock/functions/tool-refund/sandbox"
	"interlock/internal/process"
	"interlock/internal/testkit"
	. "interlock/internal/testkit/converse"
	"interlock/internal/testkit/rig"
	"interlock/internal/testkit/stack"
	"interlock/shared/run"
)

// deployment is the five real bootstraps, on moto's DynamoDB, SQS and Secrets
// Manager. The test stands in for API Gateway, Lambda and its SQS poller.
type deployment struct {
	*testing.T
	sqs       *sqs.Client
	model     *Server
	stripe    *sandbox.Stripe
	functions map[string]*process.Function
	// values resolves what the template's environment variables refer to.
	values map[string]string
}

func deploy(t *testing.T) *deployment {
	moto, dir := startMoto(t), t.TempDir()
	d := &deployment{T: t, sqs: sqs.NewFromConfig(testkit.AWS(moto.url)), model: Start(t), functions: map[string]*process.Function{}, values: map[string]string{
		"TenantClaim": "tenant", "RolesClaim": "roles", "AttributeClaims": "customer_id", "${AWS::StackName}-": "stack-",
	}}
	for id, resource := range moto.template.Resources {
		switch resource.Type {
		case "AWS::DynamoDB::Table":
			d.values[id] = moto.createTable(t, id)
		case "AWS::SQS::Queue":
			fifo := strconv.FormatBool(stack.Properties[struct{ FifoQueue bool }](t, moto.template, id).FifoQueue)
			queue, err := d.sqs.CreateQueue(t.Context(), &sqs.CreateQueueInput{QueueName: new(id + ".fifo"), Attributes: map[string]string{"FifoQueue": fifo}})
			testkit.Must(t, err)
			d.values[id] = *queue.QueueUrl
		}
	}
	for parameter, key := range map[string]string{"StripeReadKeyArn": sandbox.ReadOnlyKey, "StripeRefundKeyArn": sandbox.Key + "\n"} {
		secret, err := secretsmanager.NewFromConfig(testkit.AWS(moto.url)).CreateSecret(t.Context(), &secretsmanager.CreateSecretInput{Name: &parameter, SecretString: &key})
		testkit.Must(t, err)
		d.values[parameter] = *secret.ARN
	}
	var err error
	d.stripe, err = sandbox.Open(filepath.Join(dir, "refunds"))
	testkit.Must(t, err)
	stripe, lambda := httptest.NewServer(d.stripe), httptest.NewServer(http.HandlerFunc(d.serveInvoke))
	t.Cleanup(stripe.Close)
	t.Cleanup(lambda.Close)

	for folder, id := range map[string]string{
		"api": "ApiFunction", "turn": "TurnFunction", "sweep": "SweepFunction", "tool-payments": "ToolPaymentsFunction", "tool-refund": "ToolRefundFunction",
	} {
		bootstrap := filepath.Join(dir, folder)
		if out, err := exec.CommandContext(t.Context(), "go", "build", "-tags", "lambda.norpc", "-o", bootstrap, "interlock/functions/"+folder).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		env := testkit.Env("AWS_ENDPOINT_URL="+moto.url, "AWS_ENDPOINT_URL_LAMBDA="+lambda.URL, "AWS_ENDPOINT_URL_BEDROCK_RUNTIME="+d.model.URL, "STRIPE_API_BASE="+stripe.URL)
		for name, reference := range stack.Properties[stack.Function](t, moto.template, id).Environment.Variables {
			env = append(env, name+"="+d.values[reference])
		}
		d.functions[folder] = process.New(process.Config{Path: bootstrap, Env: env, Output: t.Output()})
		t.Cleanup(func() { testkit.Must(t, d.functions[folder].Close()) })
	}
	return d
}

func (d *deployment) serveInvoke(w http.ResponseWriter, r *http.Request) {
	folder := strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/2015-03-31/functions/stack-"), "/invocations")
	payload, err := io.ReadAll(r.Body)
	if err == nil {
		payload, err = d.functions[folder].Invoke(r.Context(), payload)
	}
	if err != nil {
		d.Error(err)
	}
	_, _ = w.Write(payload)
}

func (d *deployment) invoke(folder string, event any) []byte {
	response, err := d.functions[folder].Invoke(d.Context(), []byte(testkit.Encode(d, event)))
	testkit.Must(d, err)
	return response
}

func (d *deployment) api(user, method, path, body string) []byte {
	event := events.APIGatewayV2HTTPRequest{Version: "2.0", RawPath: path, Body: body, Headers: map[string]string{"idempotency-key": "k"}}
	event.RequestContext.HTTP.Method = method
	event.RequestContext.Authorizer = &events.APIGatewayV2HTTPRequestContextAuthorizerDescription{
		JWT: &events.APIGatewayV2HTTPRequestContextAuthorizerJWTDescription{Claims: map[string]string{
			"sub": user + "-1", "tenant": "shop", "roles": "[" + user + "]", "customer_id": sandbox.Customer,
		}},
	}
	response := testkit.Decode[events.APIGatewayV2HTTPResponse](d, d.invoke("api", event))
	if response.StatusCode >= 300 {
		d.Fatalf("%s %s: %d %s", method, path, response.StatusCode, response.Body)
	}
	return []byte(response.Body)
}

// poll takes every message from a queue.
func (d *deployment) poll(queue string, each func(events.SQSMessage)) {
	for {
		out, err := d.sqs.ReceiveMessage(d.Context(), &sqs.ReceiveMessageInput{QueueUrl: new(d.values[queue]), MessageAttributeNames: []string{"All"}})
		if testkit.Must(d, err); len(out.Messages) == 0 {
			return
		}
		m := out.Messages[0]
		each(events.SQSMessage{MessageId: *m.MessageId, Body: *m.Body, MessageAttributes: map[string]events.SQSMessageAttribute{
			"error": {StringValue: m.MessageAttributes["error"].StringValue},
		}})
		_, err = d.sqs.DeleteMessage(d.Context(), &sqs.DeleteMessageInput{QueueUrl: new(d.values[queue]), ReceiptHandle: m.ReceiptHandle})
		testkit.Must(d, err)
	}
}

// work delivers every queued message to turn, twice, and returns the run as it then is.
func (d *deployment) work(id string) run.View {
	d.poll("Queue", func(message events.SQSMessage) {
		for range 2 {
			if response := d.invoke("turn", events.SQSEvent{Records: []events.SQSMessage{message}}); string(response) != `{"batchItemFailures":[]}` {
				d.Fatalf("turn answered %s", response)
			}
		}
	})
	return testkit.Decode[run.View](d, d.api("customer", "GET", "/v1/runs/"+id, ""))
}

func (d *deployment) produce(id, body string) {
	_, err := d.sqs.SendMessage(d.Context(), &sqs.SendMessageInput{
		QueueUrl: new(d.values["Queue"]), MessageBody: &body, MessageGroupId: new("producer"), MessageDeduplicationId: &id,
	})
	testkit.Must(d, err)
}

func TestTheRealFunctions(t *testing.T) {
	d := deploy(t)
	d.model.Follow(Call(Use("list_payments", "{}")), Call(rig.Refund("pi_chair", 24000)))
	d.stripe.Inject(sandbox.DropResponse)

	id := testkit.Decode[run.View](t, d.api("customer", "POST", "/v1/runs", `{"agent":"support","input":"Refund the chair","conversation_id":"c"}`)).ID
	if view := d.work(id); view.Status != run.Waiting || !strings.Contains(d.model.Last().Prose(), "pi_chair") {
		t.Fatalf("the run is %+v", view)
	}
	approval := testkit.Decode[struct{ Approvals []run.Approval }](t, d.api("approver", "GET", "/v1/approvals", "")).Approvals[0]
	d.api("approver", "POST", "/v1/approvals/"+approval.ID+"/decision", fmt.Sprintf(`{"decision":"approve","digest":%q}`, approval.Digest))
	if view := d.work(id); view.Reason != run.FinalAnswer || len(view.Effects) != 1 || d.stripe.Requests() != 1 {
		t.Fatalf("%d refund requests, and the run is %+v", d.stripe.Requests(), view)
	}

	t.Log("A producer's request gets past a poison message in its group.")
	d.produce("poison", "not JSON")
	d.produce("sound", testkit.Encode(t, rig.Request("sound")))
	if view := d.work(rig.Request("sound").RunID()); view.Reason != run.FinalAnswer || d.stripe.Requests() != 1 {
		t.Fatalf("%d refund requests, and the run is %+v", d.stripe.Requests(), view)
	}
	dead := ""
	d.poll("DeadLetterQueue", func(m events.SQSMessage) { dead = m.Body + *m.MessageAttributes["error"].StringValue })
	if !strings.Contains(dead, `not JSON{"category":"validation","code":"malformed_json"`) {
		t.Fatalf("the dead letter is %q", dead)
	}

	t.Log("The sweep replaces a lost wake-up.")
	d.produce("waits", testkit.Encode(t, rig.Request("waits")))
	d.model.Follow(Call(Use("refund_payment", `{"payment_id":"pi_poster","amount_minor":1,"currency":"eur","reason":"r"}`)))
	id = d.work(rig.Request("waits").RunID()).ID
	d.api("customer", "POST", "/v1/runs/"+id+"/cancel", "")
	d.poll("Queue", func(events.SQSMessage) {})
	if woken := string(d.invoke("sweep", events.EventBridgeEvent{Source: "aws.events"})); woken != "1" || d.work(id).Reason != run.Cancelled {
		t.Fatalf("the sweep woke %s, and the run is %+v", woken, d.work(id))
	}
}
