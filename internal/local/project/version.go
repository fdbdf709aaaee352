package project

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/shared/contract"
)

// comparison collects what is wrong with one tool's new contract.
type comparison struct {
	tool     string
	problems []error
}

func (r *comparison) require(holds bool, format string, args ...any) bool {
	if !holds {
		r.problems = append(r.problems, fmt.Errorf("tool %q: %s", r.tool, fmt.Sprintf(format, args...)))
	}
	return holds
}

// CanFollow reports what in a contract would break a caller that holds the previous one, or an
// effect that was recorded under it. It goes by fields and keys; narrower bounds are not noticed.
func CanFollow(c, previous contract.Contract) error {
	r := &comparison{tool: c.Name}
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
	return errors.Join(append(r.problems, keepsKey(c, previous))...)
}

// keepsKey reports each difference between two writes' contracts in what Identify is given, or does with it.
// After any, the ledger could take a repeat for a new action.
func keepsKey(c, previous contract.Contract) error {
	r := &comparison{tool: c.Name}
	is, was := c.Effect, previous.Effect
	const changed = "its effect key has changed: "
	r.require(sameSet(is.KeyFields, was.KeyFields), changed+"its key fields were %q, and are now %q", was.KeyFields, is.KeyFields)
	r.require(is.Scope == was.Scope, changed+"its scope was %q, and is now %q", was.Scope, is.Scope)
	r.require(is.ResourceField == was.ResourceField, changed+"its resource field was %q, and is now %q", was.ResourceField, is.ResourceField)
	for _, field := range is.KeyFields {
		if !slices.Contains(was.KeyFields, field) {
			continue
		}
		input, earlier := c.Input.Document(), previous.Input.Document()
		r.require(slices.Equal(c.Normalized[field], previous.Normalized[field]),
			changed+"the normalizers of %q were %q, and are now %q", field, previous.Normalized[field], c.Normalized[field])
		r.require(sameShape(input.Properties[field], earlier.Properties[field]), changed+"the type of %q is not what it was", field)
		// An optional field's zero value is left out of the key.
		r.require(slices.Contains(input.Required, field) == slices.Contains(earlier.Required, field), changed+"it differs in whether %q is required", field)
	}
	return errors.Join(r.problems...)
}

// sameShape reports whether the same value has the same JSON under two schemas. Bounds and descriptions do not count.
func sameShape(a, b *jsonschema.Schema) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Type == b.Type && sameSet(a.Types, b.Types) && sameSet(a.Required, b.Required) && sameShape(a.Items, b.Items) &&
		sameShape(a.AdditionalProperties, b.AdditionalProperties) && maps.EqualFunc(a.Properties, b.Properties, sameShape)
}

func sameSet(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// accepts requires that what fitted an old schema has the fields that fit the new.
func (r *comparison) accepts(is, was *jsonschema.Schema, what string) {
	r.eachField("", is, was, func(path, name string, is, was *jsonschema.Schema) {
		r.require(is.Properties[name] != nil, "%s %q is gone", what, path)
		r.require(!slices.Contains(is.Required, name) || slices.Contains(was.Required, name), "%s %q must be optional, as it was or because it is new", what, path)
	})
}

// provides requires that what fits a new schema has the fields that the old one promised.
func (r *comparison) provides(is, was *jsonschema.Schema, what string) {
	r.eachField("", is, was, func(path, name string, is, was *jsonschema.Schema) {
		r.require(!slices.Contains(was.Required, name) || slices.Contains(is.Required, name), "%s %q must still be given", what, path)
	})
}

// eachField visits the fields of either schema with the two objects that hold them, and goes into those that both have.
func (r *comparison) eachField(path string, is, was *jsonschema.Schema, visit func(path, name string, is, was *jsonschema.Schema)) {
	if is == nil || was == nil || !r.require(contract.KindOf(is) == contract.KindOf(was), "the type of %q has changed", "."+path) {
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
