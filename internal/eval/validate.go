package eval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"interlock/shared/agent"
	"interlock/shared/output"
	"interlock/shared/run"
)

// validate refuses a case that could never pass, or that checks less than it seems to.
func (c Case) validate(a agent.Agent) error {
	reasons := []run.Reason{
		"", run.FinalAnswer, run.StepLimit, run.CostLimit, run.TimeLimit, run.Stalled, run.InvalidOutput, run.Refused, run.Cancelled, run.NeedsHuman, run.Failed,
	}
	blank := func(text string) bool { return strings.TrimSpace(text) == "" }
	switch e := c.Expect; {
	case blank(c.ID) || blank(c.Input) || slices.ContainsFunc(c.Earlier, blank):
		return errors.New(`a case needs an "id" and an "input", and no request can be blank`)
	case reflect.ValueOf(e).IsZero():
		return errors.New(`the case has nothing in "expect"`)
	case !slices.Contains(reasons, e.Reason):
		return fmt.Errorf("%.80q is not a reason; the reasons are %q", e.Reason, reasons[1:])
	case !slices.Contains([]run.Choice{"", run.Approve, run.Reject}, c.Approver):
		return fmt.Errorf(`"approver" is %.80q; it must be "approve" or "reject"`, c.Approver)
	case c.Actor != nil && c.Actor.Validate() != nil:
		return c.Actor.Validate()
	case a.Spec.Output == nil && bytes.HasPrefix(e.Output["reply"], []byte(`"`)):
		return errors.New(`a reply cannot be matched exactly; say what it must do in "judge"`)
	}
	if _, err := c.Expect.shape().ForModel(); err != nil {
		return fmt.Errorf(`in "output": %w`, err)
	}
	calls := slices.Concat(c.Expect.Calls, c.Expect.Effects)
	for _, tool := range c.Expect.NoCalls {
		calls = append(calls, Call{Tool: tool})
	}
	for _, call := range calls {
		if err := call.validate(a); err != nil {
			return err
		}
	}
	return nil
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
		if properties[name] = expected; !bytes.HasPrefix(expected, []byte("{")) {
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
