package stack_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"go.yaml.in/yaml/v3"

	"interlock/internal/base/config"
	"interlock/internal/cli/stack"
	"interlock/internal/local/scenario"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

const payFragment = "functions/tool-pay-out/stack.yaml"

// app has one function, with a write, a secret and a setting.
func app(files map[string]string) stack.Source {
	source := stack.Source{
		Tools: contract.Catalog{"pay": {
			Name: "pay", Function: "tool-pay-out", Risk: contract.Material, TimeoutMS: 25_000, Data: contract.Data{Secrets: []string{"BANK_KEY"}},
		}},
		Scenarios: scenario.Set{"tool-pay-out": {Env: map[string]config.Verbatim{"BANK_URL": "$SANDBOX_URL", "BANK_KEY": "sandbox-key"}}},
		Lock:      stack.Lock{Models: map[string]string{"eu.anthropic.claude-sonnet-4-6": ""}},
	}
	folder := fstest.MapFS{"functions/tool-pay-out/main.go": {}}
	for name, text := range files {
		folder[name] = &fstest.MapFile{Data: []byte(text)}
	}
	source.Files = folder
	return source
}

func generate(t *testing.T, source stack.Source) string {
	t.Helper()
	template, err := stack.Generate(source)
	testkit.Must(t, err)
	return template
}

// at returns the YAML at a path of keys, or "".
func at(t *testing.T, template, path string) string {
	t.Helper()
	var node yaml.Node
	testkit.Must(t, yaml.Unmarshal([]byte(template), &node))
	for key := range strings.SplitSeq(path, ".") {
		var fields map[string]yaml.Node
		testkit.Must(t, node.Decode(&fields))
		node = fields[key]
	}
	if node.IsZero() {
		return ""
	}
	text, err := yaml.Marshal(&node)
	testkit.Must(t, err)
	return strings.TrimSpace(string(text))
}

func TestThisRepositorysTemplateKeepsAllThatIsDeployed(t *testing.T) {
	t.Parallel()
	deployed, template := string(testkit.Read(t, "testdata/deployed.yaml")), string(testkit.Read(t, "../../../template.yaml"))
	if lost, err := stack.Lost(deployed, template); err != nil || len(lost) > 0 {
		t.Errorf("it has lost %q: %v", lost, err)
	}
	lostByAnother, err := stack.Lost(deployed, generate(t, app(nil)))
	if err != nil || !slices.Contains(lostByAnother, "RefundLedgerTable") || slices.Contains(lostByAnother, "RunsTable") {
		t.Errorf("an app with none of the samples lacks %q: %v", lostByAnother, err)
	}
	tables, err := stack.Tables(deployed)
	testkit.Must(t, err)
	for id := range tables {
		keys, name := at(t, template, "Resources."+id+".Properties.KeySchema"), at(t, template, "Resources."+id+".Properties.TableName")
		if keys != "- {AttributeName: pk, KeyType: HASH}\n- {AttributeName: sk, KeyType: RANGE}" || name != "" {
			t.Errorf("%s would be replaced: its keys are %s, and its name %q", id, keys, name)
		}
	}
}

func TestWhatEachSourceGivesTheTemplate(t *testing.T) {
	t.Parallel()
	const variables = "Resources.ToolPayOutFunction.Properties.Environment.Variables."
	for name, c := range map[string]struct{ file, text, path, want string }{
		"a write has a ledger":        {path: variables + "LEDGER_TABLE", want: "!Ref PayOutLedgerTable"},
		"a secret has a parameter":    {path: variables + "BANK_KEY_ARN", want: "!Ref BankKeyArn"},
		"a secret is no setting":      {path: variables + "BANK_KEY"},
		"a setting has a parameter":   {path: variables + "BANK_URL", want: "!Ref BankUrl"},
		"a timeout covers two calls":  {path: "Resources.ToolPayOutFunction.Properties.Timeout", want: "60"},
		"a ledger has no index":       {path: "Resources.PayOutLedgerTable.Properties.GlobalSecondaryIndexes"},
		"a setting can be fixed":      {payFragment, "Settings: {BANK_URL: 'https://bank.example'}", variables + "BANK_URL", "'https://bank.example'"},
		"and then has no parameter":   {payFragment, "Settings: {BANK_URL: 'https://bank.example'}", "Parameters.BankUrl", ""},
		"a secret can be withheld":    {payFragment, "Secrets: {BANK_KEY: null}", variables + "BANK_KEY_ARN", ""},
		"an own resource is kept":     {"stack.yaml", "Resources: {Exports: {Type: AWS::S3::Bucket}}", "Resources.Exports.Type", "AWS::S3::Bucket"},
		"a property can be changed":   {"stack.yaml", "Resources: {TurnFunction: {Properties: {MemorySize: 1024}}}", "Resources.TurnFunction.Properties.MemorySize", "1024"},
		"and the others stay":         {"stack.yaml", "Resources: {TurnFunction: {Properties: {MemorySize: 1024}}}", "Resources.TurnFunction.Properties.RecursiveLoop", "Allow"},
		"a property can be removed":   {"stack.yaml", "Resources: {TurnFunction: {Properties: {RecursiveLoop: null}}}", "Resources.TurnFunction.Properties.RecursiveLoop", ""},
		"a file as Windows saves it":  {"stack.yaml", "\ufeffOutputs:\r\n  Bus:\r\n    Value: !Ref Stage\r\n", "Outputs.Bus.Value", "!Ref Stage"},
		"a file of comments is empty": {"stack.yaml", "---\n# Nothing yet.\n", "Resources.PayOutLedgerTable.DeletionPolicy", "RetainExceptOnCreate"},
	} {
		template := generate(t, app(map[string]string{cmp.Or(c.file, "unread"): c.text}))
		if got := at(t, template, c.path); strings.Trim(got, `'"`) != strings.Trim(c.want, `'"`) {
			t.Errorf("%s: %s is %q, want %q", name, c.path, got, c.want)
		}
	}
}

