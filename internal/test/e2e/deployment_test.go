//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"interlock/functions/approve/slackapp"
	articlessandbox "interlock/functions/tool-articles/sandbox"
	"interlock/functions/tool-refund/sandbox"
	ticketsandbox "interlock/functions/tool-ticket/sandbox"
	"interlock/internal/cli/cloud"
	"interlock/internal/domain/run"
	"interlock/internal/test/clone"
	"interlock/internal/test/collector"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/slackapi"
	"interlock/internal/test/testkit"
	"interlock/shared/client"
	"interlock/shared/tool/standin"
)

// deployment is a clone, built and deployed by sam to ministack. The model is scripted, and Stripe, GitHub, Slack,
// the Knowledge Base and X-Ray are stand-ins.
type deployment struct {
	*ministack
	clone              clone.Clone
	issuer             issuer
	operator, helpdesk user
	stripe             *sandbox.Stripe
	gitHub             *standin.Server
	slack              *slackapi.Server
	model              *Server
	collector          *collector.Server
	// scripts has the model's replies, by a request's input.
	scripts sync.Map

	// stack has every option on. resources has its physical IDs.
	stack     cloud.Stack
	resources map[string]string
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func forward(t *testing.T, to string) http.Handler {
	target, err := url.Parse(to)
	testkit.Must(t, err)
	return httputil.NewSingleHostReverseProxy(target)
}

func build(t *testing.T) *deployment {
	d := &deployment{clone: clone.New(t), issuer: startIssuer(t), model: Start(t), slack: slackapi.Start(t), collector: collector.Start(t)}
	var stripeErr, gitHubErr error
	d.stripe, stripeErr = sandbox.Open(t.TempDir())
	d.gitHub, gitHubErr = ticketsandbox.Open(t.TempDir())
	articles, err := articlessandbox.Open(t.TempDir())
	testkit.Must(t, errors.Join(stripeErr, gitHubErr, err))
	d.ministack = startMinistack(t, "SSL_CERT_FILE="+d.issuer.certificateFile,
		"STRIPE_API_BASE="+serve(t, d.stripe), "GITHUB_API_BASE="+serve(t, d.gitHub), "SLACK_API_BASE="+d.slack.URL)
	d.bridged.Handle("POST /model/", forward(t, d.model.URL))
	d.bridged.Handle("POST /knowledgebases/", articles)
	d.bridged.Handle("POST /v1/traces", d.collector)
	d.model.Respond(d.respond)

	d.operator, d.helpdesk = d.newUser("operator"), d.newUser("helpdesk")
	hasty := rig.Support("[refund_payment]", "approval: {expires: 5s}")
	for name, text := range map[string]string{
		"slack.yaml": slackapi.Settings, "hasty/agent.yaml": hasty["support/agent.yaml"], "hasty/prompt.md": "Refund.", "hasty/policy.cedar": "",
		"careful/agent.yaml": rig.Support("[refund_payment]", "accept_unbounded: {refund_payment: It pays only the sandbox.}")["support/agent.yaml"], "careful/prompt.md": "Refund.", "careful/policy.cedar": "@confirm permit (principal, action, resource);",
		// The emulator gives the account's ID as the sender of every message.
		"principals.yaml": fmt.Sprintf(`principals:
  - {id: %s, name: operator-1, tenant: shop, roles: [interlock-operator, approver], acts_for: {tenants: [shop], roles: [customer]}}
  - {id: %s, acts_for: {tenants: [shop], roles: [customer]}}
  - {id: %q, acts_for: {tenants: [shop], roles: [customer]}}`, d.operator.id, d.helpdesk.id, account),
	} {
		d.clone.Write("agents/"+name, text)
	}
	d.clone.Env = append(d.clone.Env, "AWS_ENDPOINT_URL="+d.url, "GOARCH="+runtime.GOARCH, "__SAM_CLI_APP_DIR="+t.TempDir(), "SAM_CLI_POLL_DELAY=0.5")
	d.clone.Run(`"$SAM" build && go install ./cmd/interlock ./examples/helpdesk`, 0)
	return d
}

// deploy takes sam deploy's further arguments.
func (d *deployment) deploy(arguments string, code int) string {
	return d.clone.Run(`"$SAM" deploy --no-confirm-changeset --no-progressbar `+arguments, code)
}

// deployAgain reuses the code that the first deploy uploaded.
func (d *deployment) deployAgain(arguments string, code int) string {
	packaged, err := cloudformation.NewFromConfig(testkit.AWS(d.url)).GetTemplate(d.Context(), &cloudformation.GetTemplateInput{StackName: new("interlock"), TemplateStage: "Original"})
	testkit.Must(d, err)
	d.clone.Write("packaged.yaml", *packaged.TemplateBody)
	return d.deploy("--template-file packaged.yaml "+arguments, code)
}

func (d *deployment) find(name string) cloud.Stack {
	found, err := cloud.Find(d.Context(), testkit.AWS(d.url), name)
	testkit.Must(d, err)
	return found
}

func (d *deployment) deployInFull() {
	parameters := "JwtIssuer=" + d.issuer.url + " AllowedOrigins=" + shopOrigin + ` JwtAudience=interlock StripeTenant=shop KnowledgeBaseId=SANDBOX001 AlarmEmail=oncall@example.com
		EmailFrom=cases@example.com EmailRecipients=shop=@example.com EmailIdentityArn=` + arn("ses", "identity/cases@example.com") + `
		TicketRepositories=shop=example/support CasesBucket=cases PacketsBucket=packets PublishRegions=shop=us-east-1 GuardrailArns=` + arn("bedrock", "guardrail/ours")
	d.leave(d.T, "full-RefundLedgerTable-EMPTY", false)
	for parameter, text := range map[string]string{
		"StripeReadKeyArn": sandbox.ReadOnlyKey, "StripeRefundKeyArn": sandbox.Key + "\n", "GitHubTokenArn": "bot",
		"SlackSecretArn": testkit.Encode(d, slackapp.Credentials{BotToken: slackapi.BotToken, SigningSecret: slackapi.SigningSecret}),
	} {
		secret, err := secretsmanager.NewFromConfig(testkit.AWS(d.url)).CreateSecret(d.Context(), &secretsmanager.CreateSecretInput{Name: &parameter, SecretString: &text})
		testkit.Must(d, err)
		parameters += " " + parameter + "=" + *secret.ARN
	}
	d.deployAgain("--stack-name full --parameter-overrides "+strings.Join(strings.Fields(parameters), " "), 0)
	d.stack, d.resources = d.find("full"), map[string]string{}
	out, err := cloudformation.NewFromConfig(testkit.AWS(d.url)).DescribeStackResources(d.Context(), &cloudformation.DescribeStackResourcesInput{StackName: new("full")})
	testkit.Must(d, err)
	for _, resource := range out.StackResources {
		d.resources[*resource.LogicalResourceId] = *resource.PhysicalResourceId
	}
	iam[struct{}](d.ministack, "AttachUserPolicy", "UserName=operator", "PolicyArn="+d.stack.Outputs["OperatorPolicyArn"])
	iam[struct{}](d.ministack, "AttachUserPolicy", "UserName=helpdesk", "PolicyArn="+d.stack.Outputs["ProducerPolicyArn"])
}

// script sets the model's replies to an input, which it returns. After them, and to any other, it says that it is done.
func (d *deployment) script(input string, replies ...Response) string {
	d.scripts.Store(input, replies)
	return input
}

func (d *deployment) respond(request Request) Response {
	reply := Say("Done.")
	for input, replies := range d.scripts.Range {
		if script := replies.([]Response); strings.Contains(request.Prose(), input.(string)) && request.Step() < len(script) {
			reply = script[request.Step()]
		}
	}
	return reply
}

// http reaches the emulator's APIs through the front, since their host names do not resolve.
func (d *deployment) http(token string) *http.Client {
	return &http.Client{Transport: &http.Transport{Proxy: func(r *http.Request) (*url.URL, error) {
		if token != "" {
			r.Header.Set("Authorization", "Bearer "+token)
		}
		return url.Parse(d.url)
	}}}
}

// as is a client with the token of the first user who has a role.
func (d *deployment) as(role string) client.Client {
	return client.Client{URL: d.stack.Outputs["ApiUrl"], HTTP: d.http(d.issuer.token(d.T, role, "interlock"))}
}

// shell runs a line as an IAM user, or with none as the account's root, and requires an exit code and fragments of its output.
func (d *deployment) shell(t *testing.T, as user, line string, code int, fragments ...string) string {
	t.Helper()
	output := d.clone.With(t, append([]string{"HTTP_PROXY=" + d.url, "NO_PROXY=", "no_proxy=", "SLACK_API_BASE=" + d.slack.URL}, as.env...)...).Run(line, code)
	for _, fragment := range fragments {
		if !strings.Contains(output, fragment) {
			t.Fatalf("%s: no %q in:\n%s", line, fragment, output)
		}
	}
	return output
}

// await returns a run once it has a status.
func await(t *testing.T, api client.Client, id string, status run.Status) (view run.View) {
	t.Helper()
	testkit.Eventually(t, id+" was "+string(status), func() bool {
		view, _ = api.Get(t.Context(), id) // A producer's run may not exist yet.
		return view.Status == status || view.Status == run.Done
	})
	if view.Status != status {
		t.Fatalf("the run is %+v", view)
	}
	return view
}

func ask(t *testing.T, api client.Client, agent, input string) string {
	t.Helper()
	view, err := api.Create(t.Context(), input, run.Body{Agent: agent, Input: input})
	testkit.Must(t, err)
	return view.ID
}
