package contract

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	validator "github.com/santhosh-tekuri/jsonschema/v6"

	"interlock/internal/base/redact"
	"interlock/internal/base/strict"
)

var zeroFraction = regexp.MustCompile(`^(-?\d+)\.0+$`)

// Schema is a JSON Schema, which is read and compiled when it is first used. A cold start needs those of few tools.
type Schema struct {
	document func() (*jsonschema.Schema, error)
	compile  func() (*validator.Schema, error)
	// loose are the top-level fields with a pattern that lets a sentence through.
	loose func() []string
}

func schemaOf(document *jsonschema.Schema, formats bool) Schema {
	return lazySchema(func() (*jsonschema.Schema, error) { return document, nil }, formats)
}

func lazySchema(read func() (*jsonschema.Schema, error), formats bool) Schema {
	s := Schema{document: sync.OnceValues(read)}
	s.compile = sync.OnceValues(func() (*validator.Schema, error) {
		document, err := s.document()
		if err != nil {
			return nil, err
		}
		return compile(document, formats)
	})
	s.loose = sync.OnceValue(func() []string { return looseFields(s.Document()) })
	return s
}

// NewSchema compiles a schema, in which "format" is only a note.
func NewSchema(document *jsonschema.Schema) (*Schema, error) {
	return compiled(schemaOf(document, false))
}

// NewSchemaWithFormats compiles a schema that also checks the common formats, such as "email".
func NewSchemaWithFormats(document *jsonschema.Schema) (*Schema, error) {
	return compiled(schemaOf(document, true))
}

func compiled(s Schema) (*Schema, error) {
	if _, err := s.compile(); err != nil {
		return nil, err
	}
	return &s, nil
}

// Document is the schema itself, which must not be changed.
func (s *Schema) Document() *jsonschema.Schema {
	document, _ := s.document() // One that cannot be read does not compile, and so admits nothing.
	return document
}

// KindOf returns the one type, null aside, that a schema allows. It is empty if there is no such type.
func KindOf(schema *jsonschema.Schema) string {
	if schema == nil {
		return ""
	}
	if kinds := slices.DeleteFunc(slices.Clone(schema.Types), func(kind string) bool { return kind == "null" }); len(kinds) == 1 {
		return kinds[0]
	}
	return schema.Type
}

func itemsOf(schema *jsonschema.Schema) *jsonschema.Schema {
	for KindOf(schema) == "array" {
		schema = schema.Items
	}
	return schema
}

// Closed reports whether an object's schema refuses the fields that it does not list.
func Closed(object *jsonschema.Schema) bool {
	others, err := json.Marshal(object.AdditionalProperties)
	return err == nil && string(others) == "false"
}

// at returns the schema of the values at a path, or nil.
func (s *Schema) at(path string) *jsonschema.Schema { return s.under(redact.Steps(path)) }

func (s *Schema) under(names []string) *jsonschema.Schema {
	at := itemsOf(s.Document())
	for _, name := range names {
		if at != nil {
			at = itemsOf(at.Properties[name])
		}
	}
	return at
}

// prune removes the fields that the schema does not know. With no schema, nothing is left.
func (s *Schema) prune(raw json.RawMessage) json.RawMessage {
	var value any
	if s == nil || strict.KeepNumbers(raw, &value) != nil {
		return nil
	}
	strict.Walk(value, func(n strict.Node) any {
		object, _ := n.Value.(map[string]any)
		if schema := s.under(n.Names); object != nil && schema != nil && Closed(schema) {
			maps.DeleteFunc(object, func(name string, _ any) bool { return schema.Properties[name] == nil })
		}
		return n.Value
	})
	pruned, _ := json.Marshal(value) // It has been JSON before.
	return pruned
}

// MarshalJSON writes the schema document.
func (s *Schema) MarshalJSON() ([]byte, error) { return json.Marshal(s.Document()) }

// UnmarshalJSON takes a schema document. File.Validate says whether it is one.
func (s *Schema) UnmarshalJSON(data []byte) error {
	data = slices.Clone(data)
	*s = lazySchema(func() (*jsonschema.Schema, error) {
		document := &jsonschema.Schema{}
		return document, json.Unmarshal(data, document)
	}, false)
	return nil
}

// Conform validates a value and returns its canonical form: keys sorted, no
// spaces, 5.0 and 5e0 written as 5, and every other number digit for digit.
func (s *Schema) Conform(raw json.RawMessage) (json.RawMessage, error) {
	if strict.TooDeep(raw) {
		return nil, fmt.Errorf("it is nested more than %d deep", strict.MaxDepth)
	}
	var value any
	if err := strict.KeepNumbers(raw, &value); err != nil {
		return nil, fmt.Errorf("not JSON: %w", err)
	}
	value, err := canonicalNumbers(value)
	if err != nil {
		return nil, err
	}
	compiled, err := s.compile()
	if err != nil {
		return nil, err
	}
	if err := validate(compiled, value); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

// canonicalNumbers respells every number in a decoded JSON value, in place.
func canonicalNumbers(value any) (_ any, err error) {
	value = strict.Walk(value, func(n strict.Node) any {
		if number, isNumber := n.Value.(json.Number); isNumber && err == nil {
			n.Value, err = canonicalNumber(number, n.Path)
		}
		return n.Value
	})
	return value, err
}

// canonicalNumber leaves alone all that Go writes for a number, 1e+21 and -0 too, because effect keys hash that.
func canonicalNumber(n json.Number, path []string) (json.Number, error) {
	if _, err := n.Int64(); err == nil {
		return n, nil
	}
	exact := strict.Exact(n)
	if exact == nil {
		return "", fmt.Errorf("%s is a number out of range", nameOf(path))
	}
	nearest, _ := n.Float64() // Exact has checked it.
	switch {
	case !exact.IsInt() || math.Abs(nearest) >= 1e21:
		return json.Number(zeroFraction.ReplaceAllString(string(n), "$1")), nil
	case exact.Sign() == 0 && math.Signbit(nearest):
		return "-0", nil
	default:
		return json.Number(exact.Num().String()), nil
	}
}
