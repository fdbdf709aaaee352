package output_test

import (
	"encoding/json"
	"testing"

	"interlock/internal/domain/output"
)

func FuzzTypedOutput(f *testing.F) {
	f.Add(`{"type":"object","properties":{"a":{"type":"array","items":{"$ref":"#/$defs/n"}},"d":{"type":"string","format":"date"}},"$defs":{"n":{"type":"integer"}}}`, `{"a":"[\"1\",2.0]"}`)
	f.Add(`{"oneOf":[{"type":"object","properties":{"k":{"const":"a"},"p":{"pattern":"^(?!b)\\w+$"}}},{"type":"object","required":["b"]}]}`, `{"output":{"k":"a"}}`)
	f.Fuzz(func(t *testing.T, schema, answer string) {
		shape := output.Shape{Schema: []byte(schema)}
		if _, err := shape.ForModel(); err != nil || !json.Valid([]byte(answer)) {
			return
		}
		final, problem := shape.Complete(shape.Coerce(shape.Unwrap([]byte(answer))), nil)
		if _, err := shape.Conform(final); problem == nil && err != nil {
			t.Fatalf("%s passed on %s, which does not fit it: %v", schema, final, err)
		}
	})
}
