// Package tool turns typed Go functions into a tool: a generated contract,
// validation of both directions, and for writes a ledger that keeps each effect to once.
package tool

import (
	"context"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/shared/contract"
)

// Spec declares a tool. A field with no comment is explained in contract.Contract.
//
// The schemas come from In and Out. Every field is required unless it is omitempty.
// These tags apply to the fields of In:
//
//	jsonschema:"…"         describes the field to the model
//	min:"1" max:"100"      bound a number, or the length of a string or a list
//	pattern:"…" enum:"a,b" constrain a string, or each string of a list
//	format:"date"          has such a string traced by its meaning: date, time, date-time, email or uri
//	normalize:"trim,lower" names a top-level field's contract.Normalizers
type Spec[In, Out any] struct {
	Name     string
	Version  int
	Owner    string
	Purpose  string
	Risk     contract.Risk
	Guidance contract.Guidance
	Access   contract.Access
	System   string
	Data     Data

	// Schemas take the place of those that In, Out and Facts would give. Optional.
	Schemas *Schemas
	// Constrain adds what tags cannot say to the input schema. Optional.
	Constrain    func(input *jsonschema.Schema)
	ModelText    []string
	Forbidden    []string
	Trusted      []string
	TrustedWhen  []contract.Trust
	TrustedNames map[string]string
	// Runs is required of a tool that runs code or SQL.
	Runs *contract.Execution
	// Timeout bounds each of Prepare, Execute and Reconcile. Zero means 10 s.
	Timeout time.Duration
	// Tries is how often a call that answers TryLater is tried at once, before its run lets go and waits. Zero means 7.
	Tries int

	// Prepare gathers facts for policy and must write nothing. Optional.
	Prepare func(context.Context, Call, In) (Plan, error)
	// Facts is the zero value of the struct that Prepare gives as Plan.Facts. Optional.
	Facts any
	// Immaterial names the facts that may change between an approval and its use. Optional.
	Immaterial []string
	// Preconditions has an entry for the code of each Plan.Refusal.
	Preconditions map[string]string
	// Execute does the work, in one attempt. For a write, every error but those of
	// Refuse and TryLater means that the effect may have happened.
	Execute func(context.Context, Call, In) (Out, error)

	// Effect is required of a write.
	Effect *Effect
	// Reconcile asks the downstream about an attempt whose answer was lost. Any
	// error means "could not tell". Without it, such an attempt goes to a person.
	Reconcile func(context.Context, Call, In) (Finding[Out], error)
	// List gives a page of the effects that the downstream made in a period under the tool's mark, for any tenant.
	// With it, a verification also finds those that the ledger does not know. Optional.
	List func(context.Context, Call, contract.Period) (Listing, error)
	// Pending reports whether an effect that Effect.CanFailLater is not final yet. Without it, each is pending for 30 days.
	Pending func(Out) bool
	// Compensate is required if Effect.Undo says that the effect is compensated.
	Compensate *Compensation[In, Out]
}

// Data says how a tool's data is to be handled. contract.Data explains each field.
type Data struct {
	Classification contract.Classification
	Redacted       []string
	Hidden, Masked []string
	Retention      time.Duration
	Residency      string
	Secrets        []string
	Network        []string
}

// Effect says how a write is kept to once. contract.Effect explains each field.
type Effect struct {
	KeyFields []string
	// Scope is the tenant, unless it is set.
	Scope         contract.Scope
	Window        time.Duration
	ResourceField string
	// AmountField and CurrencyField are needed for a ceiling on anything but the number of calls.
	AmountField, CurrencyField string
	// Bulk needs DryRun in the input, and a Plan with Pinned.
	Bulk bool

	// DownstreamKey is zero if a resend could repeat the effect.
	DownstreamKey time.Duration
	LookUp        string
	// Settle needs Spec.Reconcile. Zero means that not finding an effect proves nothing.
	Settle       time.Duration
	CanFailLater bool
	Undo         contract.Undo
	Receipt      contract.Receipt
}

// DryRun is embedded in the input of a bulk tool.
type DryRun struct {
	PreviewID string `json:"preview_id,omitempty" pattern:"^[0-9a-f]{32}$" jsonschema:"Leave it out for a dry run, which changes nothing. To apply the dry run, repeat the call with the preview_id that it gave."`
}

// Compensation undoes an effect, given that effect's input and output. It is published
// as a tool of its own, with the same timeout and settle time.
type Compensation[In, Out any] struct {
	Execute func(context.Context, Call, In, Out) error
	// Reconcile is optional, as in a Spec.
	Reconcile func(context.Context, Call, In, Out) (Finding[struct{}], error)
	// DownstreamKey is zero if a resend could repeat the compensation.
	DownstreamKey time.Duration
}
