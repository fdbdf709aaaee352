package tool

import (
	"encoding/json"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/base/strict"
	"interlock/shared/contract"
)

// Schemas describe a tool that has no Go types: its In, its Out and its facts are each a json.RawMessage.
type Schemas struct {
	Input, Output *jsonschema.Schema
	// Facts takes the place of Spec.Facts. Optional.
	Facts      *jsonschema.Schema
	Normalized map[string][]contract.Normalizer
}

// retype does for raw arguments what a Go type would, so that equal actions have equal keys:
// a null field is none, a field that is left out has its default, and 1.50 is 1.5.
func (s Schemas) retype(raw json.RawMessage) (json.RawMessage, error) {
	var arguments any
	if err := strict.KeepNumbers(raw, &arguments); err != nil {
		return nil, err
	}
	if err := fillDefaults(arguments, s.Input); err != nil {
		return nil, err
	}
	return json.Marshal(strict.Walk(arguments, func(n strict.Node) any {
		if number, isNumber := n.Value.(json.Number); isNumber {
			return strict.Plain(number)
		}
		return n.Value
	}))
}

func fillDefaults(value any, schema *jsonschema.Schema) error {
	object, isObject := value.(map[string]any)
	if !isObject {
		return nil
	}
	for name, property := range schema.Properties {
		field := object[name]
		if field == nil && property.Default != nil {
			if err := strict.KeepNumbers(property.Default, &field); err != nil {
				return err
			}
		}
		object[name] = field
		if field == nil && !slices.Contains(schema.Required, name) {
			delete(object, name)
		}
		if err := fillDefaults(field, property); err != nil {
			return err
		}
	}
	return nil
}
