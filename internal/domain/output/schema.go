package output

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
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

// Fields returns the top-level fields, each with its schema in every variant that has it.
func (s Shape) Fields() map[string][]*jsonschema.Schema {
	root, fields := s.document(), map[string][]*jsonschema.Schema{}
	for _, object := range objectsOf(root) {
		for name, field := range object.Properties {
			fields[name] = append(fields[name], resolve(root, field))
		}
	}
	return fields
}
