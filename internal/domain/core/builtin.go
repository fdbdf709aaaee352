package core

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"interlock/internal/base/strict"
	"interlock/internal/domain/builtin"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// ownCall reports whether the harness serves a call itself.
func (f Frame) ownCall(call *run.Call) bool { return builtin.Is(call.Name) && f.Spec.Offers(call.Name) }

func succeeded[T any](output T) contract.Outcome {
	encoded, _ := json.Marshal(output) // It is a plain struct.
	return contract.Outcome{Status: contract.Succeeded, Output: encoded}
}

// serve returns the action for a call to one of the harness's tools.
func (f Frame) serve(call *run.Call) Action {
	if call.Child != "" {
		return f.join(call)
	}
	if rejection := f.Gate.Admit(call); rejection != nil {
		return Record{Resolve(call, *rejection)}
	}
	var action Action
	var err error
	switch call.Name {
	case builtin.Fetch:
		fetch := Fetch{Call: call}
		err = strict.Decode(call.Input, &fetch.Pointer)
		fetch.RunID, _, _ = strings.Cut(fetch.Pointer.ResultID, "/")
		action = fetch
	case builtin.KeepNotes:
		if err = strict.Decode(call.Input, &builtin.Notes{}); len(call.Input) > builtin.MaxNotesBytes {
			err = fmt.Errorf("the notes are over %d bytes", builtin.MaxNotesBytes)
		}
		action = Record{Resolve(call, succeeded(struct{}{}))}
	case builtin.Repeat:
		action, err = f.repeat(call)
	case builtin.Withdraw:
		var withdrawal builtin.Withdrawal
		err = strict.Decode(call.Input, &withdrawal)
		action = Withdraw{Call: call, ApprovalID: withdrawal.ApprovalID}
	default:
		action, err = f.delegate(call)
	}
	if err != nil {
		return Record{Resolve(call, contract.InvalidArguments(err))}
	}
	return action
}

// Fetched is the event for a fetch from a run of the same conversation. That run is nil if it is not to be had.
func (f Frame) Fetched(fetch Fetch, from *run.State) run.Event {
	for call := range cmp.Or(from, &run.State{}).AllCalls() {
		if from.NameOf(call) != fetch.Pointer.ResultID || call.Shown == nil || fetch.Pointer.Offset < 0 {
			continue
		}
		outcome := f.told(call)
		if f.masked(call) != "" && f.Spec.Guardrail != nil { // The piece is screened in its turn.
			outcome = *call.Shown
		}
		if piece := f.cut(outcome, fetch.Pointer); piece.Excerpt != "" {
			return Resolve(fetch.Call, succeeded(piece))
		}
	}
	return Resolve(fetch.Call, contract.Reject(fault.NotFound, "no_such_result", "there is no such result, or nothing of it at that offset", `Copy both from a result's "more".`))
}
