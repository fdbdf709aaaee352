package stack

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"interlock/internal/declared/manifest"
	"interlock/shared/contract"
)

// functionName is a folder's name that its logical ID leads back to.
var functionName = regexp.MustCompile(`^tool(-[a-z][a-z0-9]*)+$`)

// function is a tool function, as tool.yaml and grants.yaml need it.
type function struct {
	// Name is its folder's, such as tool-grant-credit, and ID is then GrantCredit.
	Name, ID     string
	InGo, Writes bool
	// Timeout is in seconds.
	Timeout    int64
	Parameters []parameter
	Variables  map[string]*yaml.Node
	Secrets    []secret
	Policies   []policy
	own        fragment
}

type parameter struct{ Name, Pattern, Description string }

// secret is the parameter that has a secret's ARN, and the condition under which there is one.
type secret struct{ Parameter, When string }

type policy struct {
	When       string
	Statements []*yaml.Node
}

// Ledger is the logical ID of the function's ledger.
func (f function) Ledger() string { return LedgerOf(f.Name) }

// LedgerOf returns the logical ID of a function's ledger. Another would be a new, empty table.
func LedgerOf(function string) string {
	return camel(strings.TrimPrefix(function, "tool-")) + "LedgerTable"
}

// ParameterOf returns the name of the parameter that a setting gets.
func ParameterOf(setting string) string { return camel(setting) }

func camel(name string) (joined string) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' }) {
		joined += strings.ToUpper(word[:1]) + word[1:]
	}
	return joined
}

func functionsOf(source Source) (all []function, err error) {
	tools := map[string][]contract.Contract{}
	for _, tool := range source.Tools {
		tools[tool.Function] = append(tools[tool.Function], tool)
	}
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		f, functionErr := functionOf(source, name, tools[name])
		all, err = append(all, f), errors.Join(err, functionErr)
	}
	return all, err
}

func functionOf(source Source, name string, tools []contract.Contract) (f function, err error) {
	if !functionName.MatchString(name) {
		return f, fmt.Errorf("functions/%s cannot be deployed: name it with lower-case words that each start with a letter, joined by -", name)
	}
	_, noMain := fs.Stat(source.Files, path.Join("functions", name, "main.go"))
	f = function{Name: name, ID: camel(strings.TrimPrefix(name, "tool-")), InGo: noMain == nil, Timeout: 30, Variables: map[string]*yaml.Node{}}
	var secrets []string
	for _, tool := range tools {
		f.Writes = f.Writes || tool.Writes()
		f.Timeout = max(f.Timeout, 2*tool.TimeoutMS/1000+10) // It has time for a look-up, an effect and its ledger.
		secrets = append(secrets, tool.Data.Secrets...)
	}
	secrets = slices.Compact(slices.Sorted(slices.Values(secrets)))
	f.own, err = readFragment(source.Files, path.Join("functions", name, FragmentFile), toolSections())
	if err != nil {
		return f, err
	}
	settings, err := settingsOf(source, name)
	if err := errors.Join(err, f.addSecrets(secrets), f.addSettings(settings, secrets)); err != nil {
		return f, err
	}
	return f, f.addPolicies()
}

// addSecrets gives each of the contract's secrets a parameter for its ARN, unless the fragment names another, or null for none.
func (f *function) addSecrets(declared []string) error {
	for key := range pairs(lookUp(f.own.root, "Secrets")) {
		if !slices.Contains(declared, key.Value) {
			return f.own.errorAt(key, "the contract does not declare the secret %.80q", key.Value)
		}
	}
	for _, name := range declared {
		s, given := secret{Parameter: camel(name) + "Arn"}, lookUp(f.own.root, "Secrets", name)
		if given != nil && isNull(given) {
			continue
		}
		fields := map[string]*string{"Parameter": &s.Parameter, "When": &s.When}
		for key, value := range pairs(given) {
			if fields[key.Value] == nil || !isName(value) {
				return f.own.errorAt(key, "a secret takes the name of a Parameter, and of a condition as When")
			}
			*fields[key.Value] = value.Value
		}
		if given != nil && given.Kind != yaml.MappingNode {
			return f.own.errorAt(given, "write a secret as {Parameter: NAME}, or null to withhold it")
		}
		f.Secrets = append(f.Secrets, s)
		f.refer(name+"_ARN", parameter{s.Parameter, "arn:.+:secretsmanager:.+", "A secret that holds " + name + "."})
	}
	return nil
}

