package exposure_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"interlock/internal/domain/agent"
	"interlock/internal/domain/exposure"
	"interlock/internal/domain/quota"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

const published = `{"format": 1, "tools": [
	{"name": "fetch", "risk": "read", "input_schema": {"type": "object", "required": ["pageUrl"], "properties": {"pageUrl": {"type": "string"}, "user": {"type": "string"}}}},
	{"name": "pay", "risk": "irreversible", "model_text_fields": ["memo"],
	 "effect": {"resource_field": "order", "amount_field": "n", "currency_field": "currency"},
	 "facts_schema": {"type": "object", "required": ["owner", "paid"], "properties": {"owner": {"type": "string"}, "paid": {"type": "integer"}}},
	 "input_schema": {"type": "object", "required": ["order", "n", "currency", "memo"], "properties": {
		"order": {"type": "string"}, "n": {"type": "integer", "minimum": 10}, "currency": {"type": "string"}, "memo": {"type": "string"},
		"notify": {"type": "array", "items": {"type": "string", "pattern": "^\\S+@\\S+$"}}}}},
	{"name": "tip", "risk": "material_effect", "effect": {"resource_field": "jar"},
	 "input_schema": {"type": "object", "required": ["jar", "amount"], "properties": {"jar": {"type": "string", "enum": ["a", "b"]}, "amount": {"type": "number", "minimum": 0}}}}]}`

func load(t *testing.T, tool, rules, settings string) agent.Agent {
	tools := contract.Catalog{}
	for _, c := range testkit.Decode[contract.File](t, []byte(published)).Tools {
		tools[c.Name] = c
	}
	files := rig.Support("["+tool+"]", "attributes: [team]\n"+settings)
	files["support/policy.cedar"] = rules
	agents, err := agent.Load(rig.Agents(t, files), tools)
	testkit.Must(t, err)
	return agents["support"]
}

const all = "permit (principal, action, resource);"

func when(condition string) string {
	return "permit (principal, action, resource) when { " + condition + " };"
}

func TestWhatAWriteCanComeTo(t *testing.T) {
	t.Parallel()
	ceilings := func(each ...string) string {
		for i := range each {
			each[i] = fmt.Sprintf("{name: c%d, tools: [pay], period: day, per: %s}", i, each[i])
		}
		return "ceilings: [" + strings.Join(each, ", ") + "]"
	}
	const open, three = "unbounded map[any:unbounded]", "tenant, calls: 3"
	for _, c := range []struct{ rules, settings, caller, tenant string }{
		{all, "", open, open},
		{"", "", "0 map[any:0]", "0 map[any:0]"},
		{`@approvers("1")` + all + all, "", "0 map[any:0]", "0 map[any:0]"},
		{"forbid (principal, action, resource);" + all, "", "0 map[any:0]", "0 map[any:0]"},
		{`forbid (principal in Role::"a", action, resource);` + all, "", open, open},
		{"@confirm " + all, "", open, open},
		{all, ceilings("resource, money: {gbp: 100}"), open, open},
		{all, ceilings("attributes.team, money: {gbp: 100}"), "10 map[gbp:100]", open},
		{all, ceilings("user, money: {gbp: 100, eur: 50}", "tenant, money: {gbp: 70, usd: 30}"), "7 map[gbp:70]", "10 map[gbp:70 usd:30]"},
		{all, ceilings(three), "3 map[any:unbounded]", "3 map[any:unbounded]"},
		{when("context.arguments.n <= 50"), "", open, open},
		{when("context.arguments.n <= 50"), ceilings("user, calls: 1", "tenant, money: {gbp: 100}"), "1 map[gbp:50]", "10 map[gbp:100]"},
		{when("50 > context.arguments.n && context.arguments.n > 20"), ceilings(three), "3 map[any:147]", "3 map[any:147]"},
		{when("context.arguments.n <= 50") + when("context.arguments.n <= 7 * 10"), ceilings(three), "3 map[any:210]", "3 map[any:210]"},
		{all + "forbid (principal, action, resource) when { context.arguments.n > 50 };", ceilings(three), "3 map[any:150]", "3 map[any:150]"},
		{when("if context.read_untrusted then context.arguments.n <= 5 else context.arguments.n <= 50"), ceilings(three), "3 map[any:150]", "3 map[any:150]"},
		{when("context.arguments.n <= 50 || context.origin.n.user"), ceilings(three), "3 map[any:unbounded]", "3 map[any:unbounded]"},
		{when("!(context.arguments.n <= 50)"), ceilings(three), "3 map[any:unbounded]", "3 map[any:unbounded]"},
		{when("context.facts.paid + context.arguments.n <= 50"), ceilings(three), "3 map[any:unbounded]", "3 map[any:unbounded]"},
	} {
		s := exposure.Of("support", load(t, "pay", c.rules, c.settings), nil, 50)
		caller, tenant := fmt.Sprint(s.Writes[0].Caller.Calls, s.Writes[0].Caller.Money), fmt.Sprint(s.Writes[0].Tenant.Calls, s.Writes[0].Tenant.Money)
		if caller != c.caller || tenant != c.tenant || s.Bounded == strings.Contains(tenant, "unbounded") {
			t.Errorf("under %s and %s, a caller has %s and a tenant %s; bounded: %t", c.rules, c.settings, caller, tenant, s.Bounded)
		}
	}
}

