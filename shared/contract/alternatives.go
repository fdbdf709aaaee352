package contract

import (
	"encoding/json"
	"slices"
	"strings"

	validator "github.com/santhosh-tekuri/jsonschema/v6"
)

// alternatives are schemas of which a value must fit at least one. If they are nil, nothing is known of it.
type alternatives []*validator.Schema

// admit goes by a value's type alone. Only plain digits count as an integer: "7.00" may mean 700 minor units.
func (a alternatives) admit(value any) bool {
	kind := typeOf(value)
	if n, isNumber := value.(json.Number); isNumber && !strings.ContainsAny(string(n), ".eE") {
		kind = "integer"
	}
	return slices.ContainsFunc(a, func(s *validator.Schema) bool { return admits(s, kind) })
}

// meant leaves out those that a list or an object cannot be meant for, as long as some are left.
func (a alternatives) meant(value any) alternatives {
	for _, excludes := range []func(*validator.Schema) bool{
		func(s *validator.Schema) bool { return !admits(s, typeOf(value)) },
		func(s *validator.Schema) bool { return otherTag(s, value) },
		func(s *validator.Schema) bool { return lacksField(s, value) },
	} {
		if len(a) < 2 {
			break
		}
		if left := slices.DeleteFunc(slices.Clone(a), excludes); len(left) > 0 {
			a = left
		}
	}
	return a
}

// otherTag passes over a tag that is null, or a boolean in quotes, either of which may yet be undone.
func otherTag(variant *validator.Schema, value any) bool {
	object, _ := value.(map[string]any)
	for _, t := range tagsOf(variant) {
		if given := object[t.field]; typeOf(given) == typeOf(t.values[0]) && !slices.Contains(t.values, given) {
			return true
		}
	}
	return false
}

func lacksField(variant *validator.Schema, value any) bool {
	object, isObject := value.(map[string]any)
	for _, s := range conjuncts(variant) {
		for _, name := range s.Required {
			if _, present := object[name]; isObject && !present {
				return true
			}
		}
	}
	return false
}

// within returns the alternatives for one part of a list or an object. Part gives what one schema itself says of it.
func (a alternatives) within(value any, part func(*validator.Schema) *validator.Schema) alternatives {
	var all alternatives
	for _, schema := range a.meant(value) {
		found := partOf(schema, value, part)
		if found == nil {
			return nil
		}
		for _, s := range found {
			if !slices.Contains(all, s) {
				all = append(all, s)
			}
		}
	}
	return all
}

// partOf needs only the first conjunct that says anything, since the part must fit them all.
func partOf(schema *validator.Schema, value any, part func(*validator.Schema) *validator.Schema) alternatives {
	for _, s := range conjuncts(schema) {
		if own := part(s); own != nil && own.Bool == nil {
			return alternatives{own}
		}
		for _, variants := range unionsOf(s) {
			if found := alternatives(variants).within(value, part); found != nil {
				return found
			}
		}
	}
	return nil
}

// optional reports whether a field is named by a schema that an object may be meant for, and required by none.
func (a alternatives) optional(object map[string]any, field string) bool {
	return slices.ContainsFunc(a, func(s *validator.Schema) bool { return declares(s, field) }) && !a.require(object, field)
}

func (a alternatives) require(object map[string]any, field string) bool {
	for _, schema := range a.meant(object) {
		for _, s := range conjuncts(schema) {
			if slices.Contains(s.Required, field) || alternatives(s.AnyOf).require(object, field) || alternatives(s.OneOf).require(object, field) {
				return true
			}
		}
	}
	return false
}
