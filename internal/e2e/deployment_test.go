//go:build e2e

package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"interlock/functions/approve/slackapp"
	"interlock/functions/tool-refund/sandbox"
	ticketsandbox "interlock/functions/tool-ticket/sandbox"
	"interlock/internal/process"
	"interlock/internal/testkit"
	. "interlock/internal/testkit/converse"
	"interlock/internal/testkit/slackapi"
	"interlock/internal/testkit/stack"
	"interlock/shared/run"
	"interlock/shared/tool/standin"
)

// deployment is the real bootstraps and state machine, on moto's DynamoDB, SQS, Step Functions
// and Secrets Manager. The test stands in for API Gateway, Lambda and its SQS poller.
type deployment struct {
	*testing.T
	moto      emulator
	sqs       *sqs.Client
	sfn       *sfn.Client
	model     *Server
	stripe    *sandbox.Stripe
	gitHub    *standin.Server
	slack     *slackapi.Server
	functions map[string]*process.Function
	// values resolves what the template refers to.
	values map[string]string
}

// deploy builds with these files added to agents/, or in place of those there. A slack.yaml turns Slack on.
func deploy(t *testing.T, files map[string]string) *deployment {
	d := &deployment{T: t, model: Start(t), slack: slackapi.Start(t), functions: map[string]*process.Function{}, values: map[string]string{
		"TenantClaim": "tenant", "RolesClaim": "roles", "AttributeClaims": "customer_id",
		"${AWS::StackName}-": "stack-", "AWS::Partition": "aws", "ApproveFunction.Arn": "stack-approve",
		"EmailFrom": "cases@example.com", "EmailRecipients": "shop=@example.com", "TicketRepositories": "shop=example/support",
		"CasesBucket": "cases", "PacketsBucket": "packets", "PublishRegions": "shop=us-east-1",
	}}
	d.moto = startMoto(t, d.serveInvoke)
	d.sqs, d.sfn = sqs.NewFromConfig(testkit.AWS(d.moto.url)), sfn.NewFromConfig(testkit.AWS(d.moto.url))
	secrets := map[string]string{"StripeReadKeyArn": sandbox.ReadOnlyKey, "StripeRefundKeyArn": sandbox.Key + "\n", "GitHubTokenArn": "bot"}
	if files["slack.yaml"] != "" {
		secrets["SlackSecretArn"] = testkit.Encode(t, slackapp.Credentials{BotToken: slackapi.BotToken, SigningSecret: slackapi.SigningSecret})
	}
	d.createResources(secrets)
	var err error
	d.stripe, err = sandbox.Open(t.TempDir())
	testkit.Must(t, err)
	d.gitHub, err = ticketsandbox.Open(t.TempDir())
	testkit.Must(t, err)
	stripe, gitHub := httptest.NewServer(d.stripe), httptest.NewServer(d.gitHub)
	t.Cleanup(stripe.Close)
	t.Cleanup(gitHub.Close)

	bootstraps := build(t, files)
	for _, folder := range []string{"api", "turn", "sweep", "approve", "tool-articles", "tool-payments", "tool-refund", "tool-email", "tool-ticket", "tool-publish"} {
		env := testkit.Env("AWS_ENDPOINT_URL="+d.moto.url, "AWS_ENDPOINT_URL_BEDROCK_RUNTIME="+d.model.URL,
			"STRIPE_API_BASE="+stripe.URL, "SLACK_API_BASE="+d.slack.URL, "GITHUB_API_BASE="+gitHub.URL)
		for name, reference := range stack.Properties[stack.Function](t, d.moto.template, stack.FunctionID(folder)).Environment.Variables {
			env = append(env, name+"="+d.values[reference])
		}
		d.functions[folder] = process.New(process.Config{Path: filepath.Join(bootstraps, folder), Env: env, Output: t.Output()})
		t.Cleanup(func() { testkit.Must(t, d.functions[folder].Close()) })
	}
	return d
}

