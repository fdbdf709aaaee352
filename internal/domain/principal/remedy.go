package principal

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"interlock/internal/base/config"
	"interlock/shared/actor"
)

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
