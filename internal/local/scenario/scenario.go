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
	"interlock/shared/actor"
	"interlock/shared/contract"
)

// Region is the AWS region of every sandbox.
const Region = "us-east-1"

// Scenario is one function's.
type Scenario struct {
	// Sandbox is the function whose sandbox it uses: its own, unless it shares one.
	Sandbox string `yaml:"sandbox"`
	// Env holds its settings and secrets, in which $SANDBOX_URL is replaced.
	Env   map[string]config.Verbatim `yaml:"env"`
	Calls []Call                     `yaml:"calls"`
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
	calls := set[tool.Function].Calls
	if i := slices.IndexFunc(calls, func(c Call) bool { return c.Tool == tool.Name }); i >= 0 {
		return calls[i], true
	}
	return Call{}, false
}

// Load reads tool-*/scenario.yaml. A mistake is reported as "file:line: cause".
func Load(functions fs.FS, tools contract.Catalog) (Set, error) {
	names, err := fs.Glob(functions, "tool-*/scenario.yaml")
	set, mistakes := Set{}, []error{err}
	for _, name := range names {
		set[path.Dir(name)], err = load(functions, name, tools)
		mistakes = append(mistakes, err)
	}
	return set, errors.Join(mistakes...)
}

func load(functions fs.FS, name string, tools contract.Catalog) (s Scenario, err error) {
	doc, err := config.YAML(functions, name, &s)
	if err != nil {
		return s, err
	}
	function := path.Dir(name)
	s.Sandbox = cmp.Or(s.Sandbox, function)
	if !strings.HasPrefix(s.Sandbox, "tool-") || strings.ContainsAny(s.Sandbox, `/\`) {
		doc.Report([]string{"sandbox"}, "%q is not the name of a function, such as tool-refund", s.Sandbox)
	}
	for i, call := range s.Calls {
		at := func(key string) []string { return []string{"calls", strconv.Itoa(i), key} }
		if tool := tools[call.Tool]; tool.Function != function || tool.IsCompensation() {
			doc.Report(at("tool"), "%q is not a tool that %s offers", call.Tool, function)
		} else {
			call.check(doc, at, tool)
		}
	}
	return s, doc.Mistakes()
}

func (c Call) check(doc *config.Document, at func(string) []string, tool contract.Contract) {
	if c.Caller.Validate() != nil {
		doc.Report(at("caller"), "the caller needs an id and a tenant")
	}
	if tool.Writes() != (c.Effects > 0) || c.Effects < 0 {
		doc.Report(at("effects"), "effects must be at least 1 for a write, and left out for a read")
	}
	if _, err := tool.Input.Conform(c.Arguments.JSON()); err != nil {
		doc.Report(at("arguments"), "the arguments do not fit the tool: %v", err)
	}
	if !tool.SetsState() {
		return
	}
	if c.SupersededBy == nil {
		doc.Report(at("superseded_by"), "superseded_by needs the arguments of a later call: %s sets state, so name one that sets the same %s to something else", tool.Name, tool.Effect.ResourceField)
	} else if _, err := tool.Input.Conform(c.SupersededBy.JSON()); err != nil {
		doc.Report(at("superseded_by"), "superseded_by needs the arguments of a later call: %v", err)
	}
}
