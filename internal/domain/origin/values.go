package origin

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/base/identifier"
	"interlock/internal/base/strict"
	"interlock/shared/contract"
)

// leaf is one value, with what its field's type says of it. A boolean has no text, because anyone could have said "true".
type leaf struct {
	text   string
	number bool
	format string
	// constant is set for one of an enum's, unless another differs from it only in spelling.
	constant bool
	// forced is set if the schema allows no other value.
	forced bool
	// caseless is set if the tool changes its case.
	caseless bool
	// currency is set on an amount of money, and on its currency.
	currency string
}

// decode returns nil for what is not JSON, in which there is nothing to trust.
func decode(raw json.RawMessage) (value any) {
	_ = strict.KeepNumbers(raw, &value)
	return value
}

// argumentLeaves lists the values in one argument.
func argumentLeaves(tool contract.Contract, arguments json.RawMessage, name string, value any) []leaf {
	found, currency := leaves(value, tool.Input.Document().Properties[name]), ""
	if e := tool.Effect; e != nil && e.CurrencyField != "" && (name == e.AmountField || name == e.CurrencyField) {
		currency = contract.Argument(arguments, e.CurrencyField)
	}
	for i := range found {
		found[i].currency = currency
		found[i].caseless = slices.Contains(tool.Normalized[name], contract.Lower) || slices.Contains(tool.Normalized[name], contract.Upper)
	}
	return found
}

// leaves lists the values in decoded JSON. A key that the schema does not name is one of them.
func leaves(value any, schema *jsonschema.Schema) (found []leaf) {
	if schema == nil {
		schema = &jsonschema.Schema{}
	}
	forced := schema.Const != nil || len(schema.Enum) == 1
	switch v := value.(type) {
	case bool:
		return []leaf{{forced: forced}}
	case string:
		return []leaf{{text: v, format: schema.Format, constant: namedAlone(v, schema.Enum), forced: forced}}
	case json.Number:
		return []leaf{{text: plainNumber(v.String()), number: true, forced: forced}}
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

func namedAlone(constant string, enum []any) bool {
	alike := 0
	for _, other := range enum {
		if text, isText := other.(string); isText && identifier.Spoken(text) == identifier.Spoken(constant) {
			alike++
		}
	}
	return alike == 1
}

// plainNumber gives 10, 10.0 and 10.00 one form.
func plainNumber(digits string) string {
	if !strings.Contains(digits, ".") || strings.ContainsAny(digits, "eE") {
		return digits
	}
	return strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
}
