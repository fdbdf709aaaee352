package functions_test

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"interlock/agents"
	"interlock/functions"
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
			if event.Type == "HttpApi" && (event.Properties.APIID != "HttpApi" || event.Properties.Auth != nil) {
				t.Errorf("%s.%s goes round the authorizer", id, name)
			}
		}
	}
}

func TestWhatTheFunctionsLink(t *testing.T) {
	const local = `interlock/internal/|/sandbox$|bbolt`
	for pattern, barred := range map[string]string{
		"./turn":          local + `|functions/tool-|stripe|secretsmanager`,
		"./api":           local + `|functions/tool-|stripe|bedrock`,
		"./sweep":         local,
		"./tool-payments": local + `|functions/tool-refund|dynamodb`,
		"./tool-refund":   local,
	} {
		out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", pattern).Output()
		testkit.Must(t, err)
		if found := regexp.MustCompile(`(?m)` + barred).Find(out); found != nil {
			t.Errorf("%s links %s", pattern, found)
		}
	}
}
