package contract

import (
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// FreeText names the arguments in which a model can write what it likes: those with model text, or with a pattern that is as loose.
func (c Contract) FreeText() []string {
	names := slices.Clone(c.Input.loose())
	for _, path := range c.ModelText {
		name, _, _ := strings.Cut(path, ".")
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func looseFields(object *jsonschema.Schema) (names []string) {
	for name, field := range object.Properties {
		if isLoose(field) {
			names = append(names, name)
		}
	}
	return names
}

func isLoose(schema *jsonschema.Schema) bool {
	if schema == nil || schema.Enum != nil || schema.Const != nil {
		return false
	}
	if schema.Pattern != "" {
		matcher, err := compilePattern(schema.Pattern)
		return err == nil && matcher.MatchString("See example.com")
	}
	return isLoose(schema.Items) || slices.ContainsFunc(schema.AnyOf, isLoose) || len(looseFields(schema)) > 0
}
