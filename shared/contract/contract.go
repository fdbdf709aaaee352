// Package contract is all that the harness knows about a tool: its published
// description, and the messages that the two exchange.
package contract

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
)

// Format is the version of contract.json and of the wire messages.
const Format = 1

// Risk says what a call can do to the world.
type Risk string

// Every class but Read is a write, and goes through the tool's ledger.
const (
	Read         Risk = "read"
	Reversible   Risk = "reversible_write"
	Material     Risk = "material_effect"
	Irreversible Risk = "irreversible"
)

// File is one function's contract.json.
type File struct {
	Format int        `json:"format"`
	Tools  []Contract `json:"tools"`
}

// Contract describes one tool.
type Contract struct {
	Name        string  `json:"name"`
	Version     int     `json:"version"`
	Description string  `json:"description"`
	Risk        Risk    `json:"risk"`
	Input       *Schema `json:"input_schema"`
	Output      *Schema `json:"output_schema"`
	// Prepares says that the gate must call prepare before it decides.
	Prepares bool `json:"prepares"`
	// TimeoutMS bounds each request that the tool makes to its downstream.
	TimeoutMS int64   `json:"timeout_ms"`
	Effect    *Effect `json:"effect,omitempty"`

	// Function is the folder that published the contract.
	Function string `json:"-"`
}

// Effect says how a write is kept to once.
type Effect struct {
	// KeyFields are the arguments that make two calls the same action.
	KeyFields []string `json:"key_fields"`
	// ResourceField is the argument naming what is locked while an outcome is unknown.
	ResourceField string `json:"resource_field"`
	// WindowMS is how long after its outcome the same action counts as a repeat.
	WindowMS int64 `json:"window_ms"`
	// SettleMS is an assumption: a request that has not shown up downstream this
	// long after its deadline never will. Zero means that silence proves nothing.
	SettleMS int64 `json:"settle_ms"`
	// DownstreamKeyMS is how long the downstream honours an idempotency key. Zero: it has none.
	DownstreamKeyMS int64 `json:"downstream_key_ms"`
}

// Writes reports whether a call can change anything.
func (c Contract) Writes() bool { return c.Risk != Read }

// Validate reports what a contract lacks.
func (c Contract) Validate() error {
	problem := ""
	switch {
	case c.Name == "" || c.Version < 1 || c.Description == "":
		problem = "it needs a name, a version and a description"
	case c.Risk != Read && c.Risk != Reversible && c.Risk != Material && c.Risk != Irreversible:
		problem = fmt.Sprintf("%q is not a risk class", c.Risk)
	case c.Input == nil || c.Output == nil || c.Input.root().Type != "object":
		problem = "it needs an input schema of type object and an output schema"
	case c.TimeoutMS <= 0 || c.TimeoutMS > MaxTimeout.Milliseconds():
		problem = fmt.Sprintf("it needs a timeout of at most %s", MaxTimeout)
	case c.Writes() != (c.Effect != nil):
		problem = "a write needs an effect, and a read cannot have one"
	case c.Writes():
		problem = c.effectProblem()
	}
	if problem != "" {
		return fmt.Errorf("tool %q: %s", c.Name, problem)
	}
	return nil
}

func (c Contract) effectProblem() string {
	if !c.Prepares || len(c.Effect.KeyFields) == 0 || c.Effect.WindowMS <= 0 {
		return "a write must prepare, and needs key fields and a dedupe window"
	}
	keyed := false
	for _, field := range c.Effect.KeyFields {
		if c.Input.root().Properties[field] == nil {
			return fmt.Sprintf("the key field %q is not in its input", field)
		}
		keyed = keyed || field == c.Effect.ResourceField
	}
	if !keyed {
		return "its resource field must be one of its key fields"
	}
	return ""
}

// Catalog is every deployed tool, by name.
type Catalog map[string]Contract

// Load reads tool-*/contract.json.
func Load(functions fs.FS) (Catalog, error) {
	names, err := fs.Glob(functions, "tool-*/contract.json")
	if err != nil {
		return nil, err
	}
	catalog := Catalog{}
	for _, name := range names {
		if err := catalog.read(functions, name); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return catalog, nil
}

func (catalog Catalog) read(functions fs.FS, name string) error {
	data, err := fs.ReadFile(functions, name)
	if err != nil {
		return err
	}
	var file File
	if err := json.Unmarshal(data, &file); err != nil {
		return err
	}
	if file.Format != Format {
		return fmt.Errorf("its format is %d, and this release reads %d", file.Format, Format)
	}
	for _, c := range file.Tools {
		if err := c.Validate(); err != nil {
			return err
		}
		if other, taken := catalog[c.Name]; taken {
			return fmt.Errorf("%s also publishes %q", other.Function, c.Name)
		}
		c.Function = path.Dir(name)
		catalog[c.Name] = c
	}
	return nil
}
