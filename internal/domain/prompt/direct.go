package prompt

import (
	"cmp"
	"encoding/json"

	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// directResultBytes is how much of a result an outside agent gets at once. Its window is its own business, and Lambda's 6 MB is ours.
const directResultBytes = 256 << 10

// Direct is what an outside agent is told of a call as it stands now: all that our own model would be, and no more.
func (b Builder) Direct(call *run.Call) Result {
	s := b.State
	switch {
	case call == nil && s.Ending != nil:
		cause := cmp.Or(s.Ending.Error, fault.New(fault.Conflict, fault.CodeSkipped, "the call was cancelled before it was made"))
		return Result{Outcome: contract.Reject(cause.Category, cause.Code, cause.Message, "")}
	case call == nil, call.Shown == nil, b.unscreened(call) && s.Ending == nil:
		return Result{Outcome: b.underWay(call)}
	}
	b.hindsight = true
	limit := b.resultBytes()
	if b.Spec.Guardrail == nil { // A guardrail has seen only so much.
		limit = max(limit, directResultBytes)
	}
	result := b.result(call, b.told(call), limit)
	if masked := b.masked(call); masked != "" {
		result.Output, _ = json.Marshal(masked) // Strings always encode.
		result.Error, result.Excerpt, result.Edited = nil, Excerpt{}, nil
	}
	return result
}

func (b Builder) underWay(call *run.Call) contract.Outcome {
	if call != nil && call.Approval() != nil {
		return b.pending(call)
	}
	hold := cmp.Or(b.State.Hold, &run.Hold{Code: "in_progress", Message: "it is still under way"})
	return contract.Outcome{Status: run.Pending, Error: &contract.Error{
		Category: fault.Infrastructure, Code: hold.Code, RetryClass: contract.NeedsReconcile, SafeMessage: "there is no outcome yet: " + hold.Message,
	}}
}
