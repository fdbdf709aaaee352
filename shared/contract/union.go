package contract

import (
	"encoding/json"
	"maps"
	"slices"

	validator "github.com/santhosh-tekuri/jsonschema/v6"
)

// conjuncts returns a schema and the others that its value must also fit.
func conjuncts(s *validator.Schema) []*validator.Schema {
	all := []*validator.Schema{s}
	for i := 0; i < len(all); i++ {
		for _, next := range append([]*validator.Schema{all[i].Ref}, all[i].AllOf...) {
			if next != nil && !slices.Contains(all, next) {
				all = append(all, next)
			}
		}
	}
	return all
}

// unionsOf returns the lists of variants that a schema itself has.
func unionsOf(s *validator.Schema) [][]*validator.Schema {
	return slices.DeleteFunc([][]*validator.Schema{s.AnyOf, s.OneOf}, func(variants []*validator.Schema) bool { return len(variants) == 0 })
}

// choicesOf returns the only values that a schema itself allows, or nil.
func choicesOf(s *validator.Schema) []any {
	switch {
	case s.Const != nil:
		return []any{*s.Const}
	case s.Enum != nil:
		return s.Enum.Values
	default:
		return nil
	}
}

// typeOf is the JSON type of a decoded value.
func typeOf(value any) string {
	switch value.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case json.Number:
		return "number"
	case string:
		return "string"
	case []any:
		return "array"
	default:
		return "object"
	}
}

// admits is false only if no value of a type can fit a schema. For "number", that is one with a fraction.
func admits(schema *validator.Schema, kind string) bool {
	wider := kind
	if kind == "integer" {
		wider = "number"
	}
	is := func(name string) bool { return name == kind || name == wider }
	for _, s := range conjuncts(schema) {
		choices := choicesOf(s)
		if (s.Bool != nil && !*s.Bool) || (s.Types != nil && !slices.ContainsFunc(s.Types.ToStrings(), is)) ||
			(choices != nil && !slices.ContainsFunc(choices, func(choice any) bool { return is(typeOf(choice)) })) {
			return false
		}
		for _, variants := range unionsOf(s) {
			if !slices.ContainsFunc(variants, func(variant *validator.Schema) bool { return admits(variant, kind) }) {
				return false
			}
		}
	}
	return true
}

// tag is the field that tells a variant from the others. As an error, it says that an object is not that variant.
type tag struct {
	field    string
	values   []any
	required bool
}

func (t tag) Error() string { return "it is another variant" }

func (t tag) check(value any) error {
	object, isObject := value.(map[string]any)
	given, present := object[t.field]
	if isObject && (present || t.required) && !slices.Contains(t.values, given) {
		return t
	}
	return nil
}

// tagsOf returns a variant's fields that are limited to some strings or booleans.
func tagsOf(variant *validator.Schema) map[string]tag {
	tags, parts := map[string]tag{}, conjuncts(variant)
	for _, part := range parts {
		for field, property := range part.Properties {
			required := slices.ContainsFunc(parts, func(s *validator.Schema) bool { return slices.Contains(s.Required, field) })
			for _, s := range conjuncts(property) {
				values := choicesOf(s)
				if len(values) > 0 && !slices.ContainsFunc(values, func(v any) bool { return typeOf(v) != "string" && typeOf(v) != "boolean" }) {
					tags[field] = tag{field, values, required}
				}
			}
		}
	}
	return tags
}

// checkTagsFirst has each variant of a tagged union refuse the others' objects at once, through the hook for formats.
// An error is then about the variant that was meant, and a recursive union takes linear time.
func checkTagsFirst(union []*validator.Schema) {
	variants := slices.DeleteFunc(slices.Clone(union), func(s *validator.Schema) bool { return !admits(s, "object") })
	if len(variants) < 2 {
		return
	}
	tags := make([]map[string]tag, len(variants))
	for i, variant := range variants {
		tags[i] = tagsOf(variant)
	}
	for _, field := range slices.Sorted(maps.Keys(tags[0])) {
		if !tellsApart(tags, field) {
			continue
		}
		for i, variant := range variants {
			variant.Format = &validator.Format{Name: "tag", Validate: tags[i][field].check}
		}
		return
	}
}

func tellsApart(tags []map[string]tag, field string) bool {
	taken := map[any]bool{}
	for _, of := range tags {
		values := of[field].values
		if values == nil || slices.ContainsFunc(values, func(value any) bool { return taken[value] }) {
			return false
		}
		for _, value := range values {
			taken[value] = true
		}
	}
	return true
}
