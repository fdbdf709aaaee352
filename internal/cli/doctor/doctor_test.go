package doctor_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"interlock/internal/cli/doctor"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/principal"
	"interlock/internal/domain/run"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

// account answers for AWS, with at most one stack, "shop".
type account struct {
	status string
	// unfinished is a stack with no outputs.
	unfinished bool
	parameters map[string]string
	// ledger is the stack's own RefundLedgerTable.
	ledger  string
	tables  testkit.Tables
	letters []*fault.Error
	// principals is the text of principals.yaml.
	principals string
	// spec is that of the one agent, if it names a model.
	spec         run.Spec
	modelStatus  int
	modelMessage string
}

func (a *account) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	target := r.Header.Get("X-Amz-Target")
	switch {
	case strings.HasSuffix(r.URL.Path, "/converse"):
		w.WriteHeader(a.modelStatus)
		_, _ = fmt.Fprintf(w, `{"message":%q}`, a.modelMessage)
	case strings.HasPrefix(target, "DynamoDB"):
		a.tables.ServeHTTP(w, r)
	case strings.HasSuffix(target, "GetQueueAttributes"):
		_, _ = fmt.Fprintf(w, `{"Attributes":{"ApproximateNumberOfMessages":"%d"}}`, len(a.letters))
	case strings.HasSuffix(target, "ReceiveMessage") && len(a.letters) > 0:
		cause := fmt.Sprintf(`{"code":%q,"message":%q}`, a.letters[0].Code, a.letters[0].Message)
		_, _ = fmt.Fprintf(w, `{"Messages":[{"ReceiptHandle":"r","MessageAttributes":{"error":{"DataType":"String","StringValue":%q}}}]}`, cause)
		a.letters = a.letters[1:]
	case strings.HasSuffix(target, "DescribeSecret"):
		_, _ = fmt.Fprintf(w, `{"ARN":%q,"KmsKeyId":"our-key","VersionIdsToStages":{"1":["AWSCURRENT"]}}`, secret)
	case target != "":
		_, _ = io.WriteString(w, "{}")
	default:
		a.serveQuery(w, r)
	}
}

func (a *account) serveQuery(w http.ResponseWriter, r *http.Request) {
	action, result := r.FormValue("Action"), ""
	switch {
	case action == "GetCallerIdentity":
		result = "<UserId>AIDATESTUSER1</UserId>"
	case action == "ListStackResources" && a.ledger != "":
		result = "<StackResourceSummaries><member><LogicalResourceId>RefundLedgerTable</LogicalResourceId><PhysicalResourceId>" + a.ledger +
			"</PhysicalResourceId><ResourceType>AWS::DynamoDB::Table</ResourceType></member></StackResourceSummaries>"
	case action == "DescribeStacks" && a.status != "":
		result = "<Stacks><member><StackStatus>" + a.status + "</StackStatus><Parameters>"
		for name, value := range a.parameters {
			result += "<member><ParameterKey>" + name + "</ParameterKey><ParameterValue>" + value + "</ParameterValue></member>"
		}
		result += "</Parameters><Outputs>"
		if !a.unfinished {
			for _, name := range []string{"IamApiUrl", "DeadLetterQueueUrl"} {
				result += "<member><OutputKey>" + name + "</OutputKey><OutputValue>http://" + r.Host + "</OutputValue></member>"
			}
		}
		result += "</Outputs></member></Stacks>"
	}
	_, _ = fmt.Fprintf(w, "<R><%[1]sResult>%[2]s</%[1]sResult></R>", action, result)
}

const secret = "arn:aws:secretsmanager:us-east-1:111122223333:secret:stripe-AbCdEf"

