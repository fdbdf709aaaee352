// Package contract is all that the harness knows about a tool: its published
// description, and the messages that the two exchange.
package contract

import (
	"fmt"
	"slices"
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
	// Facts describes what prepare tells policy. Policy can name no other fact.
	Facts *Schema `json:"facts_schema,omitempty"`
	// Trusted are the output fields that no third party can write. A path such as
	// "payments.payment_id" steps through lists, and "." is the output itself.
	Trusted []string `json:"trusted_fields,omitempty"`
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
	// AmountField is the argument that ceilings add up: a whole number, or a list, which counts by its length.
	AmountField string `json:"amount_field,omitempty"`
	// CurrencyField is set if that amount is money, in minor units.
	CurrencyField string `json:"currency_field,omitempty"`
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
	case c.Input == nil || c.Output == nil || c.Input.Document().Type != "object":
		problem = "it needs an input schema of type object and an output schema"
	case c.TimeoutMS <= 0 || c.TimeoutMS > MaxTimeout.Milliseconds():
		problem = fmt.Sprintf("it needs a timeout of at most %s", MaxTimeout)
	case c.Facts != nil && c.Facts.Document().Type != "object":
		problem = "its facts must be an object"
	case slices.ContainsFunc(c.Trusted, c.lacksValueAt):
		problem = fmt.Sprintf("the trusted field %q is not a string or a number in its output", c.Trusted[slices.IndexFunc(c.Trusted, c.lacksValueAt)])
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
		if c.Input.Document().Properties[field] == nil {
			return fmt.Sprintf("the key field %q is not in its input", field)
		}
		keyed = keyed || field == c.Effect.ResourceField
	}
	if !keyed {
		return "its resource field must be one of its key fields"
	}
	amount, currency := c.Effect.AmountField, c.Effect.CurrencyField
	switch {
	case amount != "" && !c.requires(amount, "integer") && !c.requires(amount, "array"):
		return fmt.Sprintf("the amount field %q must be a required whole number or list", amount)
	case currency != "" && (!c.requires(currency, "string") || !c.requires(amount, "integer")):
		return fmt.Sprintf("the currency field %q must be a required string, and its amount a whole number", currency)
	default:
		return ""
	}
}

func (c Contract) requires(field, kind string) bool {
	input := c.Input.Document()
	return slices.Contains(input.Required, field) && KindOf(input.Properties[field]) == kind
}

func (c Contract) lacksValueAt(path string) bool {
	at := itemsOf(c.Output.Document())
	for _, name := range Steps(path) {
		if at == nil {
			return true
		}
		at = itemsOf(at.Properties[name])
	}
	return path == "" || !slices.Contains([]string{"string", "integer", "number"}, KindOf(at))
}
