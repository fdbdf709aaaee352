package manifest

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/shared/contract"
)

// ArgumentName matches the names that Bedrock takes, less the dot, which would be read as a path.
var ArgumentName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// input reads each argument's JSON Schema. One is required unless it says optional: true, or has a default.
func (c checker) input() {
	c.InputSchema = &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, name := range slices.Sorted(maps.Keys(c.Input)) {
		at, schema := []string{"input", name}, &jsonschema.Schema{}
		keywords, isObject := c.Input[name].JSON.(map[string]any)
		encoded, _ := json.Marshal(keywords) // It is decoded JSON.
		if err := json.Unmarshal(encoded, schema); !isObject || err != nil {
			c.doc.Report(at, "%s must be a JSON Schema, such as {type: string, pattern: '^[a-z]{1,20}$'}", name)
			continue
		}
		c.require(ArgumentName.MatchString(name), at, "%.80q cannot name an argument; use up to 64 letters, digits, _ and -", name)
		optional, isFlag := schema.Extra["optional"].(bool)
		if isFlag {
			delete(schema.Extra, "optional")
		}
		if !optional && schema.Default == nil {
			c.InputSchema.Required = append(c.InputSchema.Required, name)
		}
		c.InputSchema.Properties[name] = schema
	}
	c.complete("", c.InputSchema)
}

// complete closes every object, and takes a string that nothing narrows for the model's own words.
func (c checker) complete(path string, schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	argument, _, _ := strings.Cut(path, ".")
	for _, keyword := range slices.Sorted(maps.Keys(schema.Extra)) { // A misspelt restriction would restrict nothing.
		c.doc.Report([]string{"input", argument}, "%s has %.80q, which is no keyword of JSON Schema here", path, keyword)
	}
	switch kind := contract.KindOf(schema); {
	case kind == "object" && schema.AdditionalProperties == nil:
		schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	case kind == "string" && schema.Pattern == "" && schema.Enum == nil && schema.Const == nil:
		c.ModelText = append(c.ModelText, path)
		c.require(schema.MaxLength != nil, []string{"input", argument}, "%s needs a pattern or an enum or, if it is the model's own words, a maxLength", path)
	}
	if schema.Default != nil {
		c.require(fitsItsDefault(schema), []string{"input", argument}, "the default of %s does not fit its schema", path)
	}
	for _, inner := range append([]*jsonschema.Schema{schema.Items}, schema.AnyOf...) {
		c.complete(path, inner)
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		c.complete(strings.TrimPrefix(path+"."+name, "."), schema.Properties[name])
	}
}

func fitsItsDefault(document *jsonschema.Schema) bool {
	schema, err := contract.NewSchema(document)
	if err == nil {
		_, err = schema.Conform(document.Default)
	}
	return err == nil
}

// schemaAt returns that of the value at a path, and whether there always is one. It is nil if the path leads nowhere.
func schemaAt(schema *jsonschema.Schema, path []string) (_ *jsonschema.Schema, always bool) {
	always = true
	for _, name := range path {
		field := schema.Properties[name]
		if field == nil {
			return nil, false
		}
		schema, always = field, always && (slices.Contains(schema.Required, name) || field.Default != nil)
	}
	return schema, always
}
