package contract

import (
	"cmp"
	"time"
)

// PreviewField is the argument by which a bulk tool applies a dry run. A call without it is one.
const PreviewField = "preview_id"

// MayFailFor is how long an effect that can fail later is watched, unless its tool says that it is still pending.
const MayFailFor = 30 * 24 * time.Hour

// Scope is within what two calls can be the same action.
type Scope string

// The scopes.
const (
	PerTenant Scope = "tenant"
	PerCaller Scope = "caller"
)

// Effect says how a write is kept to once.
type Effect struct {
	// KeyFields are the arguments that make two calls the same action.
	KeyFields []string `json:"key_fields"`
	Scope     Scope    `json:"key_scope"`
	// WindowMS is how long after its outcome the same action counts as a repeat.
	WindowMS int64 `json:"window_ms"`
	// ResourceField is the argument naming what is locked while an outcome is unknown.
	ResourceField string `json:"resource_field"`
	// AmountField is the argument that ceilings add up: a whole number, or a list, which counts by its length.
	AmountField string `json:"amount_field,omitempty"`
	// CurrencyField is set if that amount is money, in minor units.
	CurrencyField string `json:"currency_field,omitempty"`
	// Bulk is set if one call changes many records.
	Bulk bool `json:"bulk,omitempty"`

	// DownstreamKeyMS is how long a resend is harmless, because the downstream honours
	// an idempotency key or the write is conditional. Zero: it never is.
	DownstreamKeyMS int64 `json:"downstream_key_ms"`
	// LookUp says how the tool finds out what became of an attempt or, unless it Reconciles, how a person can.
	LookUp     string `json:"look_up"`
	Reconciles bool   `json:"reconciles"`
	// SettleMS is an assumption: a request that has not shown up downstream this
	// long after its deadline never will. Zero means that silence proves nothing.
	SettleMS int64 `json:"settle_ms"`
	// Verifies says whether the tool can compare its ledger with its downstream.
	Verifies Verification `json:"verifies,omitempty"`
	// CanFailLater has an effect watched and a repeat looked up, so that one which has since failed is reported and can be made again.
	CanFailLater bool `json:"can_fail_later,omitempty"`

	Undo Undo `json:"undo"`
	// Undoes is set on a compensation. Only an operator can order one; no model is offered it.
	Undoes  string  `json:"undoes,omitempty"`
	Receipt Receipt `json:"receipt,omitzero"`
}

// Remedy is what can be done about an effect that should not have happened.
type Remedy string

// The remedies.
const (
	Never       Remedy = "never"
	Compensated Remedy = "compensated"
	Superseded  Remedy = "superseded"
)

// Undo says how an effect is undone.
type Undo struct {
	By   Remedy `json:"by"`
	Note string `json:"note"`
}

// Receipt names the output fields that the audit records.
type Receipt struct {
	// ID is what the downstream calls the effect: one value, or a list.
	ID         string `json:"id_field,omitempty"`
	OldVersion string `json:"old_version_field,omitempty"`
	NewVersion string `json:"new_version_field,omitempty"`
}

// UndoOf is the name of a tool's compensation.
func UndoOf(tool string) string { return "undo_" + tool }

// Compensation is the input of every compensation.
type Compensation[Resource any] struct {
	// Effect is the downstream key of what is to be undone.
	Effect string `json:"effect" pattern:"^[0-9a-f]{32}-[0-9]{1,8}$"`
	// Resource is that effect's, so that both take the same lock.
	Resource Resource `json:"resource"`
	Reason   string   `json:"reason" min:"1" max:"1000"`
}

// IsCompensation reports whether the tool undoes another's effects.
func (c Contract) IsCompensation() bool { return c.Effect != nil && c.Effect.Undoes != "" }

// SetsState reports whether a later write takes the place of an earlier one, as with a plan or an address.
func (c Contract) SetsState() bool { return c.Effect != nil && c.Effect.Undo.By == Superseded }

// CanFailLater reports whether the tool's successes need watching.
func (c Contract) CanFailLater() bool { return c.Effect != nil && c.Effect.CanFailLater }

// Verifies is zero for a read.
func (c Contract) Verifies() Verification { return cmp.Or(c.Effect, &Effect{}).Verifies }
