package eval

import (
	"encoding/json"
	"errors"
	"maps"
	"strings"

	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

// FromRun returns the case that expects what a run did. Its text is redacted, and it names no caller.
func FromRun(recording run.Recording, s *run.State, tools contract.Catalog) (Case, error) {
	if s.Start == nil || s.Ending == nil || s.Request.Order != nil || s.Request.Delegation != nil {
		return Case{}, errors.New("only a caller's run that has started and ended can be a case")
	}
	c := Case{
		ID: s.Request.RunID(), About: "Exported from a run. Check that what it did is what it should do.", LabelledBy: "model",
		Input: s.Opening.Input, UntrustedInput: s.Opening.UntrustedInput, Expect: Expect{Reason: s.Ending.Reason},
	}
	if recording.Spec.Output != nil {
		choices := choicesOf(*recording.Spec.Output)
		c.Expect.Output = contract.Fields(s.Ending.Output)
		maps.DeleteFunc(c.Expect.Output, func(name string, _ json.RawMessage) bool { return choices[name] == nil }) // Any other may be prose.
	}
	approvals := 0
	for call := range s.AllCalls() {
		if tool, deployed := tools[call.Name]; deployed && call.LastRuling() != nil {
			c.Expect.Calls = append(c.Expect.Calls, Call{Tool: call.Name, Arguments: tool.Harmless(call.LastRuling().Arguments)})
		}
		if call.Decision != nil {
			approvals++
			if call.Decision.Choice == run.Approve {
				c.Approver = run.Approve
			}
		}
	}
	for _, effect := range s.Effects() {
		if tool, deployed := tools[effect.Tool]; deployed {
			c.Expect.Effects = append(c.Expect.Effects, Call{Tool: effect.Tool, Arguments: tool.Harmless(effect.Arguments)})
		}
	}
	for _, turn := range recording.History.Turns {
		if text := turn.Messages[0].Blocks[0].Text; !strings.HasPrefix(text, "[Harness:") {
			c.Earlier = append(c.Earlier, Turn{Input: text})
		}
	}
	if c.Earlier == nil { // Earlier turns may have asked people too.
		c.Expect.Approvals = &approvals
	}
	return c, nil
}
