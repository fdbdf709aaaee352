package core

import (
	"encoding/json"

	"interlock/internal/domain/builtin"
	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
)

// maxRememberedBytes is how much of a request, or of a call's arguments or result, a memory holds.
const maxRememberedBytes = 500

// memoryOf is what must outlast some steps' messages. It comes from the journal, and from no summary.
func (f Frame) memoryOf(steps []run.Step) (memory run.Memory) {
	for _, step := range steps {
		for _, call := range step.Calls {
			memory = memory.With(f.memoryOfCall(call))
		}
	}
	return memory
}

func (f Frame) memoryOfCall(call *run.Call) (memory run.Memory) {
	switch ruling, outcome := call.LastRuling(), f.told(call); {
	case call.Name == builtin.KeepNotes && outcome.Applied():
		_ = json.Unmarshal(call.Input, &memory.Notes) // The call succeeded, so they are notes.
	case call.Return != nil:
		memory.Deeds = call.Return.Deeds
	case call.Child != "", ruling != nil && (ruling.Ticket != nil || ruling.Repeats != "" || ruling.Barred || ruling.Verdict != run.Allow):
		result := string(outcome.Output)
		if outcome.Error != nil {
			result = outcome.Error.Error()
		}
		memory.Deeds = []run.Deed{{
			Call: f.State.NameOf(call), Tool: call.Name, Status: outcome.Status, EffectID: outcome.EffectID, ApprovalID: outcome.ApprovalID,
			Arguments: clip(model.AsStored(call.ShownArguments()), maxRememberedBytes), Result: clip(result, maxRememberedBytes),
		}}
	}
	return memory
}
