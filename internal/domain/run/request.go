// Package run is what a run is: its request, its events, and the state that
// they fold into. It does no I/O.
package run

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"interlock/internal/base/digest"
	"interlock/internal/base/redact"
	"interlock/internal/domain/attachment"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

const (
	maxTextBytes = 512 << 10
	maxNameBytes = 256
)

var idShape = regexp.MustCompile(`^run_[0-9a-f]{32}$`)

// Body is what a caller asks for.
type Body struct {
	Agent          string `json:"agent"`
	Input          string `json:"input"`
	ConversationID string `json:"conversation_id,omitempty"`
	// UntrustedInput is third-party text that the caller passes along, such as an email.
	UntrustedInput string `json:"untrusted_input,omitempty"`
	// Attachments are images and PDFs. They are always untrusted.
	Attachments []attachment.Upload `json:"attachments,omitempty"`
}

// Request is a Body from a known caller.
type Request struct {
	Body
	RequestID string      `json:"request_id"`
	Actor     actor.Actor `json:"actor"`
	// Files take the place of the attachments once it is accepted.
	Files []attachment.File `json:"files,omitempty"`
	// Password is the one that its input gave, set aside for an agent that has a tool to take it. No model is sent it.
	Password string `json:"password,omitempty"`
	// Mode is its agent's when it was accepted. A shadow run stays one, whatever is deployed later.
	Mode Mode `json:"mode,omitempty"`
	// Order is set, by the API alone, on a run that has no model.
	Order *Order `json:"order,omitempty"`
	// Delegation is set, by a worker alone, on a sub-agent's run.
	Delegation *Delegation `json:"delegation,omitempty"`

	// SalvagedID stands in for what the ID was made from, if that is lost.
	SalvagedID string `json:"-"`
}

// RunID is the same for every delivery of a request.
func (r Request) RunID() string {
	if r.SalvagedID != "" {
		return r.SalvagedID
	}
	if r.Delegation != nil {
		return "run_" + digest.Of(r.Delegation.Call) // No request of a caller's can take it.
	}
	return "run_" + digest.Of(r.Actor.Tenant, r.Actor.ID, r.RequestID)
}

// IsID reports whether s has the shape of a run's ID.
func IsID(s string) bool { return idShape.MatchString(s) }

// Digest tells a repeat from another request under the same ID.
func (r Request) Digest() string {
	if r.Direct() {
		return digest.Of(r.Agent, r.ConversationID, r.Order.Tool, string(r.Order.Arguments), "direct")
	}
	parts := []string{r.Agent, r.Input, r.ConversationID, r.UntrustedInput}
	for _, file := range r.Files {
		parts = append(parts, file.SHA256)
	}
	return digest.Of(parts...)
}

// Detached returns a request with hashes in place of its attachments.
func (r Request) Detached() Request {
	r.Files = nil
	for _, upload := range r.Attachments {
		r.Files = append(r.Files, upload.File(r.RunID()))
	}
	r.Attachments = nil
	return r
}

// Said is what the user wrote. A model wrote a sub-agent's task, and an outside agent's call has no words.
func (r Request) Said() string {
	if r.Delegation != nil || r.Direct() {
		return ""
	}
	return r.Input
}

// Without returns a request with its secrets removed.
func (r Request) Without(secrets redact.Secrets) Request {
	r.Input, r.UntrustedInput = secrets.Text(r.Input), secrets.Text(r.UntrustedInput)
	if secrets.Text(r.Password) != r.Password {
		r.Password = "" // It is a configured secret, or a token.
	}
	r.Files = slices.Clone(r.Files)
	for i, file := range r.Files {
		r.Files[i].Name = secrets.Text(file.Name)
	}
	if r.Direct() {
		r.Order = &Order{Tool: r.Order.Tool, Arguments: secrets.JSON(r.Order.Arguments)}
	}
	return r
}

// Validate names the first thing that is missing or too large.
func (r Request) Validate() error {
	switch size := len(r.Input) + len(r.UntrustedInput); {
	case strings.TrimSpace(r.RequestID) == "":
		return fault.New(fault.Usage, "missing_idempotency_key",
			`an idempotency key is required: the Idempotency-Key header, or "request_id" in a queue message`)
	case len(r.RequestID) > maxNameBytes || !utf8.ValidString(r.RequestID):
		return fault.New(fault.Validation, fault.CodeInvalidField, "the idempotency key is over %d bytes, or is not UTF-8", maxNameBytes)
	case len(r.ConversationID) > maxNameBytes:
		return fault.New(fault.Validation, fault.CodeInvalidField, `"conversation_id" is over %d bytes`, maxNameBytes)
	case r.Agent == "":
		return fault.New(fault.Validation, fault.CodeMissingField, `"agent" is required`)
	case strings.TrimSpace(r.Input) == "" && len(r.Attachments)+len(r.Files) == 0:
		return fault.New(fault.Validation, fault.CodeMissingField, `"input" is required and cannot be blank`)
	case size > maxTextBytes:
		return fault.New(fault.Validation, fault.CodeTooLarge,
			`the input is too large: "input" and "untrusted_input" are %d bytes together, and the limit is %d`, size, maxTextBytes)
	}
	return r.Actor.Validate()
}
