package output

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/base/pattern"
	"interlock/internal/base/strict"
	"interlock/shared/contract"
)

const maxSchemaBytes = 64 << 10

var (
	knownDraft = pattern.Lazy(`^(https?://json-schema\.org/(draft-0[67]|draft/2019-09|draft/2020-12)/schema#?)?$`)
	fieldName  = pattern.Lazy(`^[a-zA-Z0-9_.-]{1,64}$`)
)

// review returns what would make the schema check less than its author meant, or never be met.
func (s Shape) review() error {
	if len(s.Schema) > maxSchemaBytes {
		return fmt.Errorf("the schema is over %d bytes", maxSchemaBytes)
	}
	if strict.TooDeep(s.Schema) { // Before it is decoded, which takes the square of its depth.
		return fmt.Errorf("the schema is nested more than %d deep", strict.MaxDepth)
	}
	root := &jsonschema.Schema{}
	if err := json.Unmarshal(s.Schema, root); err != nil {
		return fmt.Errorf("a keyword has the wrong type of value, such as a number in quotes: %w", err)
	}
	if !knownDraft().MatchString(root.Schema) {
		return fmt.Errorf("$schema is %q; write draft 2020-12 or draft-07", root.Schema)
	}
	all := indexOf(root)
	for _, ref := range slices.Sorted(maps.Keys(all)) {
		if err := reviewPart(all, all[ref]); err != nil {
			return fmt.Errorf("%w, at %q", err, ref)
		}
	}
	return s.reviewWhole(flatten(root))
}

func (s Shape) reviewWhole(root *jsonschema.Schema) error {
	if _, err := contract.NewSchema(root); err != nil {
		return err
	}
	objects := objectsOf(root)
	isList := root.Type == "array" && (root.Items != nil || root.PrefixItems != nil)
	if !isList && slices.ContainsFunc(objects, func(o *jsonschema.Schema) bool {
		return o.Type != "object" && (o.Type != "" || (!wrapped(o) && root.Type != "object"))
	}) {
		return errors.New(`the schema, or each of its variants, must have "type": "object", unless the whole is an array with "items"`)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Supplied)) {
		if isList || !slices.ContainsFunc(objects, func(o *jsonschema.Schema) bool { return o.Properties[name] != nil }) {
			return fmt.Errorf("the harness is to supply %q, which the schema lacks", name)
		}
	}
	return nil
}

// reviewPart refuses a keyword that JSON Schema would ignore, since a mistyped restriction is none.
func reviewPart(all index, schema *jsonschema.Schema) error {
	for _, keyword := range slices.Sorted(maps.Keys(schema.Extra)) {
		if !adopt(&jsonschema.Schema{}, keyword, schema.Extra[keyword]) {
			return fmt.Errorf(`%q is not a keyword of JSON Schema (one of your own must start with "x-")`, keyword)
		}
	}
	for _, kind := range append(slices.Clone(schema.Types), schema.Type) {
		if !slices.Contains([]string{"", "object", "array", "string", "integer", "number", "boolean", "null"}, kind) {
			return fmt.Errorf("%q is not a type of JSON Schema", kind)
		}
	}
	if slices.Contains(slices.Concat(variantsOf(schema), schema.AllOf, slices.Collect(maps.Values(schema.Properties))), nil) {
		return errors.New("null is not a schema")
	}
	if schema.Ref != "" && all.target(schema) == nil {
		return fmt.Errorf("the reference %q is not to a part of this schema", schema.Ref)
	}
	if loops(all, schema, 0) {
		return errors.New("the schema's references go round in a circle")
	}
	return nil
}

// loops reports whether validating a value would come back to a schema without having gone into the value.
func loops(all index, schema *jsonschema.Schema, depth int) bool {
	same := slices.Concat(variantsOf(schema), schema.AllOf, []*jsonschema.Schema{schema.Not, schema.If, schema.Then, schema.Else, all.target(schema)})
	return depth > strict.MaxDepth || slices.ContainsFunc(same, func(next *jsonschema.Schema) bool { return next != nil && loops(all, next, depth+1) })
}

// reviewNames refuses at load what Bedrock would refuse in every call.
func reviewNames(root *jsonschema.Schema) error {
	all := indexOf(root)
	for _, ref := range slices.Sorted(maps.Keys(all)) {
		for _, name := range slices.Sorted(maps.Keys(all[ref].Properties)) {
			if !fieldName().MatchString(name) {
				return fmt.Errorf(`the field name %q is one that Bedrock refuses; use up to 64 of a-z, A-Z, 0-9, "_", "." and "-" (in pydantic, pass by_alias=False)`, name)
			}
		}
	}
	return nil
}
