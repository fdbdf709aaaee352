package policy

import (
	"slices"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
	"github.com/google/jsonschema-go/jsonschema"

	"interlock/shared/contract"
)

const (
	actionType   = "Action"
	userType     = "User"
	roleType     = "Role"
	resourceType = "Resource"
)

func action(tool string) cedar.EntityUID { return cedar.NewEntityUID(actionType, cedar.String(tool)) }

// contextType describes what translate builds.
func contextType(tool contract.Contract) resolved.RecordType {
	flag, instant := resolved.Attribute{Type: resolved.BoolType{}}, resolved.Attribute{Type: resolved.ExtensionType("datetime")}
	input, free := tool.Input.Document(), tool.FreeText()
	origins, counts := resolved.RecordType{}, resolved.RecordType{}
	for name, field := range input.Properties {
		record := resolved.RecordType{}
		if slices.Contains(free, name) {
			record = textType()
		}
		record["user"], record["trusted"] = flag, flag
		origins[cedar.String(name)] = resolved.Attribute{Type: record, Optional: optional(input, name)}
		if contract.KindOf(field) == "array" {
			counts[cedar.String(name)] = resolved.Attribute{Type: resolved.LongType{}}
		}
	}
	return resolved.RecordType{
		"arguments": {Type: typeOf(input)}, "facts": {Type: typeOf(factsOf(tool))},
		"origin": {Type: origins}, "text": {Type: textType()}, "read_untrusted": flag,
		"count": {Type: counts}, "now": instant, "requested_at": instant,
	}
}

func factsOf(tool contract.Contract) *jsonschema.Schema {
	if tool.Facts == nil {
		return &jsonschema.Schema{Type: "object"}
	}
	return tool.Facts.Document()
}

// typeOf returns nil for a value with no single type, which rules cannot read.
func typeOf(schema *jsonschema.Schema) resolved.IsType {
	switch contract.KindOf(schema) {
	case "boolean":
		return resolved.BoolType{}
	case "string":
		return resolved.StringType{}
	case "integer":
		return resolved.LongType{}
	case "number":
		return resolved.ExtensionType("decimal")
	case "array":
		if member := typeOf(schema.Items); member != nil {
			return resolved.SetType{Element: member}
		}
	case "object":
		record := resolved.RecordType{}
		for name, field := range schema.Properties {
			if known := typeOf(field); known != nil {
				record[cedar.String(name)] = resolved.Attribute{Type: known, Optional: optional(schema, name)}
			}
		}
		return record
	}
	return nil
}

// optional follows valueOf, which leaves a null out unless it stands for an empty list.
func optional(object *jsonschema.Schema, name string) bool {
	field := object.Properties[name]
	return !slices.Contains(object.Required, name) ||
		(contract.KindOf(field) != "array" && (contract.KindOf(field) == "" || slices.Contains(field.Types, "null")))
}
