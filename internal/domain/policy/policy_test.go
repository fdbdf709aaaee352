package policy_test

import (
	"strings"
	"testing"
	"time"

	"interlock/internal/cli/example"
	"interlock/internal/domain/origin"
	"interlock/internal/domain/policy"
	"interlock/internal/domain/run"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
	"interlock/shared/contract"
)

const (
	all       = "permit (principal, action, resource);"
	published = `{"format": 1, "tools": [
	{"name": "look", "version": 1, "description": "d", "risk": "read", "timeout_ms": 1, "input_schema": {"type": "object"}, "output_schema": {}},
	{"name": "pay", "version": 1, "description": "d", "risk": "irreversible", "timeout_ms": 1, "prepares": true, "output_schema": {},
	 "effect": {"key_fields": ["to"], "resource_field": "to", "window_ms": 1},
	 "facts_schema": {"type": "object", "required": ["balance"], "properties": {"balance": {"type": "integer"}, "owner": {"type": "string"}}},
	 "input_schema": {"type": "object", "required": ["to", "n", "huge", "price", "whole", "tags", "none", "memo"], "properties": {
		"to": {"type": "string"}, "n": {"type": "integer"}, "huge": {"type": "integer"}, "price": {"type": "number"}, "whole": {"type": "number"},
		"tags": {"type": "array", "items": {"type": "string"}}, "none": {"type": ["null", "array"], "items": {"type": "string"}},
		"memo": {"type": "string"}, "nothing": {"type": ["string", "null"]}, "anything": {}}}}]}`
)

func parse(t *testing.T, rules string) (*policy.Policy, error) {
	tools := contract.Catalog{}
	for _, tool := range testkit.Decode[contract.File](t, []byte(published)).Tools {
		tools[tool.Name] = tool
	}
	return policy.Parse("policy.cedar", rules, tools, []string{"team"})
}

func when(effect, condition string) string {
	return effect + ` (principal, action == Action::"pay", resource) when { ` + condition + " };"
}

func question() policy.Question {
	now := time.Date(2027, time.January, 10, 12, 0, 0, 0, time.UTC)
	return policy.Question{
		Actor: actor.Actor{ID: "u", Tenant: "t", Roles: []string{"r"}, Attributes: map[string]string{"team": "a"}}, Tool: "pay",
		Arguments: []byte(`{"to":"x","n":9007199254740993,"huge":1e30,"price":1.5,"whole":2,"tags":["a","a","b"],"none":null,"nothing":null,"memo":"m"}`),
		Facts:     []byte(`{"balance":5}`), Trace: origin.Trace{Origins: map[string]origin.Origin{"to": origin.User, "n": origin.Trusted}},
		Now: now, RequestedAt: now.Add(-time.Hour),
	}
}

func TestDecide(t *testing.T) {
	t.Parallel()
	for rules, want := range map[string]run.Verdict{
		"": run.Escalate,

		all + when("forbid", "true"):                       run.Deny,
		all + when("forbid", "false"):                      run.Allow,
		all + when("forbid", "context.arguments.huge > 5"): run.Deny,

		when("permit", "context.arguments.huge > 5"):                       run.Escalate,
		when("permit", "context.arguments.n == 9007199254740993"):          run.Allow,
		when("permit", "context.arguments.n == 9007199254740992"):          run.Escalate,
		when("permit", `context.arguments.price.lessThan(decimal("2.0"))`): run.Allow,
		when("permit", `context.arguments.whole.lessThan(decimal("2.5"))`): run.Allow,
		when("permit", `context.arguments.tags.contains("a")`):             run.Allow,
		when("permit", "context.arguments.none.isEmpty()"):                 run.Allow,
		when("permit", "context.arguments has nothing"):                    run.Escalate,
		when("permit", `["x", "y"].contains(context.arguments.to)`):        run.Allow,

		when("permit", "context.count.tags == 3 && context.count.none == 0"): run.Allow,

		when("permit", "context.origin.to.user && context.origin.to.trusted"): run.Allow,
		when("permit", "context.origin.n.trusted && !context.origin.n.user"):  run.Allow,
		when("permit", "context.origin.memo.trusted"):                         run.Escalate,
		when("permit", "context.origin has nothing"):                          run.Escalate,

		when("permit", `context.now < datetime("2027-01-11")`):                               run.Allow,
		when("permit", `context.now < datetime("2027-01-10")`):                               run.Escalate,
		when("permit", `context.now.durationSince(context.requested_at) <= duration("30m")`): run.Escalate,

		when("permit", `principal in Role::"r" && principal.tenant == "t" && resource == Resource::"x"`): run.Allow,
		when("permit", `principal.attributes has team && principal.attributes.team == "a"`):              run.Allow,
	} {
		p, err := parse(t, rules)
		testkit.Must(t, err)
		if got := p.Decide(question()); got.Verdict != want || got.Reason == "" {
			t.Errorf("%s: got %+v, want %s", rules, got, want)
		}
	}
}

