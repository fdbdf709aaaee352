// Package contract is all that the harness knows about a tool: its published
// description, and the messages that the two exchange.
package contract

import "strings"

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

// Contract describes one tool. A path such as "payments.payment_id" steps through
// lists, and "." is the whole value.
type Contract struct {
	Name string `json:"name"`
	// Version covers the schemas too. A later one must still serve callers that hold this one.
	Version int `json:"version"`
	// Owner is the team that answers for the tool.
	Owner    string   `json:"owner"`
	Purpose  string   `json:"purpose"`
	Risk     Risk     `json:"risk"`
	Guidance Guidance `json:"guidance"`

	Input  *Schema `json:"input_schema"`
	Output *Schema `json:"output_schema"`
	// Normalized says what is done to each argument, in order, so that equal actions have equal arguments.
	Normalized map[string][]Normalizer `json:"normalized_fields,omitempty"`
	// Forbidden are arguments that the downstream would take, and that no version may.
	Forbidden []string `json:"forbidden_fields,omitempty"`
	// ModelText are the paths of arguments that may hold prose. Every other string has a pattern or an enum.
	ModelText []string `json:"model_text_fields,omitempty"`

	Access Access `json:"access"`
	// Prepares says that the gate must call prepare before it decides.
	Prepares bool `json:"prepares"`
	// Facts describes what prepare tells policy. Policy can name no other fact.
	Facts *Schema `json:"facts_schema,omitempty"`
	// Immaterial are the facts whose change does not void an approval. The preview must not show them.
	Immaterial []string `json:"immaterial_facts,omitempty"`
	// Preconditions says what must hold, by the code of the refusal when it does not.
	Preconditions map[string]string `json:"preconditions,omitempty"`

	System string `json:"system_of_record"`
	// TimeoutMS bounds each of a preparation, a look-up and an effect.
	TimeoutMS int64 `json:"timeout_ms"`
	// Tries is how often a call that did nothing is tried at once, before its run lets go and waits.
	Tries  int        `json:"tries"`
	Effect *Effect    `json:"effect,omitempty"`
	Runs   *Execution `json:"runs,omitempty"`

	// Trusted are the paths of output fields that no third party can write.
	Trusted []string `json:"trusted_fields,omitempty"`
	// TrustedWhen are those that no third party can write in some records.
	TrustedWhen []Trust `json:"trusted_when,omitempty"`
	// TrustedNames has a pattern for each of some paths. Anyone may have chosen such a name, but one that fits cannot carry an instruction.
	TrustedNames map[string]string `json:"trusted_names,omitempty"`
	Data         Data              `json:"data"`

	// Function is the folder that published the contract.
	Function string `json:"-"`
}

// Guidance is for the model.
type Guidance struct {
	// Choosing says when to use the tool, and when not.
	Choosing string `json:"choosing"`
	// Reading says what its result means.
	Reading string `json:"reading"`
}

// Execution is declared by a tool that runs what a model wrote.
type Execution struct {
	// Language is "code" or "sql".
	Language string `json:"language"`
	// Isolation says what keeps it from everything else.
	Isolation           string `json:"isolation"`
	ReadOnlyCredentials bool   `json:"read_only_credentials"`
}

// Classification is that of the most sensitive data that a tool handles.
type Classification string

// The classifications.
const (
	Public       Classification = "public"
	Internal     Classification = "internal"
	Confidential Classification = "confidential"
	Personal     Classification = "personal"
)

// Data says how a tool's data is to be handled.
type Data struct {
	Classification Classification `json:"classification"`
	// Redacted are the paths of arguments that can hold personal data. Placeholders are
	// restored in these alone, and the audit leaves them out, as it does all model text.
	Redacted []string `json:"redacted_fields,omitempty"`
	// Hidden are the paths of output fields that no model is sent, and Masked those that it is sent as placeholders.
	Hidden []string `json:"hidden_fields,omitempty"`
	Masked []string `json:"masked_fields,omitempty"`
	// RetentionMS is how long the ledger and the audit keep more of a call than its hashes.
	RetentionMS int64  `json:"retention_ms"`
	Residency   string `json:"residency"`
	// Secrets are the names by which the tool asks for them.
	Secrets []string `json:"secrets,omitempty"`
	// Network is where the tool connects to.
	Network []string `json:"network"`
}

// Writes reports whether a call can change anything.
func (c Contract) Writes() bool { return c.Risk != Read }

// Description is what the model is told of the tool.
func (c Contract) Description() string {
	return strings.TrimSpace(c.Purpose + " " + c.Guidance.Choosing + " " + c.Guidance.Reading)
}
