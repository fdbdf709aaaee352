package core

import (
	"fmt"
	"slices"
	"strings"

	"interlock/internal/base/builtin"
	"interlock/internal/base/strict"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// repeat looks where the model can have learned an effect's ID: in this run, in its conversation, or from the run that made it.
func (f Frame) repeat(call *run.Call) (Action, error) {
	a := Repeat{Call: call}
	arguments, _ := f.placeholders.Restore(call.Input, "why")
	if rejection := f.Gate().Unfit(arguments); rejection != nil {
		return record{resolve(call, *rejection)}, nil
	}
	if err := strict.Decode(arguments, &a.Repetition); err != nil {
		return nil, err
	}
	if why := a.Repetition.Why; strings.TrimSpace(why) == "" || len(why) > builtin.MaxWhyBytes {
		return nil, fmt.Errorf(`"why" must be text of 1 to %d bytes`, builtin.MaxWhyBytes)
	}
	if event, found := a.find(f.State); found {
		return record{event}, nil
	}
	for _, action := range slices.Backward(f.History.Memory.With(f.prompts().Memory()).Actions) {
		if id, _, _ := strings.Cut(action.Call, "/"); action.EffectID == a.Repetition.EffectID {
			a.RunIDs = append(a.RunIDs, id)
			break
		}
	}
	a.RunIDs = append(a.RunIDs, run.IDFromEffect(a.Repetition.EffectID))
	return a, nil
}

// find returns the event for a repeat, if a run of the caller's made its effect or was told that it had been made.
// So the arguments are always the caller's own, even where the effect was another's.
func (a Repeat) find(s *run.State) (event run.Event, found bool) {
	for call := range s.AllCalls() {
		repeated := run.Repetition{Repeat: run.Repeat{EffectID: a.Repetition.EffectID, Why: a.Repetition.Why}, Tool: call.Name}
		switch {
		case call.Ruling == nil || call.Outcome == nil:
			continue
		case call.Applied() && s.EffectID(call) == repeated.EffectID:
			repeated.AppliedAt = call.ResolvedAt
		case call.Outcome.Status == contract.AlreadyApplied && call.Outcome.EffectID == repeated.EffectID && repeated.EffectID != "":
			repeated.AppliedAt = call.Outcome.AppliedAt
		default:
			continue
		}
		repeated.Arguments, repeated.Key = call.Ruling.Arguments, call.Ruling.Repeats
		if ticket := call.Ticket(); ticket != nil {
			repeated.Key = ticket.DownstreamKey()
		}
		event, found = run.Event{Call: a.Call.Number, Repeated: &repeated}, true
	}
	return event, found
}

// Repeated is those of a Repeat's runs that the caller may see.
type Repeated struct {
	Repeat
	Runs []*run.State
}

func (in Repeated) feed(m *Machine) {
	for _, state := range in.Runs {
		if event, found := in.find(state); found {
			m.record(event)
			return
		}
	}
	m.record(resolve(in.Call, contract.Reject(fault.NotFound, fault.CodeEffectNotFound, "there is no such effect",
		"Make the call itself, and copy effect_id from its ALREADY_APPLIED result.")))
}
