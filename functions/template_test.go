package functions_test

import (
	"encoding/json"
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
	"interlock/internal/testkit"
	"interlock/internal/testkit/stack"
	"interlock/shared/agent"
	"interlock/shared/contract"
)

const templatePath = "../template.yaml"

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
	turn := string(stack.Properties[stack.Raw](t, template, "TurnFunction"))
	for _, tool := range catalog(t) {
		deployed := false
		for id := range template.Resources {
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
	for id, resource := range template.Resources {
		if resource.Type == "AWS::Serverless::Function" {
			functions[id] = string(stack.Properties[stack.Raw](t, template, id))
		}
	}
	for _, tool := range catalog(t) {
		id := stack.FunctionID(tool.Function)
		variables := stack.Properties[stack.Function](t, template, id).Environment.Variables
		if writes := strings.Contains(functions[id], variables["LEDGER_TABLE"]+".Arn"); writes != tool.Writes() || (variables["LEDGER_TABLE"] != "") != writes {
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
	turn := string(stack.Properties[stack.Raw](t, stack.Load(t, templatePath), "TurnFunction"))
	for name, a := range deployed {
		if !strings.Contains(turn, a.Spec.Model+`"`) {
			t.Errorf("TurnFunction's policy lacks %s, which the agent %s uses", a.Spec.Model, name)
		}
	}
}

func TestEveryRouteHasTheAuthorizer(t *testing.T) {
	template := stack.Load(t, templatePath)
	if stack.Properties[struct {
		Auth struct{ DefaultAuthorizer string }
	}](t, template, "HttpApi").Auth.DefaultAuthorizer == "" {
		t.Error("the API has no default authorizer")
	}
	for id := range template.Resources {
		for name, event := range stack.Properties[stack.Function](t, template, id).Events {
			signed := event.Properties.Method+" "+event.Properties.Path == slackapp.Route && id == "ApproveFunction"
			if event.Type == "HttpApi" && (event.Properties.APIID != "HttpApi" || (event.Properties.Auth != nil) != signed) {
				t.Errorf("%s.%s must go round the authorizer if, and only if, it is Slack's", id, name)
			}
		}
	}
}

func TestWhoMayTouchDecisionsAndTokens(t *testing.T) {
	template := stack.Load(t, templatePath)
	for _, c := range []struct{ action, table, want string }{
		{"PutItem", "DecisionsTable", "ApiFunction ApproveFunction"},
		{"DeleteItem", "DecisionsTable", "ApiFunction SweepFunction"},
		{"PutItem", "CardsTable", "ApproveFunction"},
		{"GetItem", "CardsTable", "ApiFunction ApproveFunction TurnFunction"},
	} {
		var allowed []string
		for _, id := range slices.Sorted(maps.Keys(template.Resources)) {
			for _, raw := range stack.Properties[struct{ Policies []stack.Raw }](t, template, id).Policies {
				var policy struct{ Statement []stack.Raw }
				if json.Unmarshal(raw, &policy) != nil { // It has a condition.
					policy.Statement = []stack.Raw{raw}
				}
				if slices.ContainsFunc(policy.Statement, func(s stack.Raw) bool {
					return strings.Contains(string(s), "dynamodb:"+c.action) && strings.Contains(string(s), c.table)
				}) {
					allowed = append(allowed, id)
				}
			}
		}
		if got := strings.Join(allowed, " "); got != c.want {
			t.Errorf("%s on %s is allowed to %q, want %q", c.action, c.table, got, c.want)
		}
	}
}

func TestWhatTheFunctionsLink(t *testing.T) {
	const local = `interlock/internal/|/sandbox$|/standin$|bbolt`
	const vendors = `|functions/tool-|stripe|go-github|service/s3$|sesv2`
	links := map[string]string{
		"./turn":    local + vendors + `|secretsmanager|slack`,
		"./api":     local + vendors + `|bedrock|slack`,
		"./approve": local + vendors + `|bedrock`,
		"./sweep":   local + vendors,
		"./release": local + vendors + `|bedrock|slack`,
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
		"ApiFunction":     {`["IsProd","ReleaseGate.Record"`},
	} {
		for _, fragment := range fragments {
			if !strings.Contains(string(stack.Properties[stack.Raw](t, template, id)), fragment) {
				t.Errorf("%s lacks %s", id, fragment)
			}
		}
	}
}
