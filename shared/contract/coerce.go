package contract

import (
	"bytes"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	validator "github.com/santhosh-tekuri/jsonschema/v6"

	"interlock/internal/base/strict"
)

var codeFence = regexp.MustCompile("(?s)^`{3,}(?i:[a-z]\\w*\\s|json)?(.*?)`{3,}$")

// Coerce undoes what a model did to a tool's input that loses nothing: JSON in quotes or in a code fence where
// no string is allowed, a wrapper around the whole, and null for an optional field that cannot be null.
// It guesses nothing and returns a valid input as it is. Its result must still be validated.
func (s *Schema) Coerce(raw json.RawMessage, tool string) json.RawMessage {
	compiled, err := s.compile()
	value, ok := decodeExactly(raw)
	if err != nil || !ok {
		return raw
	}
	before, _ := json.Marshal(value) // It has been JSON before.
	value = coerce(s.unwrap(value, compiled, tool), alternatives{compiled}, 0)
	after, _ := json.Marshal(value)
	if bytes.Equal(before, after) || strict.TooDeep(after) {
		return raw
	}
	return after
}

// decodeExactly refuses JSON that decoding would lose some of, such as a repeated field.
func decodeExactly(data []byte) (value any, ok bool) {
	if strict.TooDeep(data) || !jsontext.Value(data).IsValid() || strict.KeepNumbers(data, &value) != nil {
		return nil, false
	}
	return value, true
}

// unquote returns the JSON that a string holds, however many times it was quoted. Any other value comes back as it is.
func unquote(value any) any {
	inner := value
	for range strict.MaxDepth {
		text, quoted := inner.(string)
		if !quoted {
			return inner
		}
		text = strings.TrimSpace(text)
		if fenced := codeFence.FindStringSubmatch(text); fenced != nil {
			text = fenced[1]
		}
		decoded, ok := decodeExactly([]byte(text))
		if !ok {
			break
		}
		inner = decoded
	}
	return value
}

// unwrap takes the wrappers off an input that does not fit with them on.
func (s *Schema) unwrap(value any, root *validator.Schema, tool string) any {
	for range strict.MaxDepth {
		outer, _ := unquote(value).(map[string]any)
		name := wrapperOf(outer, root, tool)
		inner, isObject := unquote(outer[name]).(map[string]any)
		if name == "" || !isObject {
			break
		}
		encoded, _ := json.Marshal(outer) // It has been JSON before.
		_, invalid := s.Conform(encoded)
		if _, twice := inner[name]; invalid == nil || (declares(root, name) && !twice) {
			break
		}
		value = inner
	}
	return value
}

// wrapperOf returns an object's only field, if its name says nothing. Fields that only say which tool is called do not count.
func wrapperOf(object map[string]any, root *validator.Schema, tool string) string {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(object)), func(name string) bool {
		return !declares(root, name) && ((name == "name" && object[name] == tool) || (name == "type" && object[name] == "function"))
	})
	wrappers := []string{tool, root.Title, "output", "input", "arguments", "args", "parameters", "params", "properties", "json", "result", "response", "answer", "data"}
	if len(names) != 1 || !slices.Contains(wrappers, names[0]) {
		return ""
	}
	return names[0]
}

// declares reports whether a schema, or any of its variants, names a field.
func declares(schema *validator.Schema, field string) bool {
	return slices.ContainsFunc(conjuncts(schema), func(s *validator.Schema) bool {
		return s.Properties[field] != nil ||
			slices.ContainsFunc(slices.Concat(s.AnyOf, s.OneOf), func(variant *validator.Schema) bool { return declares(variant, field) })
	})
}

// coerce changes a value, in place, only where none of the schemas could accept it.
func coerce(value any, schemas alternatives, depth int) any {
	if schemas == nil || depth > strict.MaxDepth {
		return value
	}
	if _, quoted := value.(string); quoted && !schemas.admit(value) {
		if inner := unquote(value); schemas.admit(inner) {
			value = inner
		}
	}
	switch v := value.(type) {
	case []any:
		for i := range v {
			v[i] = coerce(v[i], schemas.within(v, func(s *validator.Schema) *validator.Schema { return itemSchema(s, i) }), depth+1)
		}
	case map[string]any:
		coerceFields(v, schemas, depth)
	}
	return value
}

func coerceFields(object map[string]any, schemas alternatives, depth int) {
	given := maps.Clone(object) // The variants are chosen by this, so that the order of the fields does not matter.
	for name, field := range given {
		inner := schemas.within(given, func(s *validator.Schema) *validator.Schema { return fieldSchema(s, name) })
		if field == nil && inner != nil && !inner.admit(nil) && schemas.optional(given, name) {
			delete(object, name)
		} else {
			object[name] = coerce(field, inner, depth+1)
		}
	}
}

func itemSchema(s *validator.Schema, index int) *validator.Schema {
	tuple, rest := itemSchemas(s)
	if index < len(tuple) {
		return tuple[index]
	}
	return rest
}

func fieldSchema(s *validator.Schema, name string) *validator.Schema {
	if property := s.Properties[name]; property != nil || len(s.PatternProperties) > 0 {
		return property
	}
	others, _ := s.AdditionalProperties.(*validator.Schema)
	return others
}
