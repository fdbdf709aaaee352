package openapi

import (
	"cmp"
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/domain/run"
)

// RefPrefix starts a reference to a named schema.
const RefPrefix = "#/components/schemas/"

// schemas has one for each struct. jsonschema.For would repeat a struct wherever it is used, and so would a client made from the file.
type schemas map[string]*jsonschema.Schema

var qualifier = regexp.MustCompile(`[\w/]*/|[.\[\]]`)

func (named schemas) of(t reflect.Type) *jsonschema.Schema {
	switch t {
	case reflect.TypeFor[time.Time]():
		return &jsonschema.Schema{Type: "string", Format: "date-time"}
	case reflect.TypeFor[json.RawMessage]():
		return &jsonschema.Schema{Description: "Any JSON."}
	case reflect.TypeFor[[]byte]():
		return &jsonschema.Schema{Type: "string", ContentEncoding: "base64"}
	case reflect.TypeFor[run.Status]():
		return enum(run.Statuses())
	case reflect.TypeFor[run.Reason]():
		return enum(run.Reasons())
	}
	switch t.Kind() {
	case reflect.Pointer:
		return named.of(t.Elem())
	case reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: named.of(t.Elem())}
	case reflect.Map:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: named.of(t.Elem())}
	case reflect.Struct:
		return named.ref(t)
	case reflect.String:
		return &jsonschema.Schema{Type: "string"}
	case reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case reflect.Float64:
		return &jsonschema.Schema{Type: "number"}
	default:
		return &jsonschema.Schema{Type: "integer"}
	}
}

func enum[T ~string](values []T) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		s.Enum = append(s.Enum, string(value))
	}
	return s
}

// ref names run.View RunView.
func (named schemas) ref(t reflect.Type) *jsonschema.Schema {
	object, name := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}, ""
	if t.Name() == "" {
		return object
	}
	for _, word := range qualifier.Split(t.String(), -1) {
		if word != "" && word != "routes" {
			name += strings.ToUpper(word[:1]) + word[1:]
		}
	}
	if named[name] == nil {
		named[name] = object
		for _, field := range reflect.VisibleFields(t) {
			named.addField(object, field)
		}
	}
	return &jsonschema.Schema{Ref: RefPrefix + name}
}

func (named schemas) addField(object *jsonschema.Schema, field reflect.StructField) {
	name, omitted, _ := strings.Cut(field.Tag.Get("json"), ",")
	if !field.IsExported() || name == "-" || (field.Anonymous && name == "") {
		return
	}
	name, schema := cmp.Or(name, field.Name), named.of(field.Type)
	switch kind := field.Type.Kind(); {
	case omitted != "":
	case kind == reflect.Pointer:
		schema = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{schema, {Type: "null"}}}
	case schema.Type != "" && (kind == reflect.Slice || kind == reflect.Map):
		schema.Type, schema.Types = "", []string{schema.Type, "null"}
	}
	if object.Properties[name], object.PropertyOrder = schema, append(object.PropertyOrder, name); omitted == "" {
		object.Required = append(object.Required, name)
	}
}
