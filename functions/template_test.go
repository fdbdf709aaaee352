package functions_test

import (
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"interlock/agents"
	"interlock/functions"
	"interlock/functions/approve/slackapp"
	"interlock/internal/domain/agent"
	"interlock/internal/test/stack"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

const (
	templatePath = "../template.yaml"
	function     = "AWS::Serverless::Function"
)

func catalog(t *testing.T) contract.Catalog {
	tools, err := contract.Load(functions.Contracts)
	testkit.Must(t, err)
	return tools
}

func TestF20TheTemplateAllowsTheLoop(t *testing.T) {
	template := stack.Load(t, templatePath)
	turn := stack.Properties[stack.Function](t, template, "TurnFunction")
	visibility := stack.Properties[struct{ VisibilityTimeout int }](t, template, "Queue").VisibilityTimeout
	if turn.RecursiveLoop != "Allow" || visibility <= turn.Timeout ||
		!slices.Contains(turn.Events["Messages"].Properties.FunctionResponseTypes, "ReportBatchItemFailures") {
		t.Errorf("turn is %+v, on a queue with a visibility timeout of %d", turn, visibility)
	}
}

func TestEveryToolIsDeployed(t *testing.T) {
	template := stack.Load(t, templatePath)
	turn := strings.Join(template.Statements(t, "TurnFunction"), "")
	for _, tool := range catalog(t) {
		deployed := false
		for _, id := range template.Of(function) {
			f := stack.Properties[stack.Function](t, template, id)
			if f.FunctionName != "${AWS::StackName}-"+tool.Function {
				continue
			}
			deployed = strings.Contains(turn, id+".Arn")
			if f.RecursiveLoop != "Allow" || time.Duration(f.Timeout)*time.Second <= 2*time.Duration(tool.TimeoutMS)*time.Millisecond {
				t.Errorf("%s must allow the loop, and have time for a look-up and an effect", id)
			}
		}
		if !deployed {
			t.Errorf("the template has no %s that turn may invoke", tool.Function)
		}
	}
}

func TestEachToolHasItsOwnLedgerAndSecrets(t *testing.T) {
	template := stack.Load(t, templatePath)
	functions := map[string]string{}
	for _, id := range template.Of(function) {
		functions[id] = string(stack.Properties[stack.Raw](t, template, id)) + strings.Join(template.Statements(t, id), "")
	}
	for _, tool := range catalog(t) {
		id := stack.FunctionID(tool.Function)
		variables := stack.Properties[struct {
			Environment struct{ Variables map[string]string }
		}](t, template, id).Environment.Variables
		if writes := strings.Contains(functions[id], `"`+variables["LEDGER_TABLE"]+".Arn"); writes != tool.Writes() || (variables["LEDGER_TABLE"] != "") != writes {
			t.Errorf("%s must have a ledger if, and only if, it writes", id)
		}
		for name, reference := range variables {
			secret, isSecret := strings.CutSuffix(name, "_ARN")
			declared := slices.ContainsFunc(slices.Collect(maps.Values(catalog(t))), func(c contract.Contract) bool {
				return c.Function == tool.Function && slices.Contains(c.Data.Secrets, secret)
			})
			if isSecret && !declared {
				t.Errorf("%s is given the secret %s, which its contract does not declare", id, secret)
			}
			for other, properties := range functions {
				if (isSecret || name == "LEDGER_TABLE") && other != id && strings.Contains(properties, `"`+reference) {
					t.Errorf("%s can reach %s, which is %s's", other, reference, id)
				}
			}
		}
	}
}

func TestTurnMayCallEveryAgentsModel(t *testing.T) {
	deployed, err := agent.Load(agents.Files, catalog(t))
	testkit.Must(t, err)
	turn := strings.Join(stack.Load(t, templatePath).Statements(t, "TurnFunction"), "")
	for name, a := range deployed {
		for _, id := range a.Spec.Models() {
			if !strings.Contains(turn, id+`"`) {
				t.Errorf("TurnRole lacks %s, which the agent %s uses", id, name)
			}
		}
	}
}

func TestEveryRouteHasAnAuthorizerButSlacksAndTheOneThatNamesTheIssuer(t *testing.T) {
	template := stack.Load(t, templatePath)
	var routes []string
	for _, id := range template.Of("AWS::ApiGatewayV2::Route") {
		routes = append(routes, fmt.Sprint(stack.Properties[struct{ RouteKey, AuthorizationType string }](t, template, id)))
	}
	if got := strings.Join(routes, " "); got != "{ANY /mcp/{agent} AWS_IAM} {ANY /v1/{proxy+} AWS_IAM} {GET /.well-known/{document+} NONE} "+
		"{ANY /mcp/{agent} JWT} {ANY /v1/{proxy+} JWT} {"+slackapp.Route+" NONE}" {
		t.Errorf("the routes are %s", got)
	}
}

func TestWhoMayTouchDecisionsAndTokens(t *testing.T) {
	template := stack.Load(t, templatePath)
	for _, c := range []struct{ action, table, want string }{
		{"PutItem", "DecisionsTable", "ApiFunction ApproveFunction ChatFunction"},
		{"DeleteItem", "DecisionsTable", "ApiFunction SweepFunction"},
		{"PutItem", "CardsTable", "ApproveFunction"},
		{"GetItem", "CardsTable", "ApiFunction ApproveFunction ChatFunction TurnFunction"},
	} {
		var allowed []string
		for _, id := range template.Of(function) {
			if slices.ContainsFunc(template.Statements(t, id), func(s string) bool {
				return strings.Contains(s, "dynamodb:"+c.action) && strings.Contains(s, c.table)
			}) {
				allowed = append(allowed, id)
			}
		}
		if got := strings.Join(allowed, " "); got != c.want {
			t.Errorf("%s on %s is allowed to %q, want %q", c.action, c.table, got, c.want)
		}
	}
}

func TestWhatTheFunctionsLink(t *testing.T) {
	const local = `interlock/internal/(local|prove|cli|test)/|/sandbox$|/standin$|bbolt|kin-openapi`
	const vendors = `|functions/tool-|stripe|go-github|sesv2`
	const s3 = `|service/s3$`
	links := map[string]string{
		"./turn":    local + vendors + `|secretsmanager|slack|modelcontextprotocol|oauth2|go-oidc`,
		"./api":     local + vendors + `|bedrock|slack`,
		"./chat":    local + vendors + `|bedrock|slack`,
		"./approve": local + vendors + s3 + `|bedrock`,
		"./sweep":   local + vendors + s3,
		"./release": local + vendors + s3 + `|bedrock|slack`,
	}
	mains, err := filepath.Glob("tool-*/main.go")
	testkit.Must(t, err)
	for _, main := range mains {
		links["./"+filepath.Dir(main)] = local + `|bedrockruntime|functions/turn`
	}
	for pattern, barred := range links {
		out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", pattern).Output()
		testkit.Must(t, err)
		if found := regexp.MustCompile(`(?m)` + barred).Find(out); found != nil {
			t.Errorf("%s links %s", pattern, found)
		}
	}
}

func TestAProdDeployWaitsForTheReleaseGate(t *testing.T) {
	template := stack.Load(t, templatePath)
	for id, fragments := range map[string][]string{
		"ReleaseFunction": {"AutoPublishAlias"},
		"ReleaseGate":     {"ReleaseFunction.Arn", "ReleaseFunction.Version", "AttestationOverride"},
		"TurnFunction":    {`["IsProd","ReleaseGate.Record"`},
		"ChatFunction":    {`["IsProd","ReleaseGate.Record"`},
		"ApiFunction":     {`["IsProd","ReleaseGate.Record"`},
	} {
		for _, fragment := range fragments {
			if !strings.Contains(string(stack.Properties[stack.Raw](t, template, id)), fragment) {
				t.Errorf("%s lacks %s", id, fragment)
			}
		}
	}
}

func TestEachFunctionHasARoleOfItsOwnWithNoPolicyOfAWSs(t *testing.T) {
	template := stack.Load(t, templatePath)
	for _, id := range template.Of(function) {
		role := strings.TrimSuffix(id, "Function") + "Role"
		shared := stack.Properties[struct{ ManagedPolicyArns []string }](t, template, role).ManagedPolicyArns
		if stack.Properties[stack.Function](t, template, id).Role != role+".Arn" || !slices.Equal(shared, []string{"LoggingPolicy"}) {
			t.Errorf("%s must have the role %s, which may share only LoggingPolicy", id, role)
		}
	}
}

func TestEveryWildcardResourceSaysWhyAndNoActionHasOne(t *testing.T) {
	text := string(testkit.Read(t, templatePath))
	if action := regexp.MustCompile(`Action: (\[[^\]]*|[^,\n]*)\*`).FindString(text); action != "" {
		t.Errorf("the template has %s", action)
	}
	// A resource, or a list of them, with the line before it.
	for _, resource := range regexp.MustCompile(`.*\n +Resource:.*(\n +(- !(Sub|Ref|GetAtt) |# ).*)*`).FindAllString(text, -1) {
		if before, _, wild := strings.Cut(resource, "*"); wild && !strings.Contains(before, "# ") {
			t.Errorf("no comment says why:\n%s", resource)
		}
	}
}

func TestWhatIsStoredIsProtected(t *testing.T) {
	template := stack.Load(t, templatePath)
	for kind, settings := range map[string][]string{
		"AWS::DynamoDB::Table": {`"PointInTimeRecoveryEnabled":true`, `"SSEEnabled":true`, `{"AttributeName":"ttl","Enabled":true}`, "RetainExceptOnCreate"},
		"AWS::S3::Bucket":      {`"RestrictPublicBuckets":true`, `"BlockPublicAcls":true`, "RetainExceptOnCreate"},
		"AWS::SQS::Queue":      {`"SqsManagedSseEnabled":true`},
		"AWS::SNS::Topic":      {"KmsMasterKeyId"},
		"AWS::Logs::LogGroup":  {"RetentionInDays"},
	} {
		for _, setting := range settings {
			if ids := template.Of(kind); len(ids) == 0 || slices.ContainsFunc(ids, func(id string) bool {
				kept := strings.Contains(setting, "Retain") || strings.Contains(setting, "Recovery")
				return strings.Contains(testkit.Encode(t, template.Resources[id]), setting) == (kept && id == "DraftsTable") // Drafts must not be.
			}) {
				t.Errorf("each of %v must have %s", ids, setting)
			}
		}
	}
}

func TestTimeoutsAgree(t *testing.T) {
	template := stack.Load(t, templatePath)
	timeout := func(id string) int { return stack.Properties[stack.Function](t, template, id).Timeout }
	for _, id := range template.Of("AWS::ApiGatewayV2::Integration") {
		integration := stack.Properties[struct {
			IntegrationURI  string
			TimeoutInMillis int
		}](t, template, id)
		if 1000*timeout(strings.TrimSuffix(integration.IntegrationURI, ".Arn")) >= integration.TimeoutInMillis {
			t.Errorf("%s gives up before its function does", id)
		}
	}
	for _, tool := range catalog(t) {
		if 2*timeout(stack.FunctionID(tool.Function)) > timeout("TurnFunction") {
			t.Errorf("%s could take most of turn's time", tool.Function)
		}
	}
	retention := func(id string) int {
		return stack.Properties[struct{ MessageRetentionPeriod int }](t, template, id).MessageRetentionPeriod
	}
	if timeout("SweepFunction") >= 60 || retention("DeadLetterQueue") <= retention("Queue") {
		t.Error("a sweep must end before the next, and a dead letter outlive its time in the queue")
	}
}

func TestEveryAlarmHasItsRunbookEntry(t *testing.T) {
	template, runbook := stack.Load(t, templatePath), strings.ToLower(string(testkit.Read(t, "../docs/runbook.md")))
	for _, id := range template.Of("AWS::CloudWatch::Alarm") {
		alarm := stack.Properties[stack.Alarm](t, template, id)
		named := regexp.MustCompile(`docs/runbook.md#([a-z-]+)\. Find them: interlock `).FindStringSubmatch(alarm.AlarmDescription)
		if named == nil || !strings.Contains(runbook, "\n## "+strings.ReplaceAll(named[1], "-", " ")+"\n") || !slices.Equal(alarm.AlarmActions, []string{"AlarmTopic"}) {
			t.Errorf("%s must notify the topic, and name an entry and a command: %+v", id, alarm)
		}
	}
}

// These failures happen before any code of ours runs, so only AWS's own metrics show them.
func TestWhatFailsOutsideTheFunctionsHasAnAlarm(t *testing.T) {
	t.Parallel()
	type alarm struct {
		Namespace, MetricName string
		Dimensions            []struct{ Name, Value string }
	}
	template := stack.Load(t, templatePath)
	var watched []string
	for _, id := range template.Of("AWS::CloudWatch::Alarm") {
		a := stack.Properties[alarm](t, template, id)
		for _, dimension := range a.Dimensions {
			watched = append(watched, strings.Join([]string{a.Namespace, a.MetricName, dimension.Name, dimension.Value}, " "))
		}
	}
	wanted := []string{"AWS/ApiGateway 5xx ApiId IamApi", "AWS/ApiGateway 5xx ApiId JwtApi", "AWS/States ExecutionsFailed StateMachineArn ApprovalStateMachine"}
	for _, function := range []string{"Api", "Approve", "Turn", "ToolArticles", "ToolPayments", "ToolRefund", "ToolEmail", "ToolTicket", "ToolPublish"} {
		wanted = append(wanted, "AWS/Lambda Throttles FunctionName "+function+"Function")
	}
	for _, metric := range wanted {
		if !slices.Contains(watched, metric) {
			t.Errorf("no alarm watches %s", metric)
		}
	}
}

func TestTheApiKnowsTheSecretsThatTurnKnows(t *testing.T) {
	t.Parallel()
	template := stack.Load(t, templatePath)
	for _, id := range []string{"ApiFunction", "TurnFunction"} {
		if !strings.Contains(string(stack.Properties[stack.Raw](t, template, id)), `"SECRET_FINGERPRINTS":"SecretFingerprints"`) {
			t.Errorf("%s is not given the fingerprints", id)
		}
	}
}
