// Package origin says where the values in a call's arguments came from. It
// trusts only what it can find, so whatever a model or a third party wrote is
// untrusted without having to be recognized.
package origin

import (
	"slices"
	"time"

	"interlock/internal/base/redact"
)

// Origin is where a value came from.
type Origin string

const (
	// User is a value that the authenticated caller wrote.
	User Origin = "user"
	// Trusted is a value from a result field that its contract declares trusted.
	Trusted Origin = "trusted"
	// Untrusted is any other.
	Untrusted Origin = "untrusted"
)

// Trusted reports whether it is the user or a trusted source.
func (o Origin) Trusted() bool { return o == User || o == Trusted }

// Evidence is what one run adds to what can be trusted. It is stored apart from
// the run's messages, so cutting or summarizing those changes no origin.
type Evidence struct {
	Said string `json:"said,omitempty"`
	// SaidAt gives its year to a date that has none.
	SaidAt time.Time `json:"said_at,omitzero"`
	// Quoted are words of the user's from elsewhere.
	Quoted  []string `json:"quoted,omitempty"`
	Vouched []string `json:"vouched,omitempty"`
	// Echoed are the meanings in Vouched that a model had put there, through a call's arguments.
	Echoed []string `json:"echoed,omitempty"`
	// TrustedOnly is set if none of it came with untrusted content.
	TrustedOnly bool `json:"trusted_only,omitempty"`
	// Placeholders are those that the run showed the model. They confer no trust.
	Placeholders redact.Table `json:"placeholders,omitempty"`
}

// Size is the bytes of text in the evidence.
func (e Evidence) Size() int {
	size := len(e.Said)
	for _, value := range slices.Concat(e.Quoted, e.Vouched, e.Echoed) {
		size += len(value)
	}
	for name, value := range e.Placeholders {
		size += len(name) + len(value)
	}
	return size
}

// With adds what a result gave.
func (e Evidence) With(more Evidence) Evidence {
	e.Quoted, e.Vouched, e.Echoed = append(e.Quoted, more.Quoted...), append(e.Vouched, more.Vouched...), append(e.Echoed, more.Echoed...)
	e.TrustedOnly = e.TrustedOnly && more.TrustedOnly
	return e
}

// Trace is what is known of where one call came from. It lists only what is in the call's favour, so the zero value is the worst case.
type Trace struct {
	// Origins is by argument.
	Origins map[string]Origin `json:"origins,omitempty"`
	// Mentions has those in the call's free text that the user or a trusted source gave, as they are written.
	Mentions map[string]Origin `json:"mentions,omitempty"`
	// TrustedOnly is set if the model had read no untrusted content.
	TrustedOnly bool `json:"trusted_only,omitempty"`
	// Original names the arguments of free text that repeat none of what it had read, if it had.
	Original []string `json:"original,omitempty"`
}

// Repeats reports whether an argument of free text repeats untrusted text.
func (t Trace) Repeats(argument string) bool {
	return !t.TrustedOnly && !slices.Contains(t.Original, argument)
}
