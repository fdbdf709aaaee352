package contract

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"interlock/internal/base/strict"
	"interlock/shared/fault"
)

// maxOutputBytes leaves room in Lambda's 6 MB response.
const maxOutputBytes = 4 << 20

// CheckInput returns canonical arguments, or the rejection that they earn.
// Both the harness and the tool call it, and CheckOutput.
func (c Contract) CheckInput(arguments json.RawMessage) (json.RawMessage, *Outcome) {
	canonical, err := c.Input.Conform(arguments)
	if err == nil {
		return canonical, nil
	}
	for _, name := range slices.Sorted(maps.Keys(Fields(arguments))) {
		if c.forbids(name) {
			return nil, new(Reject(fault.Validation, "forbidden_field", fmt.Sprintf("a call cannot set %q", name), "Leave it out."))
		}
	}
	return nil, new(InvalidArguments(err))
}

// InvalidArguments is the rejection of a call that the model can correct.
func InvalidArguments(cause error) Outcome {
	return Reject(fault.Validation, fault.CodeInvalidArguments, cause.Error(), "Correct the arguments to fit the tool's schema.")
}

// Declares reports whether facts are those that the contract describes.
func (c Contract) Declares(facts json.RawMessage) bool {
	if c.Facts == nil || facts == nil {
		return c.Facts == nil && facts == nil
	}
	_, err := c.Facts.Conform(facts)
	return err == nil
}

// CheckOutput withholds output that breaks the contract. A write keeps its
// status, because it happened however badly it was reported.
func (c Contract) CheckOutput(outcome Outcome) Outcome {
	if !outcome.Applied() || outcome.Error != nil {
		if strict.TooDeep(outcome.Output) {
			outcome.Output = nil
		}
		return outcome
	}
	problem := fmt.Sprintf("the tool's output is over %d bytes", maxOutputBytes)
	if len(outcome.Output) <= maxOutputBytes {
		canonical, err := c.Output.Conform(outcome.Output)
		if err == nil {
			outcome.Output = canonical
			return outcome
		}
		problem = "the tool's output does not fit its contract" // err would quote what is being withheld.
	}
	withheld := Reject(fault.Internal, "invalid_tool_output", problem, "")
	if c.Writes() {
		outcome.Output, outcome.Error = nil, withheld.Error
		outcome.Error.Hint = "The action did happen. Do not repeat it."
		return outcome
	}
	return withheld
}
