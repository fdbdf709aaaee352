// Package gate decides whether a call may be made. It is pure: the driver
// fetches the evidence, and nothing is executed before the ruling is durable.
package gate

import (
	"encoding/json"
	"fmt"
	"slices"

	"interlock/shared/agent"
	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/model"
	"interlock/shared/run"
)

// maxCalls keeps one reply's approvals inside one transaction.
const maxCalls = 25

// Gate rules on the calls of one run.
type Gate struct {
	State *run.State
	// Offered is the tool list that the run froze.
	Offered []model.Tool
	// Agent is as deployed now.
	Agent agent.Agent
}

// Screen checks what needs no tool: the call's name, ID and schema. It returns
// canonical arguments, or a rejection that the model can correct.
func (g Gate) Screen(call *run.Call) (json.RawMessage, *contract.Outcome) {
	tool, deployed := g.Agent.Tools[call.Name]
	offered := g.State.Request.Order != nil || slices.ContainsFunc(g.Offered, func(t model.Tool) bool { return t.Name == call.Name })
	before := g.State.Calls()[:call.Number-1]
	switch {
	case call.Number > maxCalls:
		return nil, invalid("too_many_calls", fmt.Sprintf("one reply can make at most %d calls", maxCalls), "Make this call in your next reply.")
	case !deployed || !offered:
		return nil, invalid("unknown_tool", fmt.Sprintf("there is no tool named %.80q", call.Name), "Use one of the tools that you were given.")
	case slices.ContainsFunc(before, func(other *run.Call) bool { return other.ID == call.ID }):
		return nil, invalid("duplicate_call_id", "another call in this reply has the same ID", "If this call is still needed, make it again.")
	default:
		return tool.CheckInput(call.Proposed())
	}
}

func invalid(code, message, hint string) *contract.Outcome {
	return new(contract.Reject(fault.Validation, code, message, hint))
}
