// Package tool turns typed Go functions into a tool: a generated contract,
// validation of both directions, and for writes a ledger that keeps each effect to once.
package tool

import (
	"context"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/shared/actor"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// Spec declares a tool. Its schemas come from In and Out: every field is
// required unless it is omitempty, and a `jsonschema` tag describes it to the model.
type Spec[In, Out any] struct {
	Name        string
	Version     int
	Description string
	Risk        contract.Risk
	// Timeout bounds each of Prepare, Execute and Reconcile. Zero means 10 s.
	Timeout time.Duration

	// Constrain adds what Go types cannot say, such as bounds, to the input schema. Optional.
	Constrain func(input *jsonschema.Schema)
	// Normalize gives equal actions equal arguments. It must be pure. Optional.
	Normalize func(In) In
	// Prepare gathers facts for policy and must write nothing. Optional.
	Prepare func(context.Context, Call, In) (Plan, error)
	// Facts is the zero value of the struct that Prepare gives as Plan.Facts. Optional.
	Facts any
	// Trusted names the output fields that no third party can write, as contract.Contract describes. Optional.
	Trusted []string
	// Execute does the work, in one attempt. For a write, every error but those of
	// Refuse and TryLater means that the effect may have happened.
	Execute func(context.Context, Call, In) (Out, error)

	// Effect is required of a write.
	Effect *Effect
	// Reconcile asks the downstream about an attempt whose answer was lost. Any
	// error means "could not tell". Without it, such an attempt goes to a person.
	Reconcile func(context.Context, Call, In) (Finding[Out], error)
}

// Effect says how a write is kept to once. contract.Effect explains each field.
type Effect struct {
	KeyFields     []string
	ResourceField string
	// AmountField and CurrencyField are needed for a ceiling on anything but the number of calls.
	AmountField, CurrencyField string
	Window                     time.Duration
	// Settle needs Spec.Reconcile. Zero means that not finding an effect proves nothing.
	Settle time.Duration
	// DownstreamKey is zero if the downstream has no idempotency keys.
	DownstreamKey time.Duration
}

// Call is what the harness vouches for. The model can set none of it.
type Call struct {
	Actor actor.Actor
	// IdempotencyKey is the same on every attempt at one effect. Send it
	// downstream, and leave it where Reconcile can find it. It is empty for reads and in Prepare.
	IdempotencyKey string
}

// Plan is what Prepare learned.
type Plan struct {
	// Facts has the type of Spec.Facts. Policy sees its JSON form as context.facts.
	Facts any
	// Preview tells an approver what would happen.
	Preview string
	// Refusal is a failed precondition. Unlike an error from Prepare, it is kept
	// from a caller whom policy denies, and a repeat of a finished effect overrides it.
	Refusal *contract.Error
}

// Finding is what the downstream says about an attempt. The zero value is "not there".
type Finding[Out any] struct {
	// Happened is the output of an effect that took place.
	Happened *Out
	// Failed is set if the attempt arrived and came to nothing, for good.
	Failed *contract.Error
}

// Refuse says that nothing happened, and that trying again will not help.
func Refuse(category fault.Category, code, safeMessage, hint string) *contract.Error {
	return contract.Reject(category, code, safeMessage, hint).Error
}

// TryLater says that nothing happened, and that a later attempt may work.
func TryLater(code, safeMessage string) *contract.Error {
	return contract.Retry(fault.Infrastructure, code, safeMessage).Error
}

// MayFinishLater says that the downstream took the request and could complete it
// at any time, so that not finding it never counts as proof, whatever Effect.Settle says.
func MayFinishLater(code, safeMessage string) *contract.Error {
	return &contract.Error{Category: fault.Infrastructure, Code: code, RetryClass: contract.NeedsHuman, SafeMessage: safeMessage}
}