// settingsOf returns those of a function's tool.yaml, or else of its scenario, and whether each is a URL.
func settingsOf(source Source, function string) (isURL map[string]bool, _ error) {
	isURL = map[string]bool{}
	folder, _ := fs.Sub(source.Files, path.Join("functions", function)) // The name has been checked.
	declared, err := manifest.Load(folder, function)
	if errors.Is(err, fs.ErrNotExist) {
		for name, value := range source.Scenarios[function].Env {
			isURL[name] = strings.HasPrefix(string(value), "$SANDBOX_URL")
		}
		return isURL, nil
	} else if err != nil {
		return nil, fmt.Errorf("functions/%s: %w", function, err)
	}
	for _, name := range declared.Server.Settings() {
		isURL[name] = name != declared.Server.ClientIDSetting()
	}
	return isURL, nil
}

// addSettings gives a parameter to each, unless the fragment gives it a value, or null for none.
func (f *function) addSettings(isURL map[string]bool, secrets []string) error {
	for _, name := range slices.Sorted(maps.Keys(isURL)) {
		if slices.Contains(secrets, name) || strings.HasPrefix(name, "AWS_") || lookUp(f.own.root, "Settings", name) != nil {
			continue
		}
		p := parameter{Name: ParameterOf(name), Description: "The setting " + name + "."}
		if isURL[name] {
			p.Pattern = "https?://.+"
		}
		f.refer(name, p)
	}
	for key, value := range pairs(lookUp(f.own.root, "Settings")) {
		if slices.Contains(secrets, key.Value) {
			return f.own.errorAt(key, "%s is a secret, and would be in the clear here; give it under Secrets", key.Value)
		}
		if !isNull(value) {
			f.Variables[key.Value] = value
		}
	}
	return nil
}

// refer sets a variable from a parameter, which it declares unless the fragment does.
func (f *function) refer(variable string, p parameter) {
	f.Variables[variable] = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!Ref", Value: p.Name}
	if lookUp(f.own.root, "Parameters", p.Name, "Type") == nil {
		f.Parameters = append(f.Parameters, p)
	}
}

// addPolicies makes one for each condition, because a policy whose statements are all left out is refused.
func (f *function) addPolicies() error {
	grants, err := render("grants.yaml", f)
	if err != nil {
		return err
	}
	for _, from := range []fragment{grants, f.own} {
		for _, statement := range cmp.Or(lookUp(from.root, "Statements"), &yaml.Node{}).Content {
			when := cmp.Or(take(statement, "When"), &yaml.Node{})
			if statement.Kind != yaml.MappingNode || (when.Value != "" || len(when.Content) > 0) && !isName(when) {
				return from.errorAt(statement, "expected an IAM statement, with the name of any condition as When")
			}
			i := slices.IndexFunc(f.Policies, func(p policy) bool { return p.When == when.Value })
			if i < 0 {
				i, f.Policies = len(f.Policies), append(f.Policies, policy{When: when.Value})
			}
			f.Policies[i].Statements = append(f.Policies[i].Statements, statement)
		}
	}
	return nil
}

var logicalName = regexp.MustCompile(`^[A-Za-z0-9]+$`)

func isName(node *yaml.Node) bool {
	return node.ShortTag() == "!!str" && logicalName.MatchString(node.Value)
}
