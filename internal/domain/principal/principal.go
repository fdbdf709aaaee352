// Package principal says who an IAM identity is to Interlock, and whom it may act for.
package principal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"interlock/internal/base/config"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

// anyTenant in a list of tenants stands for all. Roles have no such word, since one of them runs the stack.
const anyTenant = "*"

// Set is the principals of principals.yaml, by their unique IDs. The zero value lists none.
type Set struct{ byID map[string]entry }

type entry struct {
	ID      config.Verbatim `yaml:"id"`
	Name    config.Verbatim `yaml:"name"`
	Tenant  config.Verbatim `yaml:"tenant"`
	Roles   []string        `yaml:"roles"`
	ActsFor *scope          `yaml:"acts_for"`
}

// scope is the callers that a principal may name.
type scope struct {
	Tenants []config.Verbatim `yaml:"tenants"`
	Roles   []string          `yaml:"roles"`
}

func (s scope) hasTenant(tenant string) bool {
	return slices.Contains(s.Tenants, anyTenant) || slices.Contains(s.Tenants, config.Verbatim(tenant))
}

// find prefers the entry for one session of a role to the role's own.
func (s Set) find(id string) entry {
	role, _, _ := strings.Cut(id, ":")
	for _, key := range []string{id, role} {
		if e, listed := s.byID[key]; listed {
			return e
		}
	}
	return entry{ID: config.Verbatim(role)}
}

// Caller returns a principal as itself. Unless they are listed apart, all sessions of a role
// are one caller: whoever assumes it chooses the session's name, and could otherwise be two approvers.
func (s Set) Caller(id, account string) actor.Actor {
	e := s.find(id)
	return actor.Actor{ID: cmp.Or(string(e.Name), "iam:"+string(e.ID)), Tenant: cmp.Or(string(e.Tenant), account), Roles: e.Roles}
}

// MayName returns an error unless a principal may act for a caller. The error says what to add, so that it may.
func (s Set) MayName(id string, caller actor.Actor) error {
	e := s.find(id)
	refuse := func(what string) error {
		return fault.New(fault.Usage, fault.CodeMayNotActFor, "%s does not let the IAM principal %q act for %s. %s", File, e.ID, what, s.remedy(e, caller))
	}
	if e.ActsFor == nil {
		return refuse("anyone")
	}
	if !e.ActsFor.hasTenant(caller.Tenant) {
		return refuse(fmt.Sprintf("the tenant %.80q", caller.Tenant))
	}
	for _, role := range caller.Roles {
		if !slices.Contains(e.ActsFor.Roles, role) {
			return refuse(fmt.Sprintf("the role %.80q", role))
		}
	}
	return nil
}

// Producers returns the IDs of the principals that may act for someone, and so may send requests to the queue.
func (s Set) Producers() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.byID)), func(id string) bool { return s.byID[id].ActsFor == nil })
}

// remedy gives the least change to the file that would let a principal name a caller.
// The caller is the sender's own text, so it is quoted, and never becomes a wildcard.
func (s Set) remedy(e entry, caller actor.Actor) string {
	if !uniqueID().MatchString(string(e.ID)) {
		return "Only a sender that signs with IAM credentials can be listed."
	}
	if caller.Tenant == anyTenant || slices.Contains(caller.Roles, anyTenant) {
		return `No tenant or role can be named "*".`
	}
	var wider scope
	if e.ActsFor != nil {
		wider = scope{Tenants: slices.Clone(e.ActsFor.Tenants), Roles: e.ActsFor.Roles}
	}
	if !wider.hasTenant(caller.Tenant) {
		wider.Tenants = append(wider.Tenants, config.Verbatim(caller.Tenant))
	}
	wider.Roles = slices.Compact(slices.Sorted(slices.Values(slices.Concat(wider.Roles, caller.Roles))))
	actsFor := fmt.Sprintf("acts_for: {tenants: %s, roles: %s}", list(wider.Tenants), list(wider.Roles))
	if _, listed := s.byID[string(e.ID)]; listed {
		return fmt.Sprintf("If it should, give its entry in agents/%s this line, and deploy: %s", File, actsFor)
	}
	return fmt.Sprintf(`If it should, add this under "principals:" in agents/%s, and deploy: - {id: %q, %s}`, File, e.ID, actsFor)
}

func list[Text ~string](items []Text) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = strconv.Quote(string(item))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
