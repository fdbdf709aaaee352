package run

import (
	"cmp"
	"encoding/json"

	"interlock/internal/base/redact"
	"interlock/shared/contract"
)

// Shown is the part of an event that redaction changed, as a model and a trace see it. It is
// stored, so that no later change of contracts or secrets alters a prompt that was already sent.
type Shown struct {
	// Opening goes with Started.
	Opening *Opening `json:"opening,omitempty"`
	// Aside goes with a reply that makes calls. It is what its caller sees of its text, if links in that were defused.
	Aside string `json:"aside,omitempty"`
	// Outcome goes with Resolved, Deferred and Settled.
	Outcome *contract.Outcome `json:"outcome,omitempty"`
	// Amendment goes with an edit.
	Amendment    *Amendment   `json:"amendment,omitempty"`
	Placeholders redact.Table `json:"placeholders,omitempty"`
}

// Opening is the text of a request.
type Opening struct {
	Input          string `json:"input"`
	UntrustedInput string `json:"untrusted_input,omitempty"`
	// Arguments are a direct call's.
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// Amendment is what an approver put in place of a call's arguments.
type Amendment struct {
	Arguments json.RawMessage `json:"arguments"`
	Reason    string          `json:"reason,omitempty"`
}

// Outcome returns the one that an event carries, unredacted, or nil.
func (e Event) Outcome() *contract.Outcome {
	switch {
	case e.Deferred != nil:
		return &e.Deferred.Outcome
	case e.Settled != nil:
		return &e.Settled.Outcome
	default:
		return e.Resolved
	}
}

// ShownOutcome is Outcome, redacted.
func (e Event) ShownOutcome() *contract.Outcome { return cmp.Or(e.Shown.Outcome, e.Outcome()) }

// ShownAmendment returns an edit, redacted. It is nil for any other event.
func (e Event) ShownAmendment() *Amendment {
	if e.Decided == nil || e.Decided.Choice != Edit {
		return nil
	}
	return cmp.Or(e.Shown.Amendment, &Amendment{Arguments: e.Decided.Arguments, Reason: e.Decided.Reason})
}
