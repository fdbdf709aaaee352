package tool_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/tool"
)

type spec = tool.Spec[letter, string]

func planning(plan tool.Plan) func(context.Context, tool.Call, letter) (tool.Plan, error) {
	return func(context.Context, tool.Call, letter) (tool.Plan, error) { return plan, nil }
}

func sent() (string, error) { return "sent", nil }

// withField adds an argument, after the wide bounds that the others are given.
func withField(name string, field *jsonschema.Schema) func(*spec) {
	return func(s *spec) {
		bound := s.Constrain
		s.Constrain = func(input *jsonschema.Schema) {
			bound(input)
			input.Properties[name] = field
		}
	}
}

func prose(name string) func(*spec) {
	return func(s *spec) {
		withField(name, &jsonschema.Schema{Type: "string", MaxLength: new(9)})(s)
		s.ModelText = []string{name}
	}
}

func wantRefused(t *testing.T, want string, tools ...tool.Tool) {
	t.Helper()
	if _, err := tool.Publish(tools...); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error that says %q", err, want)
	}
}

func TestAnIncompleteSpecIsRefused(t *testing.T) {
	t.Parallel()
	sandboxed := contract.Execution{Language: "sql", Isolation: "A replica.", ReadOnlyCredentials: true}
	for _, c := range []struct {
		want   string
		change func(*spec)
	}{
		{"needs a name", func(s *spec) { s.Version = 0 }},
		{"needs an owner", func(s *spec) { s.Owner = " " }},
		{"needs a purpose", func(s *spec) { s.Purpose = "" }},
		{"guidance on reading", func(s *spec) { s.Guidance.Reading = "" }},
		{"the risk class is", func(s *spec) { s.Risk = "" }},
		{"needs Execute", func(s *spec) { s.Execute = nil }},
		{"needs a timeout", func(s *spec) { s.Timeout = time.Hour }},
		{"its tries", func(s *spec) { s.Tries = 1000 }},
		{"system of record", func(s *spec) { s.System = "" }},

		{"needs a pattern or an enum", withField("cc", &jsonschema.Schema{Type: "string"})},
		{"needs a minimum", withField("n", &jsonschema.Schema{Type: "integer"})},
		{"needs a maximum length", withField("ns", &jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{Type: "boolean"}})},
		{"must refuse unknown fields", withField("extra", &jsonschema.Schema{Type: "object"})},
		{"needs one type", withField("any", &jsonschema.Schema{})},
		{"the harness's to supply", withField("tenant", &jsonschema.Schema{Type: "boolean"})},
		{`"body" is forbidden`, func(s *spec) { s.Forbidden = []string{"body"} }},
		{`model text "body" needs a maximum`, func(s *spec) { s.ModelText = []string{"body"} }},
		{"is not a string in its input", func(s *spec) { s.ModelText = []string{"nothing"} }},

		{"the roles that may call", func(s *spec) { s.Access.Roles = nil }},
		{"the tenant scope is", func(s *spec) { s.Access.Tenancy = "" }},
		{"it needs tenants", func(s *spec) { s.Access.Tenancy = contract.ByList }},
		{"all need Prepare", func(s *spec) { s.Access.Tenancy = contract.ByResource }},
		{"whom it acts as", func(s *spec) { s.Access.ActsAs = "" }},
		{"cannot bar an approver", func(s *spec) { s.Access.NotApprovedBy = []string{"author"} }},

		{"needs an effect", func(s *spec) { s.Effect = nil }},
		{"dedupe window", func(s *spec) { s.Effect.Window = 0 }},
		{"is not in its input", func(s *spec) { s.Effect.KeyFields = []string{"to", "from"} }},
		{"one of its key fields", func(s *spec) { s.Effect.ResourceField = "body" }},
		{"cannot be a key field", func(s *spec) {
			prose("body")(s)
			s.Effect.KeyFields = []string{"to", "body"}
		}},
		{"needs Reconcile", func(s *spec) { s.Effect.Settle = time.Minute }},
		{"how an attempt is looked up", func(s *spec) { s.Effect.LookUp = "" }},
		{"must be compensated or superseded", func(s *spec) { s.Risk = contract.Reversible }},
		{"needs Compensate", func(s *spec) { s.Risk, s.Effect.Undo.By = contract.Reversible, contract.Compensated }},
		{"receipt field", func(s *spec) { s.Effect.Receipt.ID = "id" }},

		{"classification", func(s *spec) { s.Data.Classification = "secret" }},
		{"shorter than its dedupe window", func(s *spec) { s.Data.Retention = time.Minute }},
		{"redacted field", func(s *spec) { s.Data.Redacted = []string{"cc"} }},
		{"network destinations", func(s *spec) { s.Data.Network = nil }},

		{"needs a dry run, and so Prepare", func(s *spec) { s.Effect.Bulk = true }},
		{"needs a dry run: the optional argument", func(s *spec) { s.Effect.Bulk, s.Prepare = true, planning(tool.Plan{}) }},
		{"must be declared bulk", withField("to", &jsonschema.Schema{Type: "array", MaxItems: new(9), Items: &jsonschema.Schema{Type: "boolean"}})},
		{"must declare what it runs", prose("sql")},
		{"isolation and read-only", func(s *spec) { s.Runs = &contract.Execution{Language: "code", ReadOnlyCredentials: true} }},
		{"isolation and read-only", func(s *spec) { s.Runs = &contract.Execution{Language: "sql", Isolation: "A replica."} }},
		{"", func(s *spec) {
			prose("sql")(s)
			s.Runs = &sandboxed
		}},
	} {
		s := post(sent)
		c.change(&s)
		if c.want != "" {
			wantRefused(t, c.want, tool.New(s))
		} else if _, err := tool.Publish(tool.New(s)); err != nil {
			t.Error(err)
		}
	}
}

