package output

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/shared/contract"
)

// maxParts is where writing references out stops, since each level of them can double a schema.
const maxParts = 2000

// flatten returns a schema in draft 2020-12 with its references written out, which is the form that every model takes.
// Those that recur point into the root's $defs, and never at what describes the answer itself, so that can be wrapped or cut.
func flatten(root *jsonschema.Schema) *jsonschema.Schema {
	f := flattener{all: indexOf(root), names: map[*jsonschema.Schema]string{}, defs: map[string]*jsonschema.Schema{}}
	flat := f.copy(root, true)
	if len(f.defs) > 0 {
		flat.Defs = f.defs
	}
	return flat
}

type flattener struct {
	all   index
	names map[*jsonschema.Schema]string
	defs  map[string]*jsonschema.Schema
	parts int
}

// copy flattens one schema. Top is set if it describes the answer itself.
func (f *flattener) copy(schema *jsonschema.Schema, top bool) *jsonschema.Schema {
	shallow := *schema
	shallow.Defs, shallow.Definitions = nil, nil
	clone := shallow.CloneSchemas()
	f.rewrite(clone, top)
	return clone
}

func (f *flattener) rewrite(s *jsonschema.Schema, top bool) {
	f.parts++
	modernize(s)
	parts := partsOf(s)
	for _, pointer := range slices.Sorted(maps.Keys(parts)) {
		f.rewrite(parts[pointer], top && slices.Contains(slices.Concat(variantsOf(s), s.AllOf), parts[pointer]))
	}
	switch target := f.all.target(s); {
	case target == nil:
	case top || (f.names[target] == "" && f.parts < maxParts && !f.recurs(target)):
		s.Ref, s.AllOf = "", append(s.AllOf, f.copy(target, top))
	default:
		s.Ref = "#/$defs/" + f.define(target)
	}
	intersect(s.AllOf)
	collapse(s)
}

func (f *flattener) define(target *jsonschema.Schema) string {
	if f.names[target] == "" {
		name := fmt.Sprint("part", len(f.names)+1)
		f.names[target] = name
		f.defs[name] = f.copy(target, false)
	}
	return f.names[target]
}

// recurs reports whether a schema is among its own parts.
func (f *flattener) recurs(target *jsonschema.Schema) bool {
	queue, seen := []*jsonschema.Schema{target}, map[*jsonschema.Schema]bool{nil: true}
	for i := 0; i < len(queue) && !seen[target]; i++ {
		parts := partsOf(queue[i])
		maps.DeleteFunc(parts, func(pointer string, _ *jsonschema.Schema) bool {
			return strings.HasPrefix(pointer, "/$defs/") || strings.HasPrefix(pointer, "/definitions/")
		})
		parts["/$ref"] = f.all.target(queue[i])
		for _, part := range parts {
			if !seen[part] {
				queue, seen[part] = append(queue, part), true
			}
		}
	}
	return seen[target]
}

// intersect lets a closed object have the fields of another that it must also be, where no value could fit
// them as they stand. Zod writes an intersection so.
func intersect(sides []*jsonschema.Schema) {
	declared := map[*jsonschema.Schema][]string{}
	for _, side := range sides {
		for _, object := range objectsOf(side) {
			declared[side] = slices.AppendSeq(declared[side], maps.Keys(object.Properties))
		}
	}
	for _, side := range sides {
		for _, object := range objectsOf(side) {
			for _, other := range sides {
				if other != side && contract.Closed(object) && object.Properties != nil && requiresMore(other, object) {
					allow(object, declared[other])
				}
			}
		}
	}
}

// requiresMore reports whether a schema, or one of its variants, requires a field that an object does not name.
func requiresMore(schema, object *jsonschema.Schema) bool {
	return slices.ContainsFunc(objectsOf(schema), func(o *jsonschema.Schema) bool {
		return slices.ContainsFunc(o.Required, func(name string) bool { return object.Properties[name] == nil })
	})
}

func allow(object *jsonschema.Schema, fields []string) {
	for _, name := range fields {
		object.Properties[name] = cmp.Or(object.Properties[name], &jsonschema.Schema{})
	}
}

// collapse replaces a schema that only annotates another with that other.
func collapse(s *jsonschema.Schema) {
	rest := *s
	rest.AllOf, rest.Title, rest.Description, rest.Default, rest.Examples = nil, "", "", nil, nil
	if len(s.AllOf) != 1 || !reflect.ValueOf(rest).IsZero() {
		return
	}
	inner := *s.AllOf[0]
	inner.Title, inner.Description = cmp.Or(s.Title, inner.Title), cmp.Or(s.Description, inner.Description)
	if s.Default != nil {
		inner.Default = s.Default
	}
	inner.Examples = slices.Concat(s.Examples, inner.Examples)
	*s = inner
}

// modernize puts the keywords of older drafts, and those of generators, into draft 2020-12.
func modernize(s *jsonschema.Schema) {
	s.Schema, s.ID, s.Anchor, s.Defs, s.Definitions = "", "", "", nil, nil
	if s.ItemsArray != nil {
		s.PrefixItems, s.Items = s.ItemsArray, s.AdditionalItems
	}
	s.ItemsArray, s.AdditionalItems = nil, nil
	if s.DependencyStrings != nil || s.DependencySchemas != nil {
		s.DependentRequired, s.DependentSchemas = s.DependencyStrings, s.DependencySchemas
		s.DependencyStrings, s.DependencySchemas = nil, nil
	}
	if slices.Contains([]string{"uuid1", "uuid3", "uuid4", "uuid5", "uuid6", "uuid7", "uuid8"}, s.Format) {
		s.Format = "uuid"
	}
	for keyword, value := range s.Extra {
		adopt(s, keyword, value)
	}
	s.Extra = nil
}

// adopt applies a keyword that is not JSON Schema's, and reports whether it knows it.
func adopt(s *jsonschema.Schema, keyword string, value any) bool {
	// Pydantic writes these for a bound on a union or on a validated field.
	bounds := map[string]**float64{"ge": &s.Minimum, "gt": &s.ExclusiveMinimum, "le": &s.Maximum, "lt": &s.ExclusiveMaximum, "multiple_of": &s.MultipleOf}
	if n, isNumber := value.(float64); isNumber && bounds[keyword] != nil {
		*bounds[keyword] = &n
		return true
	}
	if keyword == "discriminator" {
		settings, _ := value.(map[string]any)
		if tag, named := settings["propertyName"].(string); named && !slices.Contains(s.Required, tag) {
			s.Required = append(slices.Clone(s.Required), tag)
		}
		return true
	}
	return strings.HasPrefix(keyword, "x-") || slices.Contains([]string{"id", "example", "errorMessage", "markdownDescription", "enumNames"}, keyword)
}
