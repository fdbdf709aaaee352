package contract

import (
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/base/redact"
)

// forbids also covers what the harness supplies, so that no tool takes a model's word for it.
func (c Contract) forbids(field string) bool {
	return slices.Contains(c.Forbidden, field) || slices.Contains([]string{"tenant", "tenant_id", "actor", "idempotency_key", "approval"}, field)
}

func (r *review) fields() {
	input := r.Input.Document()
	for _, field := range slices.Sorted(maps.Keys(input.Properties)) {
		r.require(!r.forbids(field), "%q is forbidden, or is the harness's to supply, so it cannot be an argument", field)
	}
	r.bounded("", input)
	for _, path := range r.ModelText {
		r.require(KindOf(r.Input.at(path)) == "string", "the model text field %q is not a string in its input", path)
	}
	for _, path := range r.Data.Redacted {
		r.require(path != "" && r.Input.at(path) != nil, "the redacted field %q is not in its input", path)
	}
	for _, path := range r.Data.Hidden {
		r.require(len(redact.Steps(path)) > 0 && r.Output.at(path) != nil, "the hidden field %q is not in its output", path)
	}
	for _, path := range r.Data.Masked {
		r.require(path != "" && KindOf(r.Output.at(path)) == "string", "the masked field %q is not a string in its output", path)
	}
	r.trust()
	for _, field := range slices.Sorted(maps.Keys(r.Normalized)) {
		for _, n := range r.Normalized[field] {
			oneOf(r, "the way to normalize "+field, n, Trim, Lower, Upper, Set)
			r.require((n == Set && KindOf(input.Properties[field]) == "array") || (n != Set && KindOf(itemsOf(input.Properties[field])) == "string"),
				"%q does not apply to the argument %q", n, field)
		}
	}
}

// bounded leaves a model no room that the contract does not name.
func (r *review) bounded(path string, schema *jsonschema.Schema) {
	if schema != nil && (len(schema.Enum) > 0 || schema.Const != nil) {
		return
	}
	switch kind := KindOf(schema); {
	case kind == "" && schema != nil && len(schema.AnyOf) > 0:
		for _, choice := range schema.AnyOf {
			r.bounded(path, choice)
		}
	case kind == "object":
		r.require(Closed(schema), "the input must refuse unknown fields, and does not at %q", "."+path)
		for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
			r.bounded(strings.TrimPrefix(path+"."+name, "."), schema.Properties[name])
		}
	case kind == "array":
		r.require(schema.MaxItems != nil, "the list %q needs a maximum length", path)
		r.bounded(path, schema.Items)
	case kind == "string" && slices.Contains(r.ModelText, path):
		r.require(schema.MaxLength != nil, "the model text %q needs a maximum length", path)
	case kind == "string":
		r.require(schema.Pattern != "", "the string %q needs a pattern or an enum, or must be declared model text", path)
	case kind == "integer", kind == "number":
		r.require(schema.Minimum != nil || schema.ExclusiveMinimum != nil, "the number %q needs a minimum", path)
	default:
		r.require(kind == "boolean" || kind == "null", "the argument %q needs one type", path)
	}
}

// within reports whether any of the paths is at or under a top-level field.
func within(paths []string, field string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return path == "." || path == field || strings.HasPrefix(path, field+".") })
}
