package prompt

import (
	"encoding/json"

	"interlock/internal/base/builtin"
	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

// maxRememberedBytes is how much of a request, or of a call's arguments or result, a memory holds.
const maxRememberedBytes = 500

// memoryOf is what must outlast some steps' messages. It comes from the journal, and from no summary.
func (b Builder) memoryOf(steps []run.Step) (memory run.Memory) {
	for _, step := range steps {
		for _, call := range step.Calls {
			memory = memory.With(b.memoryOfCall(call))
		}
	}
	return memory
}

func (b Builder) memoryOfCall(call *run.Call) (memory run.Memory) {
	switch ruling, outcome := call.LastRuling(), b.told(call); {
	case call.Name == builtin.KeepNotes && outcome.Applied():
		_ = json.Unmarshal(call.Input, &memory.Notes) // The call succeeded, so they are notes.
	case call.Return != nil:
		memory.Actions = call.Return.Records
	case call.Child != "", ruling != nil && (ruling.Ticket != nil || ruling.Repeats != "" || ruling.Barred || ruling.Forgone != nil || ruling.Verdict != run.Allow):
		result := string(outcome.Output)
		if outcome.Error != nil {
			result = outcome.Error.Error()
		}
		memory.Actions = []run.ActionRecord{{
			Call: b.State.NameOf(call), Tool: call.Name, Status: outcome.Status, EffectID: outcome.EffectID, ApprovalID: outcome.ApprovalID,
			Arguments: model.Clip(model.AsStored(call.ShownArguments()), maxRememberedBytes), Result: model.Clip(result, maxRememberedBytes),
		}}
	}
	return memory
}

// Memory is what the run's steps leave to remember.
func (b Builder) Memory() run.Memory { return b.memoryOf(b.State.Steps) }

// Report returns the records of a sub-agent's run as they stand now, and that of the call which started it.
func (b Builder) Report(call *run.Call, child *run.State, reason run.Reason) (records []run.ActionRecord, own run.ActionRecord) {
	own = run.ActionRecord{Call: b.State.NameOf(call), Tool: call.Name, Status: contract.Succeeded, Result: string(reason)}
	own.Arguments = model.Clip(model.AsStored(call.Input), maxRememberedBytes)
	return Builder{State: child, Spec: b.Spec, hindsight: true}.Memory().Actions, own
}
