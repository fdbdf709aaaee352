// Package output holds a model to an agent's own output schema. That one source gives both
// what the model is asked for and what its answer is checked against. It does no I/O.
package output

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/base/builtin"
	"interlock/shared/contract"
)

// wrapper holds the answer when the schema is a union or a list, which Bedrock refuses at the root of a tool's input.
const wrapper = "output"

// The stages at which an answer can fail.
const (
	ModelStage = "invalid_model_output"
	FinalStage = "invalid_final_output"
)

// Source is what the harness fills a field with.
type Source string

// The sources.
const (
	RunID          Source = "run_id"
	RequestID      Source = "request_id"
	ConversationID Source = "conversation_id"
	Input          Source = "input"
)

// Shape is an agent's output.
type Shape struct {
	// Schema describes the final value.
	Schema json.RawMessage `json:"schema"`
	// Supplied are its top-level fields that the harness adds, and the model cannot set.
	Supplied map[string]Source `json:"supplied,omitempty"`
}

// Problem is why an answer cannot be used. Its Detail can quote the answer.
type Problem struct{ Stage, Detail string }

// ForModel returns the input schema of the tool that the model answers with, or what is wrong with the shape.
func (s Shape) ForModel() (json.RawMessage, error) {
	if err := s.review(); err != nil {
		return nil, err
	}
	root := s.modelPart(s.document())
	if err := reviewNames(root); err != nil {
		return nil, err
	}
	for _, object := range objectsOf(root) {
		object.PropertyOrder = slices.Clone(object.Required) // A model writes fields in the order that it reads them.
	}
	if !wrapped(root) {
		return json.Marshal(root)
	}
	outer := &jsonschema.Schema{
		Type: "object", Properties: map[string]*jsonschema.Schema{wrapper: root}, Required: []string{wrapper},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}, Defs: root.Defs,
	}
	root.Defs, root.Type = nil, cmp.Or(root.Type, "object") // Where there is no type, models have answered with a string.
	if root.AnyOf == nil {
		root.AnyOf, root.OneOf = root.OneOf, nil // Bedrock's subset has only anyOf.
	}
	return json.Marshal(outer)
}

// Unwrap returns the answer in that tool's input, where it is in the wrapper that was asked for.
func (s Shape) Unwrap(input json.RawMessage) json.RawMessage {
	fields := contract.Fields(input)
	if len(fields) != 1 || fields[wrapper] == nil || !wrapped(s.document()) {
		return input
	}
	if _, own := s.Fields()[wrapper]; own && contract.Fields(fields[wrapper]) == nil {
		return input
	}
	return fields[wrapper]
}

// Coerce undoes what loses nothing in the model's part of an answer.
func (s Shape) Coerce(answer json.RawMessage) json.RawMessage {
	schema, err := contract.NewSchema(s.modelPart(s.document()))
	if err != nil {
		return answer // Complete says what is wrong.
	}
	return schema.Coerce(answer, builtin.Submit)
}

// Complete validates what the model produced, adds the harness's fields, and validates the result.
func (s Shape) Complete(answer json.RawMessage, sources map[Source]string) (json.RawMessage, *Problem) {
	root, fields := s.document(), contract.Fields(answer)
	if fields == nil && root.Type != "array" {
		return nil, &Problem{ModelStage, "the answer must be a JSON object"}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Supplied)) {
		if fields[name] != nil {
			return nil, &Problem{ModelStage, fmt.Sprintf("the field %q is not yours to set", name)}
		}
		fields[name], _ = json.Marshal(sources[s.Supplied[name]]) // Strings always encode.
	}
	own, err := conform(s.modelPart(root), answer)
	if err != nil {
		return nil, &Problem{ModelStage, err.Error()}
	}
	if len(s.Supplied) == 0 {
		return own, nil
	}
	whole, _ := json.Marshal(fields) // It has been JSON before.
	final, err := conform(root, whole)
	if err != nil {
		return nil, &Problem{FinalStage, err.Error()}
	}
	return final, nil
}

// Conform validates a final value, and returns its canonical form.
func (s Shape) Conform(value json.RawMessage) (json.RawMessage, error) {
	return conform(s.document(), value)
}

func conform(root *jsonschema.Schema, value json.RawMessage) (json.RawMessage, error) {
	schema, err := contract.NewSchemaWithFormats(root)
	if err != nil {
		return nil, err
	}
	return schema.Conform(value)
}
