package contract

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// CanFollow reports what in a contract would break a caller that holds the previous one, or an
// effect that was recorded under it. It goes by fields and keys; narrower bounds are not noticed.
func (c Contract) CanFollow(previous Contract) error {
	r := &review{Contract: c}
	r.accepts(c.Input.Document(), previous.Input.Document(), "the argument")
	r.provides(c.Output.Document(), previous.Output.Document(), "the output field")
	if previous.Facts != nil && r.require(c.Facts != nil, "it has lost its facts") {
		r.provides(c.Facts.Document(), previous.Facts.Document(), "the fact")
	}
	if !r.require(c.Writes() == previous.Writes(), "a read cannot become a write, nor a write a read") || !c.Writes() {
		return errors.Join(r.problems...)
	}
	// The ledger gives a repeat the first output, whichever version made it.
	r.accepts(c.Output.Document(), previous.Output.Document(), "the output field")
	is, was := c.Effect, previous.Effect
	renormalized := slices.ContainsFunc(is.KeyFields, func(field string) bool { return !slices.Equal(c.Normalized[field], previous.Normalized[field]) })
	r.require(slices.Equal(slices.Sorted(slices.Values(is.KeyFields)), slices.Sorted(slices.Values(was.KeyFields))) &&
		!renormalized && is.ResourceField == was.ResourceField && is.Scope == was.Scope,
		"its effect key or its resource has changed, so the ledger would no longer know a repeat; publish it under a new name")
	return errors.Join(r.problems...)
}

// accepts requires that what fitted an old schema has the fields that fit the new.
func (r *review) accepts(is, was *jsonschema.Schema, what string) {
	r.eachField("", is, was, func(path, name string, is, was *jsonschema.Schema) {
		r.require(is.Properties[name] != nil, "%s %q is gone", what, path)
		r.require(!slices.Contains(is.Required, name) || slices.Contains(was.Required, name), "%s %q must be optional, as it was or because it is new", what, path)
	})
}

// provides requires that what fits a new schema has the fields that the old one promised.
func (r *review) provides(is, was *jsonschema.Schema, what string) {
	r.eachField("", is, was, func(path, name string, is, was *jsonschema.Schema) {
		r.require(!slices.Contains(was.Required, name) || slices.Contains(is.Required, name), "%s %q must still be given", what, path)
	})
}

// eachField visits the fields of either schema with the two objects that hold them, and goes into those that both have.
func (r *review) eachField(path string, is, was *jsonschema.Schema, visit func(path, name string, is, was *jsonschema.Schema)) {
	if is == nil || was == nil || !r.require(KindOf(is) == KindOf(was), "the type of %q has changed", "."+path) {
		return
	}
	r.eachField(path, is.Items, was.Items, visit)
	names := slices.AppendSeq(slices.Collect(maps.Keys(is.Properties)), maps.Keys(was.Properties))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		inner := strings.TrimPrefix(path+"."+name, ".")
		visit(inner, name, is, was)
		r.eachField(inner, is.Properties[name], was.Properties[name], visit)
	}
}
