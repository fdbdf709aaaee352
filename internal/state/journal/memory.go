package journal

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"interlock/internal/base/builtin"
	"interlock/internal/base/redact"
	"interlock/internal/domain/run"
)

// storedMemory is a conversation's memory, and the turn that each part came from, so that it can go with that turn.
type storedMemory struct {
	run.Memory
	NotesTurn int `json:"notes_turn,omitempty"`
	// ActionTurns are by the name of the call.
	ActionTurns  map[string]int `json:"action_turns,omitempty"`
	Placeholders redact.Table   `json:"placeholders,omitempty"`
}

// with adds what the turn of that number has to remember.
func (m storedMemory) with(turn run.Turn, number int) storedMemory {
	next := storedMemory{Memory: m.With(turn.Memory), NotesTurn: m.NotesTurn, ActionTurns: map[string]int{}}
	if !reflect.ValueOf(turn.Memory.Notes).IsZero() {
		next.NotesTurn = number
	}
	for _, action := range next.Actions {
		next.ActionTurns[action.Call] = m.ActionTurns[action.Call]
		if slices.Contains(turn.Memory.Actions, action) {
			next.ActionTurns[action.Call] = number
		}
	}
	text := fmt.Sprint(next.Memory)
	next.Placeholders = m.Placeholders.MentionedIn(text)
	maps.Copy(next.Placeholders, turn.Placeholders.MentionedIn(text))
	return next
}

// without forgets a conversation's first turns.
func (m storedMemory) without(turns int) storedMemory {
	m.FirstRequest = ""
	if m.NotesTurn <= turns {
		m.Notes = builtin.Notes{}
	}
	m.Actions = slices.DeleteFunc(slices.Clone(m.Actions), func(action run.ActionRecord) bool { return m.ActionTurns[action.Call] <= turns })
	return m.with(run.Turn{}, 0)
}
