// Package pause is what an operator can stop without a deploy.
package pause

import (
	"time"

	"interlock/internal/base/digest"
)

// Recheck is the longest that a paused run goes without falling due.
const Recheck = time.Minute

// Scope is the kind of thing that is paused.
type Scope string

// The scopes.
const (
	Tool   Scope = "tool"
	Agent  Scope = "agent"
	Tenant Scope = "tenant"
)

// Target is one thing that can be paused.
type Target struct {
	Scope Scope  `json:"scope"`
	Name  string `json:"name"`
}

// Pause stops a target's work. There is no record that would allow any, so the table can only narrow authority.
type Pause struct {
	Target
	Reason string    `json:"reason,omitempty"`
	By     string    `json:"by"`
	At     time.Time `json:"at"`
}

// Key names a target in storage.
func (t Target) Key() string { return string(t.Scope) + "#" + digest.Of(t.Name) }

// Set has the key of each target that is paused.
type Set map[string]bool

// Has reports whether a target is paused.
func (s Set) Has(target Target) bool { return len(s) > 0 && s[target.Key()] }
