package agent_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"interlock/internal/domain/agent"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

func load(t *testing.T, changes map[string]string) (agent.Set, error) {
	tools, err := contract.Load(rig.Contracts(t))
	testkit.Must(t, err)
	return agent.Load(rig.Agents(t, changes), tools)
}

// A worker ends the runs of an agent that is unknown, so one that is only broken must not look so.
func TestOpenReadsAFolderOnlyWhenItIsAskedFor(t *testing.T) {
	t.Parallel()
	tools, err := contract.Open(rig.Contracts(t))
	testkit.Must(t, err)
	agents, err := agent.Open(rig.Agents(t, map[string]string{"broken/agent.yaml": "model: ["}), tools)
	testkit.Must(t, err)
	support, err := agents.Get("support")
	testkit.Must(t, err)
	loaded, err := load(t, nil)
	testkit.Must(t, err)
	if support.Provenance != loaded["support"].Provenance {
		t.Errorf("got %+v, and from Load %+v", support.Provenance, loaded["support"].Provenance)
	}
	for name, unknown := range map[string]bool{"broken": false, "missing": true} {
		if _, err := agents.Get(name); err == nil || (fault.From(err).Code == fault.CodeUnknownAgent) != unknown {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAMistakeIsReportedWithFileAndLine(t *testing.T) {
	t.Parallel()
	const (
		yaml, cedar = "support/agent.yaml", "support/policy.cedar"
		schema      = "support/output.schema.json"
		start       = "model: global.anthropic.claude-sonnet-4-6\nprompt_version: 1\n"
		ceiling     = start + "tools: [list_payments, refund_payment]\nceilings:\n  - {name: c, tools: [refund_payment], per: user, period: day, "
	)
	for _, c := range []struct{ file, text, want string }{
		{yaml, "prompt_version: 1\nmodel: latest", `:2: "latest" is not a pinned`},
		{yaml, "prompt_version: 1\nmodel: anthropic.claude-sonnet-latest", ":2: \"anthropic.claude-sonnet-latest\" is not a pinned"},
		{yaml, "prompt_version: 1\nmodel: sonnet", ":2: \"sonnet\" is not a pinned"},
		{yaml, "prompt_version: 1\n\nmodel: anthropic.claude-opus-4-6-v1", ":3: the model \"anthropic.claude-opus-4-6-v1\" has no prices"},
		{yaml, "model: global.anthropic.claude-sonnet-4-6", ":1: prompt_version is required"},
		{yaml, start + "link_hosts:\n  - example.com\n  - https://example.com/help", `:5: "https://example.com/help" is no host`},
		{yaml, start + "tools: [list_payments]\naccept_unbounded: {list_payments: It only reads}", `:4: "list_payments" is not one of the agent's writes`},
		{yaml, start + "mode: dark", `:3: "dark" is not "live" or "shadow"`},
		{yaml, start + "mode:\ntools: []", `:3: mode is blank`},
		{yaml, start + "Mode: shadow", `:3: unknown field "Mode"`},
		{yaml, start + "tool: []", `:3: unknown field "tool"`},
		{yaml, start + "model: other", `:3: mapping key "model" already defined`},
		{yaml, start + "tools:\n  - list_payments\n  - refund", `:5: unknown tool "refund"`},
		{yaml, start + "tools:\n  - list_payments\n  - list_payments", `:5: the tool "list_payments" is listed twice`},
		{yaml, start + "bounds:\n  tokens: 5\n  steps: 0", ":5: steps is 0"},
		{yaml, start + "bounds:\n  steps: many", ":4: "},
		{yaml, start + "bounds:\n  steps: 2.5", ":4: "},
		{yaml, start + "bounds:\n  cost_usd: .nan", ":4: cost_usd is NaN"},
		{yaml, start + "bounds:\n  cost_usd: $5", ":4: "},
		{yaml, start + "bounds:\n  cost_usd: 1,5", ":4: "},
		{yaml, start + "bounds:\n  active_time: 300", ":4: "},
		{yaml, "model: global.anthropic.claude-opus-5-5\nprompt_version: 1\ntemperature: 0", ":3: models.yaml does not say"},
		{yaml, start + "guardrail:\n  id: abc\n  version: DRAFT", ":5: the version is \"DRAFT\""},
		{yaml, start + "retention: 1h", ":3: retention is 1h"},
		{yaml, start + "personal_data: [Email]", `:3: "Email" is not a kind`},
		{yaml, start + "evals:\n  pass_mark: 90", ":4: pass_mark is 90"},
		{yaml, start + "output:\n  supplied:\n    id: report", `:5: the harness cannot supply "report"`},
		{yaml, start + "tools: [list_payments]\nsub_agents:\n  s:\n    purpose: P.\n    tools: [refund_payment]", `:7: "refund_payment" is not one of the agent's tools`},
		{yaml, start + "sub_agents:\n  s: {purpose: P., cost_usd: 6}", ":4: cost_usd is 6"},
		{schema, "{\n\"type\": \"object\",\n}", ":3: malformed JSON"},
		{schema, `{"type": "object", "type": "string"}`, ":1: malformed JSON"},
		{schema, `{"type": "object", "properties": {"a": {"maxLenght": 5}}}`, `:1: "maxLenght" is not a keyword`},
		{schema, `{"type": "object", "properties": {"a": {"type": "text"}}}`, `:1: "text" is not a type`},
		{schema, `{"type": "object", "properties": {"a": null}}`, `:1: `},
		{schema, `{"type": "array"}`, `:1: the schema, or each of its variants, must have`},
		{schema, `{"oneOf": [{"type": "object"}, {"type": "string"}]}`, `:1: the schema, or each of its variants, must have`},
		{schema, `{"$ref": "https://example.com/schema"}`, `:1: the reference`},
		{schema, `{"$ref": "#/$defs/a", "$defs": {"a": {"allOf": [{"$ref": "#/$defs/a"}]}}}`, `:1: the schema's references go round`},
		{schema, strings.Repeat(`{"items":`, 100) + "{}" + strings.Repeat("}", 100), `:1: the schema is nested`},
		{"support/Output.Schema.json.txt", "{}", ":1: this file would be ignored; name it output.schema.json"},
		{yaml, start + "bounds:\n  age: 3 days", ":4: "},
		{yaml, start + "bounds:\n\tsteps: 3", ":4: "},
		{yaml, start + "---\nbounds: {}", ":4: a second YAML document"},
		{yaml, "# nothing\n", ":1: the file is empty"},
		{yaml, ceiling + "money: {gbp: 100.00}}", `:5: "100.00" is not a whole number`},
		{yaml, ceiling + "money: {gbp: -1}}", ":5: gbp is -1"},
		{yaml, ceiling + "money: {gbp: 1, GBP: 2}}", ":5: the currency"},
		{yaml, ceiling + "money: {gbp: 1}, calls: 1}", ":5: a ceiling needs exactly one of"},
		{yaml, ceiling + "amount: 1}", `:5: "refund_payment" moves money`},
		{yaml, strings.Replace(ceiling, "user", "attributes.customer_id", 1) + "calls: 1}", `:5: per is "attributes.customer_id"`},
		{yaml, strings.Replace(ceiling, "day", "daily", 1) + "calls: 1}", `:5: period is "daily"`},
		{yaml, strings.Replace(ceiling, "[refund_payment]", "[refund]", 1) + "calls: 1}", `:5: "refund" is not one of the agent's tools`},
		{yaml, strings.Replace(ceiling, "[refund_payment]", "[list_payments]", 1) + "calls: 1}", `:5: "list_payments" is a read`},
		{"support/prompt.md", "\n \n", ":1: the prompt is empty"},
		{"support/prompt.md", "Refund up to\n\xa350.", ":2: this is not UTF-8"},
		{cedar, "// a comment\n\npermit (principal, action resource);", ":3: "},
		{cedar, "\npermit (principal, action, resource) when { \"open };", ":2: "},
		{cedar, "\nforbid (principal, action == Action::\"refund\", resource);", `:2: Action::"refund" is not one of the agent's tools`},
		{cedar, "@id(\"a\") permit (principal, action, resource);\n@id(\"a\") forbid (principal, action, resource);", ":2: another rule has the id"},
		{yaml, start + "fallback_model: latest", `:3: "latest" is not a pinned`},
		{yaml, start + "fallback_model: global.anthropic.claude-sonnet-4-6", ":3: the fallback is the agent's own model"},
		{"models.yaml", "us.anthropic.claude-sonnet-4-6:\n  {input: 1, output: 1, thinking_budget: 500}", ":2: thinking_budget is 500"},
		{"models.yaml", "us.anthropic.claude-opus-5-5:\n  {input: 1, output: 1, thinking_budget: 2000}", ":2: this model takes no thinking_budget; give it a reasoning_effort"},
		{"models.yaml", "meta.llama4:\n  {input: 1, output: 1, reasoning_effort: low}", ":2: this model takes no reasoning_effort"},
		{"models.yaml", "amazon.nova-2-lite-v1:0:\n  {input: 1, output: 1, reasoning_effort: high}", `:2: reasoning_effort is "high"`},
		{"models.yaml", "a.b:\n  input: 1\n  output: 0", ":3: output is 0"},
		{"models.yaml", "\na.b:\n  input: 1\n  output: 1\n  cache_read: 1", ":2: cache_write is 0"},
	} {
		if _, err := load(t, map[string]string{c.file: c.text}); err == nil || !strings.Contains(err.Error(), c.file+c.want) {
			t.Errorf("%q: got %v, want %s%s", c.text, err, c.file, c.want)
		}
	}
	if _, err := load(t, map[string]string{"new/prompt.md": "Hello."}); err == nil || !strings.Contains(err.Error(), "new/agent.yaml") {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestAFolderMeansTheSameHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	clean, err := load(t, nil)
	testkit.Must(t, err)
	for name, save := range map[string]func(string) string{
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"byte order mark":  func(s string) string { return "\ufeff" + s },
		"CR":               func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"no final newline": strings.TrimSpace,
		"blank lines":      func(s string) string { return s + "\n\n" },
		"UTF-16": func(s string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return encoded
		},
	} {
		saved := map[string]string{}
		for file, content := range rig.Agents(t, nil) {
			saved[file] = save(string(content.Data))
		}
		got, err := load(t, saved)
		if want := clean["support"]; err != nil || got["support"].Provenance != want.Provenance || !cmp.Equal(got["support"].Spec, want.Spec) {
			t.Errorf("%s: error %v, provenance %+v", name, err, got["support"].Provenance)
		}
	}
}

func TestThePromptVersionIsKeptAsTyped(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"1.10", "2026-03-01", "007", "v2"} {
		files := rig.Support("[]", "")
		files["support/agent.yaml"] = strings.Replace(files["support/agent.yaml"], "prompt_version: 1", "prompt_version: "+version, 1)
		if set, err := load(t, files); err != nil || set["support"].Provenance.PromptVersion != version {
			t.Errorf("%s became %q, error %v", version, set["support"].Provenance.PromptVersion, err)
		}
	}
}

func TestASuppliedFieldMustBeInTheSchema(t *testing.T) {
	t.Parallel()
	files := rig.Fixture(t, "triage")
	files["triage/output.schema.json"] = `{"type": "object"}`
	if _, err := load(t, files); err == nil || !strings.Contains(err.Error(), `output.schema.json:1: the harness is to supply "original_input"`) {
		t.Errorf("got %v", err)
	}
}

func TestAnAgentIsRefusedWhatItsModelCannotDo(t *testing.T) {
	t.Parallel()
	const models = "mistral.mixtral-8x7b-instruct-v0:1: {input: 1, output: 1}\nanthropic.claude-sonnet-4-6: {input: 1, output: 1, temperature: true, thinking_budget: 2000}"
	for settings, want := range map[string]string{
		"model: mistral.mixtral-8x7b-instruct-v0:1\ntools: [list_payments]": "cannot call tools",
		"model: anthropic.claude-sonnet-4-6\ntemperature: 0.5":              "takes no temperature",
	} {
		_, err := load(t, map[string]string{"models.yaml": models, "support/agent.yaml": "prompt_version: 1\n" + settings})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