// build returns a folder of bootstraps.
func build(t *testing.T, files map[string]string) string {
	dir, replaced := t.TempDir(), map[string]string{}
	agents, err := filepath.Abs("../../agents")
	testkit.Must(t, err)
	for name, text := range files {
		replaced[filepath.Join(agents, name)] = filepath.Join(dir, filepath.Base(name))
		testkit.Must(t, os.WriteFile(filepath.Join(dir, filepath.Base(name)), []byte(text), 0o600))
	}
	overlay := filepath.Join(dir, "overlay.json")
	testkit.Must(t, os.WriteFile(overlay, []byte(`{"Replace":`+testkit.Encode(t, replaced)+"}"), 0o600))
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-tags", "lambda.norpc", "-overlay", overlay, "-o", dir, "interlock/functions/...").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return dir
}

func (d *deployment) createResources(secrets map[string]string) {
	for id, resource := range d.moto.template.Resources {
		switch resource.Type {
		case "AWS::DynamoDB::Table":
			d.values[id] = d.moto.createTable(d.T, id)
		case "AWS::SQS::Queue":
			fifo := strconv.FormatBool(stack.Properties[struct{ FifoQueue bool }](d, d.moto.template, id).FifoQueue)
			queue, err := d.sqs.CreateQueue(d.Context(), &sqs.CreateQueueInput{QueueName: new(id + ".fifo"), Attributes: map[string]string{"FifoQueue": fifo}})
			testkit.Must(d, err)
			d.values[id] = *queue.QueueUrl
		}
	}
	for parameter, text := range secrets {
		secret, err := secretsmanager.NewFromConfig(testkit.AWS(d.moto.url)).CreateSecret(d.Context(), &secretsmanager.CreateSecretInput{Name: &parameter, SecretString: &text})
		testkit.Must(d, err)
		d.values[parameter] = *secret.ARN
	}

	machine := stack.Properties[struct {
		DefinitionURI           string
		DefinitionSubstitutions map[string]string
	}](d, d.moto.template, "ApprovalStateMachine")
	definition := string(testkit.Read(d, "../../"+machine.DefinitionURI))
	for name, reference := range machine.DefinitionSubstitutions {
		definition = strings.ReplaceAll(definition, "${"+name+"}", d.values[reference])
	}
	created, err := d.sfn.CreateStateMachine(d.Context(), &sfn.CreateStateMachineInput{
		Name: new("approval"), Definition: &definition, RoleArn: new("arn:aws:iam::123456789012:role/test"),
	})
	testkit.Must(d, err)
	d.values["ApprovalStateMachine"] = *created.StateMachineArn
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
		out, err := d.sqs.ReceiveMessage(d.Context(), &sqs.ReceiveMessageInput{
			QueueUrl: new(d.values[queue]), MessageAttributeNames: []string{"All"}, MessageSystemAttributeNames: []sqstypes.MessageSystemAttributeName{"All"},
		})
		if testkit.Must(d, err); len(out.Messages) == 0 {
			return
		}
		m := out.Messages[0]
		each(events.SQSMessage{MessageId: *m.MessageId, Body: *m.Body, Attributes: m.Attributes, MessageAttributes: map[string]events.SQSMessageAttribute{
			"error": {StringValue: m.MessageAttributes["error"].StringValue},
		}})
		_, err = d.sqs.DeleteMessage(d.Context(), &sqs.DeleteMessageInput{QueueUrl: new(d.values[queue]), ReceiptHandle: m.ReceiptHandle})
		testkit.Must(d, err)
	}
}

func (d *deployment) work(id string) run.View { return d.workFor("customer", id) }

// workFor delivers every queued message to turn, twice, and returns a user's run as it then is.
func (d *deployment) workFor(user, id string) run.View {
	d.poll("Queue", func(message events.SQSMessage) {
		for range 2 {
			if response := d.invoke("turn", events.SQSEvent{Records: []events.SQSMessage{message}}); string(response) != `{"batchItemFailures":[]}` {
				d.Fatalf("turn answered %s", response)
			}
		}
	})
	return testkit.Decode[run.View](d, d.api(user, "GET", "/v1/runs/"+id, ""))
}

func (d *deployment) produce(id, body string) {
	_, err := d.sqs.SendMessage(d.Context(), &sqs.SendMessageInput{
		QueueUrl: new(d.values["Queue"]), MessageBody: &body, MessageGroupId: new("producer"), MessageDeduplicationId: &id,
	})
	testkit.Must(d, err)
}
