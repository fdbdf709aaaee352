package review

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/shared/contract"
)

// fields prints a line for each value in a schema.
func (p page) fields(path string, schema *jsonschema.Schema, notes func(path string) []string, marks ...string) {
	kind, limits := "", constraints(schema)
	for contract.KindOf(schema) == "array" && schema.Items != nil {
		kind, schema = kind+"list of ", schema.Items
		limits = append(limits, constraints(schema)...)
	}
	kind += cmp.Or(contract.KindOf(schema), "anything")
	if path != "" || kind != "object" {
		p.line(cmp.Or(path, "."), list(slices.Concat([]string{kind}, marks, limits, notes(path))))
	} else if len(schema.Properties) == 0 {
		p.line("nothing", " ")
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		p.fields(strings.TrimPrefix(path+"."+name, "."), schema.Properties[name], notes, noteIf(!slices.Contains(schema.Required, name), "optional")...)
	}
}

// constraints gives every keyword that limits a value, so that none can be hidden from a reviewer.
func constraints(schema *jsonschema.Schema) (limits []string) {
	encoded, _ := json.Marshal(schema) // It has been JSON before.
	keywords := contract.Fields(encoded)
	for _, keyword := range slices.Sorted(maps.Keys(keywords)) {
		if !slices.Contains([]string{"type", "description", "properties", "required", "additionalProperties", "items"}, keyword) {
			limits = append(limits, keyword+" "+contract.Text(keywords[keyword]))
		}
	}
	return limits
}

func (p page) inputNotes(path string) []string {
	notes := slices.Concat(noteIf(slices.Contains(p.ModelText, path), "MODEL TEXT"), noteIf(slices.Contains(p.Data.Redacted, path), "redacted"))
	for _, n := range p.Normalized[path] {
		notes = append(notes, "normalized: "+string(n))
	}
	return notes
}