func TestADemandForApprovers(t *testing.T) {
	t.Parallel()
	two, three := `@approvers("2") `, `@approvers("3") `
	for rules, want := range map[string]int{
		all + two + when("permit", "true"):                                  2,
		all + two + when("permit", "false"):                                 0,
		all + two + when("permit", "context.arguments.huge > 5"):            2,
		three + when("permit", "true") + two + when("permit", "true") + all: 3,
		two + when("permit", "false"):                                       1,
		two + when("permit", "true") + when("forbid", "true"):               0,
	} {
		p, err := parse(t, rules)
		testkit.Must(t, err)
		if got := p.Decide(question()); got.Approvers != want || (got.Verdict == run.Escalate) != (want > 0) {
			t.Errorf("%s: got %+v, want %d approvers", rules, got, want)
		}
	}
}

func TestAMistakeIsAnErrorAtLoad(t *testing.T) {
	t.Parallel()
	for rule, want := range map[string]string{
		when("forbid", "context.arguments.prize > 5"):                            `context.arguments has no "prize"`,
		when("forbid", "context.arguments has prize"):                            `context.arguments has no "prize"`,
		when("forbid", "context has arguments.prize"):                            `context.arguments has no "prize"`,
		when("forbid", `context.facts["ballance"] > 5`):                          `context.facts has no "ballance"; it has ["balance" "owner"]`,
		when("forbid", "context.argument.n > 5"):                                 `context has no "argument"`,
		when("forbid", "context.origin.to.trustd"):                               `context.origin.to has no "trustd"`,
		when("forbid", "context.count.to > 1"):                                   `context.count has no "to"`,
		when("forbid", "principal.attributes has taem"):                          `agent.yaml lists the attributes ["team"]`,
		when("forbid", `principal.tennant == "t"`):                               `principal has no "tennant"`,
		when("forbid", "resource has owner"):                                     `resource has no "owner"`,
		when("forbid", "context.arguments.anything == principal"):                `context.arguments has no "anything"`,
		when("forbid", `context.facts.owner == "u"`):                             "use `has`",
		when("forbid", `context.arguments.n == "5"`):                             "not compatible",
		when("forbid", "context.arguments.price > 5"):                            "decimal",
		when("forbid", `action == Action::"pai"`):                                `Action::"pai"`,
		when("forbid", `principal in Group::"r"`):                                "Group",
		when("forbid", `context.now < datetime("soon")`):                         "datetime",
		`forbid (principal, action in [Action::"pai"], resource);`:               "is not one of the agent's tools",
		"forbid (principal, action, resource) when { context.arguments.n > 5 };": `Action::"look"`,
		`@approver("2") ` + all:                                                  "unknown annotation @approver",
		`@approvers("0") ` + all:                                                 "@approvers goes on a permit",
		`@approvers("2") ` + when("forbid", "true"):                              "@approvers goes on a permit",
	} {
		if _, err := parse(t, "\n\n"+rule); err == nil || !strings.HasPrefix(err.Error(), "policy.cedar:3: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", rule, err, want)
		}
	}
}

func TestExplainNamesTheConditionThatFailed(t *testing.T) {
	t.Parallel()
	p, err := parse(t, strings.Join([]string{
		when("permit", `context.arguments.to == "x" && context.facts.balance > 9`),
		`permit (principal in Role::"boss", action, resource);`,
		`permit (principal, action == Action::"look", resource);`,
		when("forbid", "context.arguments.huge > 5"),
		all,
	}, "\n"))
	testkit.Must(t, err)
	got, err := example.Findings(p, question())
	if err != nil || len(got) != 4 || got[0].Unmet != "context.facts.balance > 9" || got[1].Unmet != `principal in Role::"boss"` ||
		got[2].Error == "" || got[2].Line != 4 || got[3].Unmet != "" {
		t.Errorf("error %v, findings %+v", err, got)
	}
}
