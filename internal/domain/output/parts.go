package output

import (
	"maps"
	"net/url"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// partsOf returns the schemas directly within one, by their JSON pointers from it.
func partsOf(s *jsonschema.Schema) map[string]*jsonschema.Schema {
	parts := map[string]*jsonschema.Schema{
		"/items": s.Items, "/additionalItems": s.AdditionalItems, "/contains": s.Contains, "/unevaluatedItems": s.UnevaluatedItems,
		"/additionalProperties": s.AdditionalProperties, "/propertyNames": s.PropertyNames, "/unevaluatedProperties": s.UnevaluatedProperties,
		"/not": s.Not, "/if": s.If, "/then": s.Then, "/else": s.Else, "/contentSchema": s.ContentSchema,
	}
	for keyword, list := range map[string][]*jsonschema.Schema{"allOf": s.AllOf, "anyOf": s.AnyOf, "oneOf": s.OneOf, "prefixItems": s.PrefixItems, "items": s.ItemsArray} {
		for i, part := range list {
			parts["/"+keyword+"/"+strconv.Itoa(i)] = part
		}
	}
	for keyword, named := range map[string]map[string]*jsonschema.Schema{
		"properties": s.Properties, "patternProperties": s.PatternProperties, "$defs": s.Defs, "definitions": s.Definitions,
		"dependentSchemas": s.DependentSchemas, "dependencies": s.DependencySchemas,
	} {
		for name, part := range named {
			parts["/"+keyword+"/"+strings.ReplaceAll(strings.ReplaceAll(name, "~", "~0"), "/", "~1")] = part
		}
	}
	maps.DeleteFunc(parts, func(_ string, part *jsonschema.Schema) bool { return part == nil })
	return parts
}

// index is every schema of a document, by the reference to it.
type index map[string]*jsonschema.Schema

func indexOf(root *jsonschema.Schema) index {
	all := index{}
	all.add("#", root)
	return all
}

func (all index) add(ref string, schema *jsonschema.Schema) {
	all[ref] = schema
	for pointer, part := range partsOf(schema) {
		all.add(ref+pointer, part)
	}
}

// target returns what a schema refers to, or nil.
func (all index) target(schema *jsonschema.Schema) *jsonschema.Schema {
	if ref, err := url.PathUnescape(schema.Ref); err == nil && all[ref] != nil {
		return all[ref]
	}
	return all[schema.Ref]
}
