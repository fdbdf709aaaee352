package gateway_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func FuzzClaim(f *testing.F) {
	f.Add(`["trainee approver","Zo\u00eb"]`)
	f.Add(`"trainee approver"`)
	f.Fuzz(func(t *testing.T, claim string) {
		if !json.Valid([]byte(claim)) {
			return
		}
		var roles []string
		if json.Unmarshal([]byte(claim), &roles) != nil {
			roles = []string{""}
			_ = json.Unmarshal([]byte(claim), &roles[0]) // Anything else gives no role.
		}
		caller, _ := identify(t, "roles", withClaim("roles", claim, "["+strings.Join(roles, " ")+"]"))
		for _, role := range caller.Roles {
			if !slices.Contains(roles, role) && role != strings.TrimSpace(claim) {
				t.Fatalf("the claim %s gave the role %q", claim, role)
			}
		}
	})
}