func TestAnAmountThatTheContractDoesNotDeclareStillCounts(t *testing.T) {
	t.Parallel()
	for rules, want := range map[string]string{all: `"unbounded"`, when(`context.arguments.amount.lessThan(decimal("9.5"))`): "30"} {
		s := exposure.Of("support", load(t, "tip", rules, "ceilings: [{name: c, tools: [tip], per: tenant, period: ever, calls: 3}]"), nil, 50)
		if got := testkit.Encode(t, s.Writes[0].Tenant.Amount); got != want {
			t.Errorf("under %s it is %s", rules, got)
		}
	}
}

func TestWhatRateLimitsAllow(t *testing.T) {
	t.Parallel()
	a := load(t, "pay", all, "bounds: {cost_usd: 1, steps: 2, age: 24h}")
	for limits, want := range map[string]string{
		"user: []":                              "{1000000 202000000 unbounded} unbounded",
		"tenant: [{model_usd: 1, per: 1h}]":     "{1000000 168000000 168000000} unbounded",
		"tenant: [{model_usd: 10, per: 168h}]":  "{1000000 32000000 32000000} unbounded",
		"tenant: [{tool_calls: 100, per: 24h}]": "{1000000 202000000 unbounded} 800",
	} {
		quotas, err := quota.Load(fstest.MapFS{"limits.yaml": {Data: []byte(limits)}})
		testkit.Must(t, err)
		s := exposure.Of("support", a, quotas, 8) // A user has 2 of the workers, and a tenant 6.
		if got := fmt.Sprint(s.Model, s.Writes[0].Tenant.Calls); got != want {
			t.Errorf("under %s: %s", limits, got)
		}
	}
}

func TestWhichPermitsCheckTooLittle(t *testing.T) {
	t.Parallel()
	const (
		owned  = "forbid (principal, action, resource) unless { principal.attributes has team && context.facts.owner == principal.attributes.team };"
		notify = "(if context.origin has notify then context.origin.notify.user else true)"
	)
	for _, c := range []struct{ tool, rules, want string }{
		{"pay", all, "link:memo amount:n recipient:notify recipient:order"},
		{"pay", "@confirm " + all, ""},
		{"pay", `@approvers("1")` + all, ""},
		{"pay", when("context.text.clean && context.arguments.n <= 50 && context.origin.order.trusted && " + notify), ""},
		{"pay", when("context.origin.memo.links.trusted && context.facts.paid + context.arguments.n <= 50"), "recipient:notify recipient:order"},
		{"pay", owned + when(`["a.com"].containsAll(context.text.links.untrusted_hosts) && context.origin.n.user`), "recipient:notify"},
		{"pay", when(`!context.text.repeats_untrusted && context.arguments.n > 0 && context.arguments.order != "x" && ` + notify), "link:memo amount:n recipient:order"},
		{"pay", when("context.text.clean || context.arguments.n <= 50 || context.origin.order.user"), "link:memo amount:n recipient:notify recipient:order"},
		{"pay", `permit (principal, action, resource == Resource::"o") when { context.origin.memo.user };`, "amount:n recipient:notify"},
		{"pay", when("!context.read_untrusted"), ""},
		{"fetch", all, "recipient:pageUrl"},
		{"fetch", when(`context.arguments.pageUrl like "https://a.com/*"`), ""},
		{"tip", all, "amount:amount"},
	} {
		var got []string
		for _, gap := range exposure.Gaps(load(t, c.tool, c.rules, "")) {
			got = append(got, gap.Unchecked+":"+gap.Argument)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s has the gaps %q", c.rules, got)
		}
	}
}
