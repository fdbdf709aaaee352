package core

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"interlock/internal/base/builtin"
	"interlock/internal/base/strict"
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
	if rejection := f.Gate().Admit(call); rejection != nil {
		return record{resolve(call, *rejection)}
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
		err = strict.Decode(call.Input, &builtin.Notes{})
		if len(call.Input) > builtin.MaxNotesBytes {
			err = fmt.Errorf("the notes are over %d bytes", builtin.MaxNotesBytes)
		}
		action = record{resolve(call, succeeded(struct{}{}))}
	case builtin.Repeat:
		action, err = f.repeat(call)
	case builtin.HandOff:
		action, err = f.handOff(call)
	case builtin.SaveMemory, builtin.RecallMemory, builtin.ForgetMemory:
		action = Recall{Call: call}
	case builtin.Withdraw:
		var withdrawal builtin.Withdrawal
		err = strict.Decode(call.Input, &withdrawal)
		action = Withdraw{Call: call, ApprovalID: withdrawal.ApprovalID}
		if f.State.Request.Mode == run.Shadow { // Any approval is a live run's.
			action = record{resolve(call, run.Forgone{}.Outcome())}
		}
	default:
		action, err = f.delegate(call)
	}
	if err != nil {
		return record{resolve(call, contract.InvalidArguments(err))}
	}
	return action
}

// Fetched is the run that a Fetch names. It is nil if that is not to be had.
type Fetched struct {
	Fetch
	From *run.State
}

func (in Fetched) feed(m *Machine) {
	outcome := contract.Reject(fault.NotFound, "no_such_result", "there is no such result, or nothing of it at that offset", `Copy both from a result's "more".`)
	for call := range cmp.Or(in.From, &run.State{}).AllCalls() {
		if in.From.NameOf(call) != in.Pointer.ResultID || call.Shown == nil || in.Pointer.Offset < 0 {
			continue
		}
		if piece := m.prompts().More(call, in.Pointer); piece.Text != "" {
			outcome = succeeded(piece)
		}
	}
	m.record(resolve(in.Call, outcome))
}

// Withdrew is the call that a Withdraw was about, as it stands afterwards. It is nil if the caller has no such approval.
type Withdrew struct {
	Withdraw
	Target *run.Call
}

func (in Withdrew) feed(m *Machine) { m.record(resolve(in.Call, in.outcome())) }

func (in Withdrew) outcome() contract.Outcome {
	if in.Target == nil {
		return contract.Reject(fault.NotFound, fault.CodeApprovalNotFound, "there is no such approval", "Copy approval_id from the result of the action that is waiting.")
	}
	switch outcome := in.Target.Final(); {
	case in.Target.Withdrawn && in.Target.Ticket() == nil:
		return succeeded(map[string]string{"withdrawn": in.ApprovalID})
	case outcome == nil || outcome.Status == contract.Uncertain:
		return tooLate("the action was approved and may already have been made; it will not be sent again")
	case outcome.Applied():
		return tooLate("the action has already been made")
	default:
		return tooLate("the action had already ended without being made (" + cmp.Or(outcome.Error, &contract.Error{}).Code + ")")
	}
}

func tooLate(why string) contract.Outcome {
	return contract.Reject(fault.Conflict, "too_late", why, "Tell the user.")
}
