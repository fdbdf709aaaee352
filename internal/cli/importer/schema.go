package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/getkin/kin-openapi/openapi3"

	"interlock/internal/base/strict"
)

const (
	// maxDepth ends a schema that holds itself, and maxSchemas one whose references multiply.
	maxDepth   = 8
	maxSchemas = 20_000
)

// schema is one level of a schema, with its references followed and its allOf joined. What is under it is yet to be read.
type schema struct {
	openapi3.Schema
	kind       string
	properties map[string]any
	items      any
	// choices are the alternatives of a union, less null and the empty string.
	choices []schema
}

// reader reads the schemas of one operation.
type reader struct {
	documents
	read int
}

var errTooMany = errors.New("it has too many schemas; declare this tool by hand")

func (r *reader) schema(value any) (schema, error) { return r.schemaAt(value, 0) }

func (r *reader) schemaAt(value any, depth int) (s schema, err error) {
	keywords, err := r.keywords(value, depth)
	if err != nil {
		return s, err
	}
	s.properties, _ = keywords["properties"].(map[string]any)
	s.items = keywords["items"]
	union := slices.Concat(list(keywords["anyOf"]), list(keywords["oneOf"]))
	own := map[string]any{}
	for _, name := range []string{
		"type", "format", "description", "enum", "const", "pattern", "minLength", "maxLength", "minimum", "maximum",
		"exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minItems", "maxItems", "required", "readOnly", "writeOnly",
	} {
		own[name] = keywords[name]
		if number, is := own[name].(json.Number); is { // A length of 200.0 is a whole number too.
			own[name] = strict.Plain(number)
		}
	}
	maps.DeleteFunc(own, func(_ string, value any) bool { return value == nil })
	s.Schema, err = read[openapi3.Schema](r.documents, own)
	s.Enum, s.Const = list(keywords["enum"]), keywords["const"] // These keep their numbers exact.
	s.kind = s.kindOf()
	if err != nil || s.kind != "" && (s.kind != "object" || s.properties != nil) {
		return s, err
	}
	return r.unite(s, union, depth)
}

// unite gives a union of one that one's place.
func (r *reader) unite(s schema, union []any, depth int) (schema, error) {
	for _, value := range union {
		choice, err := r.schemaAt(value, depth+1)
		if err != nil {
			return s, err
		}
		if choice.kind != "null" && (len(choice.Enum) != 1 || choice.Enum[0] != "") {
			s.choices = append(s.choices, choice)
		}
	}
	if len(s.choices) != 1 {
		return s, nil
	}
	only := s.choices[0]
	only.Description = cmp.Or(s.Description, only.Description)
	return only, nil
}

// keywords joins a schema's own to those of what it refers to and is made of.
func (r *reader) keywords(value any, depth int) (map[string]any, error) {
	r.read++
	if r.read > maxSchemas {
		return nil, errTooMany
	}
	own, isObject := value.(map[string]any)
	if _, isFlag := value.(bool); depth > maxDepth || (!isObject && !isFlag && value != nil) {
		return nil, errors.New("it is not a schema, or is made of itself")
	}
	parts := list(own["allOf"])
	if own["$ref"] != nil {
		target, err := r.resolve(own)
		if err != nil {
			return nil, err
		}
		parts = append(slices.Clip(parts), target)
	}
	joined := map[string]any{}
	for _, part := range parts {
		keywords, err := r.keywords(part, depth+1)
		if err != nil {
			return nil, err
		}
		join(joined, keywords)
	}
	join(joined, own)
	return joined, nil
}

func join(into, from map[string]any) {
	for name, value := range from {
		earlier, _ := into[name].(map[string]any)
		if later, isObject := value.(map[string]any); name == "properties" && isObject {
			merged := maps.Collect(maps.All(earlier))
			maps.Copy(merged, later)
			value = merged
		} else if name == "required" && into[name] != nil {
			value = slices.Concat(list(into[name]), list(value))
		}
		into[name] = value
	}
}

// kindOf is empty unless the schema has one type, null aside, or implies one.
func (s schema) kindOf() string {
	kinds := s.Type.Slice()
	if len(kinds) > 1 {
		kinds = slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool { return kind == "null" })
	}
	switch {
	case len(kinds) == 1:
		return kinds[0]
	case len(kinds) > 1:
		return ""
	case s.properties != nil:
		return "object"
	case s.items != nil:
		return "array"
	case isText(s.Const), len(s.Enum) > 0 && isText(s.Enum[0]):
		return "string"
	default:
		return ""
	}
}

func list(value any) []any {
	items, _ := value.([]any)
	return items
}

func isText(value any) bool {
	_, is := value.(string)
	return is
}
