package tool

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/shared/contract"
)

// schemas are the spec's own, or else those of its types.
func (s Spec[In, Out]) schemas() (Schemas, error) {
	if s.Schemas != nil {
		return *s.Schemas, nil
	}
	schemas := Schemas{Normalized: normalizersOf(reflect.TypeFor[In]())}
	var inputErr, outputErr, factsErr error
	schemas.Input, inputErr = inputSchema(reflect.TypeFor[In](), s.Constrain)
	schemas.Output, outputErr = jsonschema.For[Out](nil)
	if s.Facts != nil {
		schemas.Facts, factsErr = jsonschema.ForType(reflect.TypeOf(s.Facts), nil)
	}
	return schemas, errors.Join(inputErr, outputErr, factsErr)
}

func inputSchema(goType reflect.Type, constrain func(*jsonschema.Schema)) (*jsonschema.Schema, error) {
	schema, err := jsonschema.ForType(goType, nil)
	if err == nil {
		err = applyTags(goType, schema)
	}
	if err == nil && constrain != nil {
		constrain(schema)
	}
	return schema, err
}

func fieldsOf(goType reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	if goType.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(goType) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			fields[cmp.Or(name, field.Name)] = field
		}
	}
	return fields
}

func applyTags(goType reflect.Type, schema *jsonschema.Schema) error {
	switch {
	case goType.Kind() == reflect.Pointer:
		return applyTags(goType.Elem(), schema)
	case goType.Kind() == reflect.Slice && schema.Items != nil:
		return applyTags(goType.Elem(), schema.Items)
	}
	for name, field := range fieldsOf(goType) {
		if property := schema.Properties[name]; property != nil {
			if err := cmp.Or(constrainByTag(property, field.Tag), applyTags(field.Type, property)); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

func constrainByTag(schema *jsonschema.Schema, tag reflect.StructTag) error {
	least, leastErr := bound(tag, "min")
	most, mostErr := bound(tag, "max")
	text := schema
	switch contract.KindOf(schema) {
	case "string":
		schema.MinLength, schema.MaxLength = whole(least), whole(most)
	case "array":
		schema.MinItems, schema.MaxItems, text = whole(least), whole(most), schema.Items
		if least != nil && *least > 0 {
			schema.Type, schema.Types = "array", nil // A nil slice is null, which no minimum would stop.
		}
	default:
		schema.Minimum, schema.Maximum = cmp.Or(least, schema.Minimum), cmp.Or(most, schema.Maximum)
	}
	if pattern, enum, format := tag.Get("pattern"), tag.Get("enum"), tag.Get("format"); pattern+enum+format != "" {
		if contract.KindOf(text) != "string" {
			return fmt.Errorf("pattern, enum and format apply to strings, and this is %s", contract.KindOf(text))
		}
		text.Pattern, text.Format = pattern, format
		for _, value := range listed(enum) {
			text.Enum = append(text.Enum, value)
		}
	}
	return cmp.Or(leastErr, mostErr)
}

func bound(tag reflect.StructTag, key string) (*float64, error) {
	text, given := tag.Lookup(key)
	if !given {
		return nil, nil
	}
	n, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil, fmt.Errorf("its %s, %q, is not a number", key, text)
	}
	return &n, nil
}

func whole(n *float64) *int {
	if n == nil {
		return nil
	}
	return new(int(*n))
}

func listed(tag string) (values []string) {
	for value := range strings.FieldsFuncSeq(tag, func(r rune) bool { return r == ',' }) {
		values = append(values, strings.TrimSpace(value))
	}
	return values
}

func normalizersOf(goType reflect.Type) map[string][]contract.Normalizer {
	normalizers := map[string][]contract.Normalizer{}
	for name, field := range fieldsOf(goType) {
		for _, n := range listed(field.Tag.Get("normalize")) {
			normalizers[name] = append(normalizers[name], contract.Normalizer(n))
		}
	}
	return normalizers
}
