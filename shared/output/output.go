// Package output holds a model to an agent's own output schema. That one source gives both
// what the model is asked for and what its answer is checked against. It does no I/O.
package output

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/shared/builtin"
	"interlock/shared/contract"
)

// wrapper holds the answer when the schema is a union, which Bedrock refuses at the root of a tool's input.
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
	root, err := s.review()
	if err != nil {
		return nil, err
	}
	root = s.modelPart(root)
	root.Schema, root.ID = "", ""
	for _, object := range objectsOf(root) {
		object.PropertyOrder = slices.Clone(object.Required) // A model writes fields in the order that it reads them.
	}
	if !composite(root) {
		return json.Marshal(root)
	}
	outer := &jsonschema.Schema{
		Type: "object", Properties: map[string]*jsonschema.Schema{wrapper: root}, Required: []string{wrapper},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}, Defs: root.Defs, Definitions: root.Definitions,
	}
	if root.Defs, root.Definitions = nil, nil; root.AnyOf == nil {
		root.AnyOf, root.OneOf = root.OneOf, nil // Bedrock's subset has only anyOf.
	}
	return json.Marshal(outer)
}

// Unwrap returns the answer in that tool's input, where it is in the wrapper that was asked for.
func (s Shape) Unwrap(input json.RawMessage) json.RawMessage {
	fields := contract.Fields(input)
	if len(fields) != 1 || fields[wrapper] == nil || !composite(s.document()) {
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
	fields := contract.Fields(answer)
	if fields == nil {
		return nil, &Problem{ModelStage, "the answer must be a JSON object"}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Supplied)) {
		if fields[name] != nil {
			return nil, &Problem{ModelStage, fmt.Sprintf("the field %q is not yours to set", name)}
		}
		fields[name], _ = json.Marshal(sources[s.Supplied[name]]) // Strings always encode.
	}
	root := s.document()
	if _, err := conform(s.modelPart(root), answer); err != nil {
		return nil, &Problem{ModelStage, err.Error()}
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
	schema, err := contract.NewSchema(root)
	if err != nil {
		return nil, err
	}
	return schema.Conform(value)
}