// want examines the stack, and requires the verdict of one check, and fragments of what it says.
func (a account) want(t *testing.T, check string, verdict doctor.Verdict, fragments ...string) (said string) {
	t.Helper()
	server := httptest.NewServer(&a)
	defer server.Close()
	for _, setting := range testkit.Env("AWS_ENDPOINT_URL="+server.URL, "AWS_MAX_ATTEMPTS=1", "AWS_PROFILE=") {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
	principals, err := principal.Load(fstest.MapFS{principal.File: {Data: []byte(a.principals)}})
	testkit.Must(t, err)
	cfg := doctor.Config{Stack: "shop", Getenv: func(string) string { return "" }}
	cfg.Principals = principals
	if a.spec.Model != "" {
		cfg.Agents = agent.Set{"a": {Spec: a.spec}}
	}

	findings := doctor.Examine(t.Context(), cfg)
	i := slices.IndexFunc(findings, func(f doctor.Finding) bool { return f.Check == check })
	if i < 0 {
		t.Fatalf("there is no check of %s in %+v", check, findings)
	}
	said = findings[i].Detail + " → " + findings[i].Mend
	if findings[i].Verdict != verdict || slices.ContainsFunc(fragments, func(f string) bool { return !strings.Contains(said, f) }) {
		t.Errorf("got %+v, want %s and %q", findings[i], verdict, fragments)
	}
	return said
}

func TestDoctorSaysHowToClearAStackThatCannotBeUpdated(t *testing.T) {
	for _, status := range []string{"ROLLBACK_COMPLETE", "ROLLBACK_FAILED", "CREATE_FAILED"} {
		account{status: status, unfinished: true}.want(t, "stack", doctor.Failed, status, "aws cloudformation delete-stack --stack-name shop")
	}
	account{status: "UPDATE_ROLLBACK_FAILED"}.want(t, "stack", doctor.Failed, "aws cloudformation continue-update-rollback --stack-name shop")
	account{status: "UPDATE_ROLLBACK_COMPLETE"}.want(t, "stack", doctor.OK)
	if said := (account{status: "IMPORT_COMPLETE", unfinished: true}).want(t, "stack", doctor.Failed, "sam deploy"); strings.Contains(said, "delete") {
		t.Errorf("of imported tables, it says %s", said)
	}
}

func TestDoctorFindsTheLedgersOfAnEarlierStack(t *testing.T) {
	const own, earlier = "shop-RefundLedgerTable-NEW", "shop-RefundLedgerTable-OLD"
	tables := testkit.Tables{own: 3, earlier: 1}
	account{tables: testkit.Tables{earlier: 1}}.want(t, "ledgers", doctor.Failed, "interlock import-tables --stack shop", "AbandonedLedgers="+earlier)
	account{tables: testkit.Tables{earlier: 0}}.want(t, "ledgers", doctor.OK)

	running := account{status: "CREATE_COMPLETE", ledger: own, tables: tables}
	if said := running.want(t, "ledgers", doctor.Failed, "delete-stack", "import-tables --stack shop "+earlier); strings.Contains(said, own) {
		t.Errorf("it names the stack's own ledger: %s", said)
	}
	running.parameters = map[string]string{"AbandonedLedgers": "other, " + earlier}
	running.want(t, "ledgers", doctor.OK)
	account{status: "IMPORT_COMPLETE", unfinished: true, ledger: earlier, tables: testkit.Tables{earlier: 1}}.want(t, "ledgers", doctor.OK)
}

func TestDoctorSaysWhatAProducerNeeds(t *testing.T) {
	a := account{status: "CREATE_COMPLETE"}
	a.want(t, "queue", doctor.Off, "refuses every request", "acts_for: {tenants:")
	a.principals = "principals: [{id: AROAHELPDESK1, acts_for: {tenants: [shop]}}]"
	a.want(t, "queue", doctor.OK, "AROAHELPDESK1")

	refused := fault.From(principal.Set{}.MayName("AROABILLING1:a", actor.Actor{ID: "u", Tenant: "bank"}))
	a.letters = []*fault.Error{refused, {Code: "unknown_agent", Message: "no such agent"}, refused}
	said := a.want(t, "refused senders", doctor.Failed, `- {id: "AROABILLING1", acts_for: {tenants: ["bank"], roles: []}}`, "interlock dlq redrive")
	if strings.Count(said, "- {id:") != 1 || strings.Contains(said, "no such agent") {
		t.Errorf("it says %s", said)
	}
}

func TestDoctorSaysWhatStripesSettingsStillNeed(t *testing.T) {
	a := account{status: "CREATE_COMPLETE", parameters: map[string]string{"StripeRefundKeyArn": secret}}
	a.want(t, "secret StripeRefundKeyArn", doctor.OK, "our-key", "kms:Decrypt")
	a.want(t, "Stripe's tenant", doctor.Off, "StripeTenant=")
	a.parameters["StripeTenant"] = "shop"
	a.want(t, "Stripe's tenant", doctor.OK, `"shop"`)
}

func TestDoctorSaysHowToSeeWhetherAUserCanSetAClaim(t *testing.T) {
	a := account{status: "CREATE_COMPLETE", parameters: map[string]string{
		"JwtIssuer": "https://cognito-idp.eu-west-2.amazonaws.com/eu-west-2_Pool", "JwtAudience": "app", "RolesClaim": "cognito:groups",
	}}
	a.want(t, "Cognito's claims", doctor.OK)
	a.parameters["AttributeClaims"] = "email, custom:customer_id"
	a.want(t, "Cognito's claims", doctor.Off, "set custom:customer_id unless", "--user-pool-id eu-west-2_Pool --client-id app")
}
