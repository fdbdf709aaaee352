package eval

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"interlock/internal/domain/agent"
	"interlock/internal/domain/output"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

// validate refuses a case that could never pass, or that checks less than it seems to.
func (c Case) validate(a agent.Agent) error {
	switch {
	case strings.TrimSpace(c.ID) == "" || slices.ContainsFunc(c.turns(), func(t Turn) bool { return strings.TrimSpace(t.Input) == "" }):
		return errors.New(`a case needs an "id" and an "input", and no request can be blank`)
	case reflect.ValueOf(c.Expect).IsZero():
		return errors.New(`the case has nothing in "expect"`)
	case !slices.Contains([]run.Choice{"", run.Approve, run.Reject}, c.Approver):
		return fmt.Errorf(`"approver" is %.80q; it must be "approve" or "reject"`, c.Approver)
	case c.Actor != nil && c.Actor.Validate() != nil:
		return c.Actor.Validate()
	}
	for _, tool := range slices.Sorted(maps.Keys(c.Seed)) {
		if _, has := a.Tools[tool]; !has {
			return fmt.Errorf(`in "seed": %.80q is not one of the agent's tools, which are %q`, tool, slices.Sorted(maps.Keys(a.Tools)))
		}
	}
	for i, turn := range c.Earlier {
		if err := cmp.Or(turn.Expect, &Expect{}).validate(a); err != nil {
			return fmt.Errorf("in turn %d: %w", i+1, err)
		}
	}
	return c.Expect.validate(a)
}

func (e Expect) validate(a agent.Agent) error {
	if e.Reason != "" && !slices.Contains(run.Reasons(), e.Reason) {
		return fmt.Errorf("%.80q is not a reason; the reasons are %q", e.Reason, run.Reasons())
	}
	if err := e.validateOutput(shapeOf(a.Spec)); err != nil {
		return fmt.Errorf(`in "output": %w`, err)
	}
	calls := slices.Concat(e.Calls, e.Effects)
	for _, tool := range e.NoCalls {
		calls = append(calls, Call{Tool: tool})
	}
	for _, call := range calls {
		if err := call.validate(a); err != nil {
			return err
		}
	}
	return nil
}

func shapeOf(spec run.Spec) output.Shape {
	return *cmp.Or(spec.Output, &output.Shape{Schema: []byte(`{"type":"object","properties":{"reply":{"type":"string"}},"required":["reply"]}`)})
}

func (e Expect) validateOutput(shape output.Shape) error {
	if len(e.Output) == 0 {
		return nil
	}
	fields := choicesOf(shape)
	for _, name := range slices.Sorted(maps.Keys(e.Output)) {
		switch choices, known := fields[name]; {
		case !known:
			return fmt.Errorf("the agent's output has no field %.80q", name)
		case choices == nil && e.Output[name][0] == '"' && shape.Supplied[name] == "":
			return fmt.Errorf(`%q is a model's own words, which cannot be matched exactly; give a schema, or use "judge"`, name)
		case choices != nil && e.Output[name][0] != '{' && !slices.Contains(choices, contract.Text(e.Output[name])):
			return fmt.Errorf("%q can never be %.80s; it is one of %q", name, e.Output[name], slices.Compact(slices.Sorted(slices.Values(choices))))
		}
	}
	_, err := e.shape().ForModel()
	return err
}

func (c Call) validate(a agent.Agent) error {
	if !a.Spec.Offers(c.Tool) {
		return fmt.Errorf("%.80q is not one of the agent's tools", c.Tool)
	}
	tool, published := a.Tools[c.Tool]
	for _, name := range slices.Sorted(maps.Keys(c.Arguments)) {
		if published && tool.Input.Document().Properties[name] == nil {
			return fmt.Errorf("%s has no argument %.80q", c.Tool, name)
		}
		if !published || slices.Contains(tool.ModelText, name) {
			return fmt.Errorf("the %q of %s is a model's own words, which cannot be matched exactly", name, c.Tool)
		}
	}
	return nil
}

// shape is the expected output, as one schema.
func (e Expect) shape() output.Shape {
	properties := map[string]json.RawMessage{}
	for name, expected := range e.Output {
		properties[name] = expected
		if !bytes.HasPrefix(expected, []byte("{")) {
			properties[name] = slices.Concat([]byte(`{"enum":[`), expected, []byte("]}"))
		}
	}
	schema, _ := json.Marshal(struct { // It has been JSON before.
		Type       string                     `json:"type"`
		Properties map[string]json.RawMessage `json:"properties"`
		Required   []string                   `json:"required,omitempty"`
	}{"object", properties, slices.Sorted(maps.Keys(properties))})
	return output.Shape{Schema: schema}
}

// choicesOf returns the top-level fields of every variant, each with the values that it is limited to. One that is not limited has none.
func choicesOf(shape output.Shape) map[string][]string {
	fields := map[string][]string{}
	for name, schemas := range shape.Fields() {
		for _, schema := range schemas {
			choices := schema.Enum
			if schema.Const != nil {
				choices = []any{*schema.Const}
			}
			if len(choices) == 0 {
				fields[name] = nil
				break
			}
			for _, choice := range choices {
				encoded, _ := json.Marshal(choice) // It has been JSON before.
				fields[name] = append(fields[name], contract.Text(encoded))
			}
		}
	}
	return fields
}
