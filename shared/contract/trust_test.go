package contract_test

import (
	"strings"
	"testing"

	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

func TestTrustMustBeDeclaredRightly(t *testing.T) {
	t.Parallel()
	when := func(rest string) string { return `"trusted_when": [{"field": "rows.body", ` + rest + `}]` }
	for declaration, want := range map[string]string{
		when(`"when": "rows.by", "is": ["$caller.id"]`):        "",
		when(`"when": "own", "is": ["true"]`):                  "",
		when(`"when": "rows.author", "is": ["a"]`):             "must be one other string",
		when(`"when": "rows.body", "is": ["a"]`):               "must be one other string",
		when(`"when": "rows.tags", "is": ["a"]`):               "must be one other string",
		when(`"is": ["a"]`):                                    "must be one other string",
		when(`"when": "rows.by"`):                              "exactly one of is, is_not and matches",
		when(`"when": "rows.by", "is": ["a"], "matches": "b"`): "exactly one of is, is_not and matches",
		when(`"when": "rows.by", "matches": "("`):              "needs a pattern",
		when(`"when": "rows.by", "is_not": ["$caller.name"]`):  "names $caller.name",
		`"trusted_names": {"rows.by": "[a-z]+"}`:               "",
		`"trusted_names": {"rows.by": ""}`:                     `trusted name "rows.by" needs a pattern`,
		`"trusted_names": {"own": "[a-z]+"}`:                   `trusted name "own" is not a string`,
	} {
		problems := testkit.Decode[contract.File](t, []byte(`{"format": 1, "tools": [{"name": "t", "risk": "read", "input_schema": {"type": "object"},
			"output_schema": {"type": "object", "properties": {"own": {"type": "boolean"}, "rows": {"type": "array", "items": {"type": "object", "properties": {
				"body": {"type": "string"}, "by": {"type": "string"}, "tags": {"type": "array", "items": {"type": "string"}}}}}}}, `+declaration+`}]}`)).Validate().Error()
		if aboutTrust := strings.Contains(problems, "trusted") || strings.Contains(problems, "condition"); aboutTrust != (want != "") || !strings.Contains(problems, want) {
			t.Errorf("%s gives %s", declaration, problems)
		}
	}
}
