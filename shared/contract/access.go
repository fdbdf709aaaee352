package contract

import (
	"encoding/json"
	"fmt"
	"slices"

	"interlock/shared/actor"
)

// Anyone is the role that leaves the question to each agent's policy.
const Anyone = "*"

// Tenancy says what keeps one tenant from another's resources.
type Tenancy string

const (
	// ByResource is for a system of record that knows whose each resource is. Prepare names that tenant.
	ByResource Tenancy = "resource"
	// ByCaller is for a tool that picks what it can reach by who is calling.
	ByCaller Tenancy = "caller"
	// ByList is for a system that knows no tenants. Only those in Access.Tenants may call.
	ByList Tenancy = "list"
)

// Identity is whose credentials the downstream sees.
type Identity string

// The identities.
const (
	AsService Identity = "service"
	AsUser    Identity = "user"
)

// Access bounds every agent's policy: a permit cannot widen it.
type Access struct {
	// Roles are those of which a caller needs one.
	Roles []string `json:"roles"`
	// Principals, if there are any, are the only callers. Barred are never callers.
	Principals []string `json:"allowed_principals,omitempty"`
	Barred     []string `json:"barred_principals,omitempty"`
	// Tenants, if there are any, are the only tenants.
	Tenants []string `json:"tenants,omitempty"`
	Tenancy Tenancy  `json:"tenant_scope"`
	// Resources says, for a reviewer, what a call can reach.
	Resources string   `json:"resource_scope"`
	ActsAs    Identity `json:"acts_as"`
	// AlwaysApprove puts every write to a person, and the tool acts on nothing else.
	AlwaysApprove bool `json:"always_needs_approval"`
	// NotApprovedBy are facts that name someone who cannot approve, such as an author. The requester never can.
	NotApprovedBy []string `json:"not_approved_by,omitempty"`
}

// Refuses says why a caller may not call. It is empty if they may.
func (a Access) Refuses(caller actor.Actor) string {
	holds := func(role string) bool { return role == Anyone || slices.Contains(caller.Roles, role) }
	switch {
	case slices.Contains(a.Barred, caller.ID), len(a.Principals) > 0 && !slices.Contains(a.Principals, caller.ID):
		return "The tool is not open to this caller."
	case len(a.Tenants) > 0 && !slices.Contains(a.Tenants, caller.Tenant):
		return "The tool is not open to this tenant."
	case len(a.Roles) > 0 && !slices.ContainsFunc(a.Roles, holds):
		return fmt.Sprintf("The tool needs one of the roles %q.", a.Roles)
	default:
		return ""
	}
}

// Conflicted returns the people whom a call's facts bar from approving it.
func (a Access) Conflicted(facts json.RawMessage) (people []string) {
	for _, fact := range a.NotApprovedBy {
		if person := Argument(facts, fact); person != "" {
			people = append(people, person)
		}
	}
	return people
}
