package core

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"interlock/internal/base/builtin"
	"interlock/internal/base/digest"
	"interlock/internal/base/redact"
	"interlock/internal/base/strict"
	"interlock/internal/domain/notes"
	"interlock/internal/domain/origin"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// Recalled is the notes about the caller, as they stand before a call that saves, recalls or forgets.
type Recalled struct {
	Call  *run.Call
	Notes notes.Notes
}

func (in Recalled) feed(m *Machine) {
	serve := map[string]func(*Machine) (run.Event, error){builtin.SaveMemory: in.save, builtin.RecallMemory: in.recall, builtin.ForgetMemory: in.forget}
	event, err := serve[in.Call.Name](m)
	if err != nil {
		event = resolve(in.Call, contract.InvalidArguments(err))
	}
	m.record(event)
}

func (in Recalled) save(m *Machine) (run.Event, error) {
	var asked builtin.Memory
	if err := strict.Decode(in.Call.Input, &asked); err != nil {
		return run.Event{}, err
	}
	restored, _ := m.placeholders.Restore(in.Call.Input, ".")
	if rejection := m.Gate().Unfit(restored); rejection != nil {
		return resolve(in.Call, *rejection), nil
	}
	note := notes.Note{ID: "mem_" + digest.Of(m.State.NameOf(in.Call))[:10], RunID: m.State.Request.RunID(), SavedAt: m.Now}
	note.Placeholders = m.placeholders.MentionedIn(asked.Text)
	note.Text = m.redactor(m.State.Start).Text(strings.TrimSpace(asked.Text), note.Placeholders)
	if note.Text == "" || len(note.Plain()) > notes.MaxBytes {
		return run.Event{}, fmt.Errorf(`"text" must be 1 to %d bytes`, notes.MaxBytes)
	}
	note.Origin, note.TrustedOnly = m.traced().Of(note.Plain()), m.traced().TrustedOnly()
	event := resolve(in.Call, succeeded(builtin.MemoryID{ID: note.ID}))
	event.Noted = &notes.Change{Save: &note}
	return event, nil
}

// recollection is a note as a model is told it.
type recollection struct {
	ID     string        `json:"id"`
	Text   string        `json:"text"`
	Origin origin.Origin `json:"origin"`
	Saved  string        `json:"saved"`
}

func (in Recalled) recall(m *Machine) (run.Event, error) {
	told, issued := []recollection{}, redact.Table{}
	for _, n := range in.Notes {
		text := m.redactor(m.State.Start).Reissue(n.Text, n.Placeholders, issued)
		told = append(told, recollection{ID: n.ID, Text: text, Origin: n.Origin, Saved: n.SavedAt.Format(time.DateOnly)})
	}
	maps.Copy(m.placeholders, issued)
	event := resolve(in.Call, succeeded(map[string][]recollection{"notes": told}))
	event.Recalled = new(in.Notes.Evidence())
	return event, nil
}

func (in Recalled) forget(*Machine) (run.Event, error) {
	var asked builtin.MemoryID
	if err := strict.Decode(in.Call.Input, &asked); err != nil {
		return run.Event{}, err
	}
	if !slices.ContainsFunc(in.Notes, func(n notes.Note) bool { return n.ID == asked.ID }) {
		return resolve(in.Call, contract.Reject(fault.NotFound, "no_such_note", "there is no such note", "Copy its id from "+builtin.RecallMemory+".")), nil
	}
	event := resolve(in.Call, succeeded(asked))
	event.Noted = &notes.Change{Forget: asked.ID}
	return event, nil
}
