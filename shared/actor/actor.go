// Package actor describes the authenticated caller on whose behalf a run acts.
package actor

import "interlock/shared/fault"

// OperatorRole runs the whole stack, in every tenant: pauses, effects and the audit.
const OperatorRole = "interlock-operator"

const maxBytes = 8 << 10

// Actor is asserted by the authorizer or the queue's producer, never by a model.
type Actor struct {
	ID         string            `json:"id"`
	Tenant     string            `json:"tenant"`
	Roles      []string          `json:"roles,omitempty"`
	Attributes map[string]string `json:"attributes,omitempty"`
}

// Validate requires an ID and a tenant, and at most 8 KiB of text in all.
func (a Actor) Validate() error {
	if a.ID == "" || a.Tenant == "" {
		return fault.New(fault.Validation, "invalid_actor", `the actor needs an "id" and a "tenant"`)
	}
	size := len(a.ID) + len(a.Tenant)
	for _, role := range a.Roles {
		size += len(role) + 1
	}
	for name, value := range a.Attributes {
		size += len(name) + len(value) + 1
	}
	if size > maxBytes {
		return fault.New(fault.Validation, "invalid_actor", "the actor is %d bytes; the limit is %d", size, maxBytes)
	}
	return nil
}

// Is reports whether both are the same caller, whatever roles each holds.
func (a Actor) Is(other Actor) bool { return a.ID == other.ID && a.Tenant == other.Tenant }
