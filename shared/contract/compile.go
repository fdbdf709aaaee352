package contract

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	validator "github.com/santhosh-tekuri/jsonschema/v6"
)

const schemaURL = "schema:///"

// compile hands a document to a second library, whose errors say where a value is wrong and whose numbers are exact.
func compile(document *jsonschema.Schema, formats bool) (*validator.Schema, error) {
	encoded, err := json.Marshal(document)
	if err != nil {
		return nil, err
	}
	decoded, err := validator.UnmarshalJSON(bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	compiler := validator.NewCompiler()
	compiler.UseLoader(validator.SchemeURLLoader{}) // A reference reads no file.
	compiler.UseRegexpEngine(compilePattern)
	if formats {
		compiler.AssertFormat()
		compiler.AssertContent()
	}
	if err := compiler.AddResource(schemaURL, decoded); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(schemaURL)
	if invalid, ok := errors.AsType[*validator.SchemaValidationError](err); ok {
		return nil, explain(invalid.Err)
	}
	if err != nil {
		return nil, err
	}
	all := reachable(compiled)
	for _, schema := range all {
		schema.Format = checkedFormat(schema)
		if !formats {
			schema.Format = nil
		}
	}
	for _, schema := range all {
		checkTagsFirst(schema.AnyOf)
		checkTagsFirst(schema.OneOf)
	}
	return compiled, nil
}

// reachable returns a schema and those that describe its value or the parts of it.
func reachable(root *validator.Schema) []*validator.Schema {
	all, seen := []*validator.Schema{root}, map[*validator.Schema]bool{root: true, nil: true}
	for i := 0; i < len(all); i++ {
		s := all[i]
		tuple, rest := itemSchemas(s)
		others, _ := s.AdditionalProperties.(*validator.Schema)
		for _, next := range slices.Concat(s.AllOf, s.AnyOf, s.OneOf, tuple,
			slices.Collect(maps.Values(s.Properties)), slices.Collect(maps.Values(s.PatternProperties)), slices.Collect(maps.Values(s.DependentSchemas)),
			[]*validator.Schema{s.Ref, s.Not, s.If, s.Then, s.Else, s.Contains, s.PropertyNames, s.UnevaluatedItems, s.UnevaluatedProperties, rest, others}) {
			if !seen[next] {
				all, seen[next] = append(all, next), true
			}
		}
	}
	return all
}

// itemSchemas returns the schemas of a list's first items and of the rest, in either draft's keywords.
func itemSchemas(s *validator.Schema) (tuple []*validator.Schema, rest *validator.Schema) {
	switch items := s.Items.(type) {
	case *validator.Schema:
		return nil, items
	case []*validator.Schema:
		rest, _ = s.AdditionalItems.(*validator.Schema)
		return items, rest
	default:
		return s.PrefixItems, s.Items2020
	}
}
