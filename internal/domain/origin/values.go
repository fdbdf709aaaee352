package origin

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/base/strict"
)

// leaf is one value. A boolean has no text, because anyone could have said "true".
type leaf struct {
	text   string
	number bool
}

// decode returns nil for what is not JSON, in which there is nothing to trust.
func decode(raw json.RawMessage) (value any) {
	_ = strict.KeepNumbers(raw, &value)
	return value
}

// leaves lists the values in decoded JSON. A key that the schema does not name is one of them.
func leaves(value any, schema *jsonschema.Schema) (found []leaf) {
	if schema == nil {
		schema = &jsonschema.Schema{}
	}
	switch v := value.(type) {
	case bool:
		return []leaf{{}}
	case string:
		return []leaf{{text: v}}
	case json.Number:
		return []leaf{{text: plainNumber(v.String()), number: true}}
	case []any:
		for _, member := range v {
			found = append(found, leaves(member, schema.Items)...)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if schema.Properties[name] == nil {
				found = append(found, leaf{text: name})
			}
			found = append(found, leaves(v[name], schema.Properties[name])...)
		}
	}
	return found
}

// collect appends the strings and numbers at a path.
func collect(found []string, value any, path []string) []string {
	strict.At(value, path, func(v any) any {
		switch v.(type) {
		case string, json.Number:
			found = append(found, leaves(v, nil)[0].text)
		}
		return v
	})
	return found
}

// plainNumber gives 10, 10.0 and 10.00 one form.
func plainNumber(digits string) string {
	if !strings.Contains(digits, ".") || strings.ContainsAny(digits, "eE") {
		return digits
	}
	return strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
}
