package journal

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"interlock/internal/base/redact"
	"interlock/internal/domain/builtin"
	"interlock/internal/domain/run"
)

// storedMemory is a conversation's memory, and the turn that each part came from, so that it can go with that turn.
type storedMemory struct {
	run.Memory
	NotesTurn int `json:"notes_turn,omitempty"`
	// DeedTurns are by the name of the call.
	DeedTurns    map[string]int `json:"action_turns,omitempty"`
	Placeholders redact.Table   `json:"placeholders,omitempty"`
}

// with adds what the turn of that number has to remember.
func (m storedMemory) with(turn Turn, number int) storedMemory {
	next := storedMemory{Memory: m.With(turn.Memory), NotesTurn: m.NotesTurn, DeedTurns: map[string]int{}}
	if !reflect.ValueOf(turn.Memory.Notes).IsZero() {
		next.NotesTurn = number
	}
	for _, deed := range next.Deeds {
		next.DeedTurns[deed.Call] = m.DeedTurns[deed.Call]
		if slices.Contains(turn.Memory.Deeds, deed) {
			next.DeedTurns[deed.Call] = number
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
	m.Deeds = slices.DeleteFunc(slices.Clone(m.Deeds), func(deed run.Deed) bool { return m.DeedTurns[deed.Call] <= turns })
	return m.with(Turn{}, 0)
}
