// Package shape is the part of an answer that a declared tool keeps, written as a sketch of it: {id: string, lines: [{amount: integer}]}.
package shape

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/base/redact"
	"interlock/internal/declared/template"
)

var leaf = regexp.MustCompile(`^(optional +)?(string|integer|number|boolean|any)(?: +from +(\S+))?$`)

// Shape is an object, a list, or a value of some type.
type Shape struct {
	kind     string
	optional bool
	// from is where a field's value is, if not under its own name: a path in the object that would hold it, or a reference.
	from   string
	fields map[string]Shape
	item   *Shape
}

// Parse reads a sketch. With none, it keeps the whole answer.
func Parse(sketch any) (s Shape, err error) {
	switch v := sketch.(type) {
	case nil:
		return Shape{kind: "any"}, nil
	case string:
		if words := leaf.FindStringSubmatch(v); words != nil {
			return Shape{kind: words[2], optional: words[1] != "", from: words[3]}, nil
		}
	case []any:
		if len(v) == 1 {
			item, err := Parse(v[0])
			return Shape{kind: "array", item: &item}, err
		}
	case map[string]any:
		s = Shape{kind: "object", fields: map[string]Shape{}}
		for _, name := range slices.Sorted(maps.Keys(v)) {
			s.fields[name], err = Parse(v[name])
			if err != nil {
				return s, fmt.Errorf("%s: %w", name, err)
			}
		}
		return s, nil
	}
	return s, fmt.Errorf(`%.80s is no type; write string, integer, number, boolean or any, "string from PATH", {FIELD: TYPE} or [TYPE]`, template.String(sketch))
}

// Schema describes what Pick gives. Under required, so is each field that is not marked optional.
func (s Shape) Schema(required bool) *jsonschema.Schema {
	switch s.kind {
	case "any":
		return &jsonschema.Schema{Description: "Any JSON."}
	case "array":
		return &jsonschema.Schema{Type: s.kind, Items: s.item.Schema(required)}
	case "object":
		object := &jsonschema.Schema{Type: s.kind, Properties: map[string]*jsonschema.Schema{}, AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}}
		for _, name := range slices.Sorted(maps.Keys(s.fields)) {
			object.Properties[name] = s.fields[name].Schema(required)
			if required && !s.fields[name].optional {
				object.Required = append(object.Required, name)
			}
		}
		return object
	default:
		return &jsonschema.Schema{Type: s.kind}
	}
}

// Pick keeps what the shape names, less any null. A value of another type stays as it is, for the schema to refuse.
func (s Shape) Pick(value any, scope template.Scope) any {
	list, isList := value.([]any)
	_, isObject := value.(map[string]any)
	switch {
	case s.kind == "array" && (isList || value == nil):
		picked := []any{}
		for _, item := range list {
			if item != nil {
				picked = append(picked, s.item.Pick(item, scope))
			}
		}
		return picked
	case s.kind == "object" && (isObject || value == nil):
		picked := map[string]any{}
		for name, field := range s.fields {
			if found := field.find(name, value, scope); found != nil {
				picked[name] = field.Pick(found, scope)
			}
		}
		return picked
	default:
		return value
	}
}

func (s Shape) find(name string, object any, scope template.Scope) any {
	switch {
	case s.from == "":
		return template.At(object, []string{name})
	case len(template.Refs(s.from)) > 0:
		value, _ := scope.Fill(s.from) // One that has no value is left out.
		return value
	default:
		return template.At(object, redact.Steps(s.from))
	}
}
