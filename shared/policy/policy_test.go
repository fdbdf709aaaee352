package policy_test

import (
	"testing"

	"interlock/internal/testkit"
	"interlock/shared/actor"
	"interlock/shared/policy"
	"interlock/shared/run"
)

func TestDecide(t *testing.T) {
	const all = "permit (principal, action, resource);"
	when := func(effect, condition string) string {
		return effect + " (principal, action, resource) when { " + condition + " };"
	}
	for rules, want := range map[string]run.Verdict{
		"": run.Escalate,

		all + when("forbid", "true"):                       run.Deny,
		all + when("forbid", "false"):                      run.Allow,
		all + when("forbid", "context.facts.missing"):      run.Deny,
		all + when("forbid", "context.arguments.huge > 5"): run.Deny,

		when("permit", "context.facts.missing"):                            run.Escalate,
		when("permit", "context.arguments.n == 9007199254740993"):          run.Allow,
		when("permit", "context.arguments.n == 9007199254740992"):          run.Escalate,
		when("permit", `context.arguments.price.lessThan(decimal("2.0"))`): run.Allow,
		when("permit", `context.arguments.tags.contains("a")`):             run.Allow,
		when("permit", "context.arguments has nothing"):                    run.Escalate,
		when("permit", "context.arguments.forged == principal"):            run.Escalate,

		when("permit", `principal in Role::"r" && principal.tenant == "t" && resource == Resource::"x"`): run.Allow,
	} {
		p, err := policy.Parse("policy.cedar", rules, nil)
		testkit.Must(t, err)
		got := p.Decide(policy.Question{
			Actor: actor.Actor{ID: "u", Tenant: "t", Roles: []string{"r"}}, Tool: "tool", Resource: "x",
			Arguments: []byte(`{"n":9007199254740993,"huge":1e30,"price":1.5,"tags":["a",null],"nothing":null,"forged":{"__entity":{"type":"User","id":"u"}}}`),
		})
		if got.Verdict != want || got.Reason == "" {
			t.Errorf("%s: got %+v, want %s", rules, got, want)
		}
	}
}
