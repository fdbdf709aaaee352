package gate

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"interlock/internal/base/builtin"
	"interlock/internal/base/redact"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// MaxCalls keeps one reply's approvals inside one transaction.
const MaxCalls = 25

// Gate rules on the calls of one run.
type Gate struct {
	State *run.State
	// Offered is the tool list that the run froze.
	Offered []model.Tool
	// Agent is as deployed now.
	Agent agent.Agent
	// Placeholders are those that the model may have seen.
	Placeholders redact.Table
	// Age is the run's limit.
	Age time.Duration
}

// Proposed returns a call's arguments with placeholders restored where its contract allows, and with the user's password where it asks for that.
func (g Gate) Proposed(call *run.Call) json.RawMessage {
	tool := g.Agent.Tools[call.Name]
	arguments, _ := g.Placeholders.Restore(call.Proposed(), tool.Data.Redacted...)
	return g.State.Request.FillPassword(tool, arguments)
}

// Screen checks what needs no tool: the call's name, ID and schema. It returns
// canonical arguments, or a rejection that the model can correct.
func (g Gate) Screen(call *run.Call) (json.RawMessage, *contract.Outcome) {
	if rejection := g.Admit(call); rejection != nil {
		return nil, rejection
	}
	arguments := g.Proposed(call)
	if rejection := g.Unfit(arguments); rejection != nil && g.byModel(call) {
		return nil, rejection
	}
	return g.Agent.Tools[call.Name].CheckInput(arguments)
}

// Admit is the part of Screen that also applies to the harness's own tools.
func (g Gate) Admit(call *run.Call) *contract.Outcome {
	_, deployed := g.Agent.Tools[call.Name]
	offered := g.State.Request.Compensates() || slices.ContainsFunc(g.Offered, func(t model.Tool) bool { return t.Name == call.Name })
	before := g.State.Calls()[:call.Number-1]
	switch {
	case call.Number > MaxCalls:
		return invalid("too_many_calls", fmt.Sprintf("one reply can make at most %d calls", MaxCalls), "Make this call in your next reply.")
	case !offered || (!deployed && !builtin.Is(call.Name)):
		return invalid(fault.CodeUnknownTool, fmt.Sprintf("there is no tool named %.80q", call.Name), "Use one of the tools that you were given.")
	case slices.ContainsFunc(before, func(other *run.Call) bool { return other.ID == call.ID }):
		return invalid("duplicate_call_id", "another call in this reply has the same ID", "If this call is still needed, make it again.")
	default:
		return nil
	}
}

func invalid(code, message, hint string) *contract.Outcome {
	return new(contract.Reject(fault.Validation, code, message, hint))
}
