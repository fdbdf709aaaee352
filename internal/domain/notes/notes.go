// Package notes is what an agent remembers of one caller from one conversation to the next. It is pure.
// The journal stores the notes, and changes them only in the commit that records the model's call.
package notes

import (
	"slices"
	"time"

	"interlock/internal/base/redact"
	"interlock/internal/domain/origin"
)

// These keep all of a caller's notes in one result.
const (
	Max      = 30
	MaxBytes = 500
)

// Note is one thing remembered.
type Note struct {
	ID string `json:"id"`
	// RunID is the run that saved it, and with which it is removed.
	RunID   string    `json:"run_id"`
	SavedAt time.Time `json:"saved_at"`
	// Text is redacted, and Placeholders has the values that it stands for.
	Text         string       `json:"text"`
	Placeholders redact.Table `json:"placeholders,omitempty"`
	// Origin is where the text came from when it was saved. Being remembered does not change it.
	Origin origin.Origin `json:"origin"`
	// TrustedOnly is set if the model that saved it had read no untrusted content.
	TrustedOnly bool `json:"trusted_only,omitempty"`
}

// Plain is the text with its values.
func (n Note) Plain() string { return n.Placeholders.RestoreText(n.Text) }

// Notes are one agent's about one caller, oldest first.
type Notes []Note

// Change is one call's. It has one field set.
type Change struct {
	Save   *Note  `json:"save,omitempty"`
	Forget string `json:"forget,omitempty"`
}

// With applies a change. A note replaces one that says the same and, if there is no room, the oldest.
func (all Notes) With(c Change) Notes {
	all = slices.DeleteFunc(slices.Clone(all), func(n Note) bool { return n.ID == c.Forget || (c.Save != nil && n.Plain() == c.Save.Plain()) })
	if c.Save != nil {
		all = append(all, *c.Save)
	}
	return all[max(0, len(all)-Max):]
}

// Split parts the notes that a run saved from the rest.
func (all Notes) Split(runID string) (own, others Notes) {
	for _, n := range all {
		if n.RunID == runID {
			own = append(own, n)
		} else {
			others = append(others, n)
		}
	}
	return own, others
}

// Evidence is what recalling them adds to what can be trusted: just what could be when each was saved.
func (all Notes) Evidence() origin.Evidence {
	e := origin.Evidence{TrustedOnly: true}
	for _, n := range all {
		switch n.Origin {
		case origin.User:
			e.Quoted = append(e.Quoted, n.Plain())
		case origin.Trusted:
			e.Vouched = append(e.Vouched, n.Plain())
		case origin.Untrusted:
			e.TrustedOnly = e.TrustedOnly && n.TrustedOnly
		}
	}
	return e
}
