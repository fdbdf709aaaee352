//go:build prove

package suite_test

import (
	"testing"

	"interlock/internal/local/project"
	"interlock/internal/prove/suite"
	"interlock/internal/prove/workbench"
	"interlock/internal/test/clone"
	"interlock/internal/test/testkit"
)

func TestAToolThatUsesOnlyTheWireFormat(t *testing.T) {
	t.Parallel()
	c := clone.New(t)
	c.Write("functions/tool-clock/contract.json", `{"format": 1, "tools": [{
		"name": "tell_time", "version": 1, "owner": "o", "purpose": "p", "risk": "read", "guidance": {"choosing": "c", "reading": "r"},
		"input_schema": {"type": "object", "additionalProperties": false}, "output_schema": {"type": "string"},
		"access": {"roles": ["clerk"], "tenants": ["shop"], "tenant_scope": "list", "resource_scope": "r", "acts_as": "service"},
		"system_of_record": "s", "timeout_ms": 1000, "tries": 3,
		"data": {"classification": "public", "retention_ms": 1, "residency": "r", "network": ["n"]}}]}`)
	c.Write("functions/tool-clock/scenario.yaml", "env: {CLOCK_URL: $SANDBOX_URL}\ncalls: [{tool: tell_time, caller: {id: u, tenant: shop, roles: [clerk]}, arguments: {}}]")
	c.Run("go build -o functions/tool-clock/bootstrap ./internal/prove/suite/testdata/clock && cd functions/tool-clock && mkdir sandbox && cp bootstrap sandbox/serve", 0)

	subjects, err := workbench.Subjects(t.Context(), project.Builder{Project: c.Project, Dir: t.TempDir()}, "tell_time")
	testkit.Must(t, err)
	results := suite.Run(t.Context(), subjects...)
	for _, result := range results {
		if result.Err != nil || len(results) < 8 {
			t.Errorf("%s, of %d checks: %v", result.Check, len(results), result.Err)
		}
	}
}
