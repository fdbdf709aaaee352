// Package manifest reads a tool.yaml, and reports each mistake with its line. It is pure.
package manifest

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/base/config"
	"interlock/internal/declared/shape"
	"interlock/shared/contract"
)

// File is the name of a declaration.
const File = "tool.yaml"

// Tool is a tool.yaml. docs/declared-tools.md explains each key.
type Tool struct {
	Purpose  string `yaml:"purpose"`
	Guidance struct {
		Choosing string `yaml:"choosing"`
		Reading  string `yaml:"reading"`
	} `yaml:"guidance"`
	Version config.Whole  `yaml:"version"`
	Owner   string        `yaml:"owner"`
	Risk    contract.Risk `yaml:"risk"`
	Server  Server        `yaml:"server"`

	Tenants       config.Value `yaml:"tenants"`
	Roles         []string     `yaml:"roles"`
	AlwaysApprove bool         `yaml:"always_needs_approval"`
	NotApprovedBy []string     `yaml:"not_approved_by"`

	Input     map[string]config.Value          `yaml:"input"`
	Normalize map[string][]contract.Normalizer `yaml:"normalize"`
	Call      Call                             `yaml:"call"`
	Output    config.Value                     `yaml:"output"`
	Facts     Stated[Facts]                    `yaml:"facts"`
	Preview   string                           `yaml:"preview"`
	Write     `yaml:",inline"`

	Trusted        []string                `yaml:"trusted"`
	TrustedWhen    []Trust                 `yaml:"trusted_when"`
	TrustedNames   map[string]string       `yaml:"trusted_names"`
	Hidden         []string                `yaml:"hidden"`
	Masked         []string                `yaml:"masked"`
	Redacted       []string                `yaml:"redacted"`
	Classification contract.Classification `yaml:"classification"`
	Retention      config.Duration         `yaml:"retention"`
	Timeout        config.Duration         `yaml:"timeout"`
	Runs           *Execution              `yaml:"runs"`

	Derived `yaml:"-"`
}

// Write is the keys that only a write has.
type Write struct {
	SameCall  []string        `yaml:"same_call"`
	Window    config.Duration `yaml:"window"`
	KeyScope  contract.Scope  `yaml:"key_scope"`
	Amount    string          `yaml:"amount"`
	Currency  string          `yaml:"currency"`
	SetsState bool            `yaml:"sets_state"`
	Receipt   struct {
		ID         string `yaml:"id"`
		OldVersion string `yaml:"old_version"`
		NewVersion string `yaml:"new_version"`
	} `yaml:"receipt"`
	Key    Stated[Key]    `yaml:"idempotency_key"`
	LookUp Stated[LookUp] `yaml:"look_up"`
	Undo   *Undo          `yaml:"undo"`
}

// Derived is what Load works out.
type Derived struct {
	Name        string
	InputSchema *jsonschema.Schema
	ModelText   []string
	OutputShape shape.Shape
	FactsShape  shape.Shape
	Tenancy     contract.Tenancy
	TenantList  []string
	// Pinned are the facts that a write's requests and output name.
	Pinned []string
}

// Call is the request that does the tool's work.
type Call struct {
	Request `yaml:",inline"`
	// Omit are arguments that are not sent.
	Omit []string `yaml:"omit"`
	// Result is the path of the output in the answer.
	Result string `yaml:"result"`
	// Failed is met by an answer, or a look-up's match, that says that the call came to nothing. Pending is met by an output that is not final.
	Failed  Condition `yaml:"failed"`
	Pending Condition `yaml:"pending"`
	// Refusals are patterns for the errors of an MCP tool that mean that nothing happened.
	Refusals []string `yaml:"refusals"`
}

// Facts is the read that comes before policy.
type Facts struct {
	Request    `yaml:",inline"`
	Fields     config.Value `yaml:"fields"`
	Immaterial []string     `yaml:"immaterial"`
}

// Key says where the idempotency key is sent, and for how long the server ignores a repeat of it.
type Key struct {
	Header string          `yaml:"header"`
	Query  string          `yaml:"query"`
	Field  string          `yaml:"field"`
	Lasts  config.Duration `yaml:"lasts"`
}

// LookUp finds an effect.
type LookUp struct {
	Search `yaml:",inline"`
	Settle config.Duration `yaml:"settle"`
}

// Undo is a compensation.
type Undo struct {
	Request `yaml:",inline"`
	Failed  Condition `yaml:"failed"`
	LookUp  *Search   `yaml:"look_up"`
}

// Execution is contract.Execution.
type Execution struct {
	Language            string `yaml:"language"`
	Isolation           string `yaml:"isolation"`
	ReadOnlyCredentials bool   `yaml:"read_only_credentials"`
}

// Stated is something that a person must either give, or say that there is none of.
type Stated[T any] struct {
	Given bool
	// Value is nil for none.
	Value *T
}

// UnmarshalYAML reads the word none, or a T.
func (s *Stated[T]) UnmarshalYAML(decode func(any) error) error {
	s.Given = true
	if word := ""; decode(&word) == nil && word == "none" {
		return nil
	}
	s.Value = new(T)
	return decode(s.Value)
}

// NameOf returns the name of the tool that a function, such as tool-grant-credit, declares.
func NameOf(function string) string {
	return strings.ReplaceAll(strings.TrimPrefix(function, "tool-"), "-", "_")
}

// Load reads the declaration in a function's folder. Its requests then name every argument and key that they send.
func Load(folder fs.FS, function string) (*Tool, error) {
	if err := undecided(folder); err != nil {
		return nil, err
	}
	t := &Tool{}
	doc, err := config.YAML(folder, File, t)
	if err != nil {
		return nil, err
	}
	t.Name = NameOf(function)
	c := checker{Tool: t, doc: doc}
	c.all()
	t.setDefaults()
	return t, doc.Mistakes()
}

func (t *Tool) setDefaults() {
	const day = config.Duration(24 * time.Hour)
	t.Version, t.Owner, t.Classification = cmp.Or(t.Version, 1), cmp.Or(t.Owner, "Not stated."), cmp.Or(t.Classification, contract.Confidential)
	t.Window = cmp.Or(t.Window, day)
	t.Retention = cmp.Or(t.Retention, max(90*day, t.Window))
	t.Guidance.Choosing = cmp.Or(t.Guidance.Choosing, "Use it only for that.")
	t.Guidance.Reading = cmp.Or(t.Guidance.Reading, "Its output is the server's answer.")
	if t.Roles == nil {
		t.Roles = []string{contract.Anyone}
	}
	if output := t.OutputShape.Schema(false); t.Receipt.ID == "" && output.Properties["id"] != nil {
		t.Receipt.ID = "id"
	}
}

// Requests lists all that the tool can send.
func (t *Tool) Requests() []Request {
	all := []Request{t.Call.Request}
	if t.Facts.Value != nil {
		all = append(all, t.Facts.Value.Request)
	}
	if t.LookUp.Value != nil {
		all = append(all, t.LookUp.Value.Request)
	}
	if t.Undo != nil {
		all = append(all, t.Undo.Request)
	}
	if t.Undo != nil && t.Undo.LookUp != nil {
		all = append(all, t.Undo.LookUp.Request)
	}
	return all
}

// MCPTools lists the server's tools that those requests call.
func (t *Tool) MCPTools() (names []string) {
	for _, request := range t.Requests() {
		if request.MCP != "" {
			names = append(names, request.MCP)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
