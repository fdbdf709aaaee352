package output

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/shared/contract"
)

// document returns a flattened copy of the schema, which the caller may change. One that cannot be read admits nothing.
func (s Shape) document() *jsonschema.Schema {
	var root jsonschema.Schema
	if json.Unmarshal(s.Schema, &root) != nil {
		return &jsonschema.Schema{Not: &jsonschema.Schema{}}
	}
	return flatten(&root)
}

// modelPart is a copy of the schema without the fields that the harness supplies.
func (s Shape) modelPart(whole *jsonschema.Schema) *jsonschema.Schema {
	root := whole.CloneSchemas()
	for _, object := range objectsOf(root) {
		for name := range s.Supplied {
			delete(object.Properties, name)
			object.Required = slices.DeleteFunc(slices.Clone(object.Required), func(required string) bool { return required == name })
		}
	}
	return root
}

func variantsOf(root *jsonschema.Schema) []*jsonschema.Schema {
	return slices.Concat(root.OneOf, root.AnyOf)
}

// wrapped reports whether the model gives its answer in the wrapper.
func wrapped(root *jsonschema.Schema) bool {
	return len(variantsOf(root))+len(root.AllOf) > 0 || root.Type == "array"
}

// resolve follows a reference in a flattened schema.
func resolve(root, schema *jsonschema.Schema) *jsonschema.Schema {
	return cmp.Or(root.Defs[strings.TrimPrefix(schema.Ref, "#/$defs/")], schema)
}

// objectsOf returns every part of a flattened schema that describes the answer itself, and not a part of it.
func objectsOf(root *jsonschema.Schema) []*jsonschema.Schema {
	objects := []*jsonschema.Schema{root}
	for i := 0; i < len(objects); i++ {
		objects = slices.Concat(objects, variantsOf(objects[i]), objects[i].AllOf)
	}
	return objects
}

// Fields returns the top-level fields of every variant, each with the values that it is limited to. One that is not limited has none.
func (s Shape) Fields() map[string][]string {
	root, fields, unlimited := s.document(), map[string][]string{}, map[string]bool{}
	for _, object := range objectsOf(root) {
		for name, field := range object.Properties {
			choices := resolve(root, field).Enum
			if only := resolve(root, field).Const; only != nil {
				choices = []any{*only}
			}
			for _, choice := range choices {
				encoded, _ := json.Marshal(choice) // It has been JSON before.
				fields[name] = append(fields[name], contract.Text(encoded))
			}
			unlimited[name] = unlimited[name] || len(choices) == 0
			if unlimited[name] {
				fields[name] = nil
			}
		}
	}
	return fields
}