func TestAFragmentThatWouldDoHarmOrNothingIsRefusedAtItsLine(t *testing.T) {
	t.Parallel()
	for want, c := range map[string]struct{ file, text string }{
		"stack.yaml:2: the TableName of PayOutLedgerTable cannot be changed": {"stack.yaml", "Resources:\n  PayOutLedgerTable: {Properties: {TableName: mine}}"},
		"stack.yaml:2: the DeletionPolicy of RunsTable cannot be changed":    {"stack.yaml", "Resources:\n  RunsTable: {DeletionPolicy: Delete}"},
		"stack.yaml:2: Interlock already has another RunsTable":              {"stack.yaml", "Resources:\n  RunsTable: {Type: AWS::S3::Bucket}"},
		"stack.yaml:2: TurnFuncton has no Type":                              {"stack.yaml", "Resources:\n  TurnFuncton: {Properties: {MemorySize: 1}}"},
		`stack.yaml:1: there is no section "Resource"`:                       {"stack.yaml", "Resource: {}"},
		`stack.yaml:2: "Outputs" is given twice`:                             {"stack.yaml", "Outputs: {}\nOutputs: {}"},
		"stack.yaml:3: a second document":                                    {"stack.yaml", "Outputs: {}\n---\nResources: {}"},
		"stack.yaml:3: an alias cannot be used":                              {"stack.yaml", "Outputs:\n  A: &a {Value: 1}\n  B: *a"},
		"stack.yaml:2: a tab":                                                {"stack.yaml", "Outputs:\n\tA: {Value: 1}"},
		"which no template can be":                                           {"stack.yaml", strings.Repeat("# padding\n", 1<<20)},
		payFragment + ":1: BANK_KEY is a secret":                             {payFragment, "Settings: {BANK_KEY: hunter2}"},
		payFragment + ":1: the contract does not declare":                    {payFragment, "Secrets: {OTHER_KEY: {Parameter: BankKeyArn}}"},
		payFragment + ":1: Statements must be a list":                        {payFragment, "Statements: {Effect: Allow}"},
	} {
		if _, err := stack.Generate(app(map[string]string{c.file: c.text})); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTurnMayCallEachModelAndNoOther(t *testing.T) {
	t.Parallel()
	const application = "arn:aws:bedrock:eu-west-1:123456789012:application-inference-profile/abc"
	for id, c := range map[string]struct {
		base string
		want []string
	}{
		"amazon.nova-pro-v1:0":    {want: []string{"${AWS::Region}::foundation-model/amazon.nova-pro-v1:0"}},
		"eu.amazon.nova-pro-v1:0": {want: []string{":inference-profile/eu.amazon.nova-pro-v1:0", "*::foundation-model/amazon.nova-pro-v1:0"}},
		application:               {"amazon.nova-pro-v1:0", []string{application, "*::foundation-model/amazon.nova-pro-v1:0"}},
	} {
		source := app(nil)
		source.Lock.Models = map[string]string{id: c.base}
		role := at(t, generate(t, source), "Resources.TurnRole")
		if strings.Count(role, "foundation-model/") != 1 || slices.ContainsFunc(c.want, func(arn string) bool { return !strings.Contains(role, arn) }) {
			t.Errorf("for %s the role is:\n%s", id, role)
		}
	}
}

func TestTheLockKeepsModelsAndRefusesAMovedLedger(t *testing.T) {
	t.Parallel()
	source := app(nil)
	lock, err := source.Lock.With(nil, source.Tools)
	testkit.Must(t, err)
	lock, err = stack.ReadLock(fstest.MapFS{stack.LockFile: {Data: []byte(lock.Text())}})
	if _, kept := lock.Models["eu.anthropic.claude-sonnet-4-6"]; err != nil || !kept {
		t.Errorf("a model that runs may still be on was dropped: %+v, %v", lock, err)
	}
	moved := contract.Catalog{"pay": {Name: "pay", Function: "tool-bank", Risk: contract.Material}}
	if _, err := lock.With(nil, moved); err == nil || !strings.Contains(err.Error(), "PayOutLedgerTable") {
		t.Errorf("a write moved to an empty ledger: %v", err)
	}
}
