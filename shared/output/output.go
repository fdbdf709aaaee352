// Package output holds a model to an agent's own output schema. That one source gives both
// what the model is asked for and what its answer is checked against. It does no I/O.
package output

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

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

// Unwrap returns the answer in that tool's input.
func (s Shape) Unwrap(input json.RawMessage) (json.RawMessage, *Problem) {
	if !composite(s.document()) {
		return input, nil
	}
	if fields := contract.Fields(input); len(fields) == 1 && fields[wrapper] != nil {
		return fields[wrapper], nil
	}
	return nil, &Problem{ModelStage, fmt.Sprintf("the input must have one field, %q, which holds the whole answer", wrapper)}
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

// conform says what is wrong with the variant that was meant, where a validator would say only that none fits.
func conform(root *jsonschema.Schema, value json.RawMessage) (json.RawMessage, error) {
	schema, err := contract.NewSchema(root)
	if err != nil {
		return nil, err
	}
	canonical, err := schema.Conform(value)
	if err == nil || len(variantsOf(root)) == 0 {
		return canonical, err
	}
	var tags []string
	for _, variant := range variantsOf(root) {
		name, tag := tagOf(resolve(root, variant))
		if name == "" {
			return nil, err
		}
		if tags = append(tags, fmt.Sprintf("%s %q", name, tag)); contract.Argument(value, name) == tag {
			root.AllOf, root.OneOf, root.AnyOf = append(root.AllOf, variant), nil, nil
			_, cause := conform(root, value)
			return nil, cmp.Or(cause, err)
		}
	}
	return nil, fmt.Errorf("the answer must have one of: %s", strings.Join(tags, ", "))
}
