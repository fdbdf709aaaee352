package contract_test

import (
	"strings"
	"testing"

	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

const first = `{"name": "pay", "version": 1, "risk": "irreversible", "effect": {"key_fields": ["to"], "resource_field": "to", "key_scope": "tenant"},
	"input_schema": {"type": "object", "required": ["to"], "properties": {"to": {"type": "string"}, "memo": {"type": "string"}}},
	"output_schema": {"type": "object", "required": ["lines"], "additionalProperties": false, "properties": {"lines": {"type": "array", "items":
		{"type": "object", "required": ["id"], "additionalProperties": false, "properties": {"id": {"type": "integer"}}}}}}}`

func TestPreparedArgumentsAreMadeCanonical(t *testing.T) {
	t.Parallel()
	response, err := testkit.Decode[contract.Contract](t, []byte(first)).ReadResponse(contract.Request{Op: contract.Prepare},
		[]byte(`{"status": "SUCCEEDED", "prepared": {"arguments": {"to": "\u00e9", "memo": "<"}, "ticket": {}}}`))
	if err != nil || string(response.Prepared.Arguments) != `{"memo":"\u003c","to":"é"}` {
		t.Errorf("got %+v (%v)", response.Prepared, err)
	}
}

func TestADryRunIsNeverGranted(t *testing.T) {
	t.Parallel()
	bulk := testkit.Decode[contract.Contract](t, []byte(strings.Replace(first, `"key_scope"`, `"bulk": true, "key_scope"`, 1)))
	for foregone, sound := range map[string]bool{"null": false, `{"status": "PREVIEWED", "output": {}}`: true} {
		_, err := bulk.ReadResponse(contract.Request{Op: contract.Prepare},
			[]byte(`{"status": "SUCCEEDED", "prepared": {"arguments": {"to": "a"}, "ticket": {}, "foregone": `+foregone+`}}`))
		if (err == nil) != sound {
			t.Errorf("%s: got %v", foregone, err)
		}
	}
}

func TestOnlyANewerToolMayAddToItsOutput(t *testing.T) {
	t.Parallel()
	held := testkit.Decode[contract.Contract](t, []byte(first))
	for version, want := range map[string]string{"1": "invalid_tool_output", "2": `"output":{"lines":[{"id":9007199254740993}]}`} {
		response, err := held.ReadResponse(contract.Request{Op: contract.Execute},
			[]byte(`{"status": "SUCCEEDED", "version": `+version+`, "output": {"new": 1, "lines": [{"id": 9007199254740993, "fee": 2}]}}`))
		if got := testkit.Encode(t, response); err != nil || !strings.Contains(got, want) {
			t.Errorf("version %s: got %s (%v)", version, got, err)
		}
	}
}
