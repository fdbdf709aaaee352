// Package scenario reads each function's scenario.yaml: how to point it at its sandbox, and
// a good call to each of its tools. The local runtime, the contract suite and the crash test share it.
package scenario

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"interlock/internal/base/config"
	"interlock/internal/declared"
	"interlock/internal/declared/manifest"
	"interlock/internal/declared/template"
	"interlock/shared/actor"
	"interlock/shared/contract"
)

// Region is the AWS region of every sandbox.
const Region = "us-east-1"

// Scenario is one function's.
type Scenario struct {
	// Sandbox is the function whose sandbox it uses: its own, unless it shares one or has a test server.
	Sandbox string `yaml:"sandbox"`
	// Env holds its settings and secrets, in which $SANDBOX_URL is replaced.
	Env   map[string]config.Verbatim `yaml:"env"`
	Calls []Call                     `yaml:"calls"`
	// TestServer takes the place of the sandbox. Its calls can have references, which are as written in Templates.
	TestServer *TestServer `yaml:"test_server"`
	Templates  []Call      `yaml:"-"`
	// Declared is the function's tool.yaml, if it has one.
	Declared *manifest.Tool `yaml:"-"`
}

// Call is one that succeeds on a fresh sandbox.
type Call struct {
	Tool string `yaml:"tool"`
	// Ask is a request for it, in words. Optional.
	Ask       string      `yaml:"ask"`
	Caller    actor.Actor `yaml:"caller"`
	Arguments Arguments   `yaml:"arguments"`
	// Effects is how many the sandbox then counts.
	Effects config.Whole `yaml:"effects"`
	// SupersededBy is required of a tool that sets state. It is the B of A, B, A.
	SupersededBy Arguments `yaml:"superseded_by"`
	// Previous is the same call under the previous contract, if that needs other arguments.
	Previous Arguments `yaml:"previous_arguments"`
}

// Arguments are shaped by a tool's schema, and so have no Go type.
type Arguments map[string]any

// JSON is nil if there are no arguments, or they have no JSON form.
func (a Arguments) JSON() json.RawMessage {
	encoded, err := json.Marshal(a)
	if err != nil || a == nil {
		return nil
	}
	return encoded
}

// Settings returns Env, as NAME=value, for the sandbox at url.
func (s Scenario) Settings(url string) (settings []string) {
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		settings = append(settings, name+"="+strings.ReplaceAll(string(s.Env[name]), "$SANDBOX_URL", url))
	}
	return settings
}

// Set is every scenario, by function.
type Set map[string]Scenario

// Of returns the first call to a tool.
func (set Set) Of(tool contract.Contract) (Call, bool) {
	return First(set[tool.Function].Calls, tool.Name)
}

// First returns the first of some calls that is to a tool.
func First(calls []Call, tool string) (Call, bool) {
	if i := slices.IndexFunc(calls, func(c Call) bool { return c.Tool == tool }); i >= 0 {
		return calls[i], true
	}
	return Call{}, false
}

// Load reads tool-*/scenario.yaml. A mistake is reported as "file:line: cause".
func Load(functions fs.FS, tools contract.Catalog) (Set, error) {
	names, err := fs.Glob(functions, "tool-*/scenario.yaml")
	set, mistakes := Set{}, []error{err}
	for _, name := range names {
		function := path.Dir(name)
		_, noManifest := fs.Stat(functions, path.Join(function, manifest.File))
		if noManifest == nil && tools[manifest.NameOf(function)].Function != function {
			continue // It has yet to be completed.
		}
		s, err := load(functions, function, noManifest == nil, tools)
		if noManifest != nil || !errors.Is(err, config.ErrEmpty) {
			set[function], mistakes = s, append(mistakes, err)
		}
	}
	return set, errors.Join(mistakes...)
}

func load(functions fs.FS, function string, isDeclared bool, tools contract.Catalog) (s Scenario, err error) {
	doc, err := config.YAML(functions, path.Join(function, "scenario.yaml"), &s)
	if err != nil {
		return s, err
	}
	if isDeclared {
		folder, _ := fs.Sub(functions, function) // A file in it has been read.
		s.Declared, err = manifest.Load(folder, function)
		if err != nil {
			return s, declared.InFolder(function, err)
		}
		s.standIns()
	}
	if s.TestServer != nil {
		s.checkTestServer(doc)
	} else {
		s.Sandbox = cmp.Or(s.Sandbox, function)
	}
	if s.Sandbox != "" && (!strings.HasPrefix(s.Sandbox, "tool-") || strings.ContainsAny(s.Sandbox, `/\`)) {
		doc.Report([]string{"sandbox"}, "%q is not the name of a function, such as tool-refund", s.Sandbox)
	}
	s.Templates = slices.Clone(s.Calls)
	for i, call := range s.Templates {
		at := func(key string) []string { return []string{"calls", strconv.Itoa(i), key} }
		var unset error
		if s.TestServer != nil {
			s.Calls[i], unset = call.Fill(template.Scope{"trial": "t0"})
		}
		if tool := tools[call.Tool]; tool.Function != function || tool.IsCompensation() {
			doc.Report(at("tool"), "%q is not a tool that %s offers", call.Tool, function)
		} else {
			s.Calls[i].check(doc, at, tool, unset == nil)
		}
	}
	return s, doc.Mistakes()
}

// check looks at the arguments only if they are whole, since some are known only once a test server has been set up.
func (c Call) check(doc *config.Document, at func(string) []string, tool contract.Contract, whole bool) {
	if c.Caller.Validate() != nil {
		doc.Report(at("caller"), "the caller needs an id and a tenant")
	}
	if tool.Writes() != (c.Effects > 0) || c.Effects < 0 {
		doc.Report(at("effects"), "effects must be at least 1 for a write, and left out for a read")
	}
	if _, err := tool.Input.Conform(c.Arguments.JSON()); err != nil && whole {
		doc.Report(at("arguments"), "the arguments do not fit the tool: %v", err)
	}
	if !tool.SetsState() {
		return
	}
	if c.SupersededBy == nil {
		doc.Report(at("superseded_by"), "superseded_by needs the arguments of a later call: %s sets state, so name one that sets the same %s to something else", tool.Name, tool.Effect.ResourceField)
	} else if _, err := tool.Input.Conform(c.SupersededBy.JSON()); err != nil && whole {
		doc.Report(at("superseded_by"), "superseded_by needs the arguments of a later call: %v", err)
	}
}
