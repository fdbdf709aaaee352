package project_test

import (
	"strings"
	"testing"

	"interlock/internal/local/project"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

const first = `{"name": "pay", "version": 1, "risk": "irreversible", "effect": {"key_fields": ["to"], "resource_field": "to", "key_scope": "tenant"},
	"input_schema": {"type": "object", "required": ["to"], "properties": {"to": {"type": "string"}, "memo": {"type": "string"}}},
	"output_schema": {"type": "object", "required": ["lines"], "additionalProperties": false, "properties": {"lines": {"type": "array", "items":
		{"type": "object", "required": ["id"], "additionalProperties": false, "properties": {"id": {"type": "integer"}}}}}}}`

func TestWhatAVersionMayChange(t *testing.T) {
	t.Parallel()
	previous := testkit.Decode[contract.Contract](t, []byte(first))
	for _, c := range []struct{ from, to, want string }{
		{`"memo": {`, `"cc": {"type": "string"}, "memo": {`, ""},
		{`{"id": {`, `{"fee": {"type": "integer"}, "id": {`, ""},
		{`"required": ["to"]`, `"required": ["to", "memo"]`, `argument "memo" must be optional`},
		{`"memo"`, `"note"`, `argument "memo" is gone`},
		{`"required": ["id"]`, `"required": []`, `"lines.id" must still be given`},
		{`["id"], "additionalProperties": false, "properties": {`, `["id", "fee"], "properties": {"fee": {}, `, `"lines.fee" must be optional`},
		{`"integer"`, `"string"`, `".lines.id" has changed`},
		{`"tenant"`, `"caller"`, "effect key"},
		{`"version": 1`, `"normalized_fields": {"to": ["lower"]}`, "effect key"},
	} {
		err := project.CanFollow(testkit.Decode[contract.Contract](t, []byte(strings.Replace(first, c.from, c.to, 1))), previous)
		if (err == nil) != (c.want == "") || (err != nil && !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s: got %v, want %q", c.to, err, c.want)
		}
	}
}