func TestAFunctionHasOneRiskClassAndDeclaresItsSecrets(t *testing.T) {
	t.Parallel()
	other := post(sent)
	wantRefused(t, "published twice", tool.New(post(sent)), tool.New(other))
	other.Name, other.Risk = "other", contract.Material
	wantRefused(t, "one risk class", tool.New(post(sent)), tool.New(other))
	_, err := tool.Wiring(func(env tool.Env) []tool.Tool {
		env.Secret("KEY")
		return []tool.Tool{tool.New(other)}
	}).Publish()
	if err == nil || !strings.Contains(err.Error(), "secret KEY") {
		t.Errorf("got %v", err)
	}
}

func TestAWrittenContractIsHeldToTheSameRules(t *testing.T) {
	t.Parallel()
	published, err := tool.Publish(tool.New(post(sent)))
	testkit.Must(t, err)
	for want, text := range map[string]string{
		"needs_approval":    strings.Replace(string(published), "always_needs_approval", "needs_approval", 1),
		"needs an owner":    strings.Replace(string(published), `"owner": "tests",`, "", 1),
		"input is unsound":  strings.Replace(string(published), `"pattern": "^"`, `"pattern": "("`, 1),
		"publishes no tool": `{"format": 1}`,
	} {
		if _, err := contract.Load(fstest.MapFS{"tool-a/contract.json": {Data: []byte(text)}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTagsBoundAndNormalize(t *testing.T) {
	t.Parallel()
	type line struct {
		Count int `json:"count" min:"1" max:"3"`
	}
	type order struct {
		Name  string   `json:"name" max:"5" normalize:"trim,upper"`
		Kinds []string `json:"kinds" min:"1" max:"4" pattern:"^[a-cA-C]$" normalize:"lower,set"`
		Size  string   `json:"size,omitempty" enum:"s, m"`
		Lines []line   `json:"lines,omitempty" max:"2"`
	}
	function, err := tool.NewFunction(tool.Config{}, rig.Tool(tool.Spec[order, order]{
		Name: "order", Version: 1, Purpose: "Echoes.", Risk: contract.Read,
		Execute: func(_ context.Context, _ tool.Call, in order) (order, error) { return in, nil },
	}))
	testkit.Must(t, err)
	for arguments, want := range map[string]string{
		`{"name":" ab ","kinds":["B","a","b"],"size":"m","lines":[]}`: `{"kinds":["a","b"],"name":"AB","size":"m"}`,
		`{"name":"abcdef","kinds":["a"]}`:                             "maxLength",
		`{"name":"a","kinds":null}`:                                   "invalid_arguments",
		`{"name":"a","kinds":["d"]}`:                                  "pattern",
		`{"name":"a","kinds":["a"],"size":"l"}`:                       "enum",
		`{"name":"a","kinds":["a"],"lines":[{"count":4}]}`:            "maximum",
	} {
		response, err := function.Handle(t.Context(), contract.Request{Format: 1, Op: contract.Execute, Tool: "order", Actor: rig.Operator(), Arguments: json.RawMessage(arguments)})
		if got := testkit.Encode(t, response); err != nil || !strings.Contains(got, want) {
			t.Errorf("%s: got %s (%v), want %s", arguments, got, err, want)
		}
	}
}

func TestWhoMayCall(t *testing.T) {
	t.Parallel()
	for want, access := range map[string]contract.Access{
		"one of the roles":   {Roles: []string{"clerk"}},
		"not open to this c": {Roles: []string{contract.Anyone}, Barred: []string{"u"}},
		"this caller":        {Roles: []string{contract.Anyone}, Principals: []string{"v"}},
		"this tenant":        {Roles: []string{contract.Anyone}, Tenants: []string{"other"}},
		`"ticket"`:           {Roles: []string{contract.Anyone}, Principals: []string{"u"}, Barred: []string{"v"}, Tenants: []string{"t"}},
	} {
		s := post(sent)
		s.Access.Roles, s.Access.Principals, s.Access.Barred, s.Access.Tenants = access.Roles, access.Principals, access.Barred, access.Tenants
		newBench(t, s).want(asking("one", "t"), want)
	}
}

func TestAPlanIsHeldToTheContract(t *testing.T) {
	t.Parallel()
	s := post(sent)
	s.Access.Tenancy, s.Prepare = contract.ByResource, planning(tool.Plan{})
	newBench(t, s).want(asking("one", "t"), "not_found") // A resource of no tenant is nobody's.
	for want, plan := range map[string]tool.Plan{
		"not among its preconditions": {Tenant: "t", Refusal: tool.Refuse(fault.Conflict, "closed", "", "")},
		"bytes of JSON":               {Tenant: "t", Pinned: strings.Repeat("a", contract.MaxPinnedBytes)},
	} {
		s.Prepare = planning(plan)
		if _, err := newBench(t, s).function.Handle(t.Context(), asking("one", "t")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestKeyScopeAndVersions(t *testing.T) {
	t.Parallel()
	for scope, shared := range map[contract.Scope]bool{contract.PerTenant: true, contract.PerCaller: false} {
		s, other := post(sent), asking("two", "t")
		s.Effect.Scope, other.Actor.ID = scope, "someone else"
		b := newBench(t, s)
		b.want(b.prepared("one", "t"), "SUCCEEDED")
		if repeat := b.handle(other).Prepared.Predetermined != nil; repeat != shared {
			t.Errorf("with the scope %s, another caller's call is a repeat: %t", scope, repeat)
		}
		other.Version = 2
		b.want(other, `"version_ahead","retry_class":"RETRYABLE"`)
	}
}

func TestASettingByTenant(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"shop=a,bank=b,shop=C":           `["a","c"]`,
		" shop = a ,\r\n\r\n shop=c, \n": `["a","c"]`,
		"bank=b":                         "null",
		"shop=a shop=c":                  "not_configured",
		"a, c":                           "not_configured",
		"":                               "not_configured",
	} {
		values, err := tool.Env{Getenv: func(string) string { return text }}.ForTenant("LIST", "shop")
		if got := testkit.Encode(t, values); (err == nil && got != want) || (err != nil && !strings.HasPrefix(err.Error(), want)) {
			t.Errorf("%q: got %s (%v), want %s", text, got, err, want)
		}
	}
}
