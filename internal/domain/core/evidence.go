package core

import (
	"encoding/json"
	"maps"
	"slices"

	"interlock/internal/domain/origin"
	"interlock/internal/domain/run"
)

// Restored is what a run froze when it started, and what the earlier turns of its conversation left to trust.
type Restored struct {
	Spec    run.Spec
	History run.History
	Earlier []origin.Evidence
	// WithPerson is set if the conversation is handed off.
	WithPerson bool
}

func (in Restored) feed(m *Machine) {
	m.Spec, m.History, m.withPerson = in.Spec, in.History, in.WithPerson
	own := origin.Evidence{Said: m.State.Request.Said(), Placeholders: m.State.Placeholders}
	if delegation := m.State.Request.Delegation; delegation != nil {
		in.Earlier = []origin.Evidence{{Placeholders: delegation.Placeholders}}
	}
	maps.Copy(m.placeholders, in.History.Placeholders)
	for _, evidence := range append(in.Earlier, own) {
		if m.State.Request.Direct() {
			evidence.Said, evidence.Quoted = "", nil // What the user wrote went to our model, and not to this one.
		}
		m.tracer.Add(evidence)
		maps.Copy(m.placeholders, evidence.Placeholders)
	}
}

// Origins traces a prepared call's arguments through what the model had seen when it made the call.
func (m *Machine) Origins(call *run.Call, arguments json.RawMessage) map[string]origin.Origin {
	return m.traced().Trace(m.Agent.Tools[call.Name], arguments, m.Gate().Proposed(call))
}

// traced returns the tracer, with the evidence of every step before the latest.
func (m *Machine) traced() *origin.Tracer {
	seen := len(m.State.Steps) - 1
	m.tracer.Add(m.evidence(m.State.Steps[m.tracedSteps:seen]))
	m.tracedSteps = seen
	return &m.tracer
}

// evidence is what the results of some steps add to what can be trusted.
func (f Frame) evidence(steps []run.Step) (e origin.Evidence) {
	for _, step := range steps {
		for _, call := range step.Calls {
			if call.Recalled != nil {
				e.Quoted, e.Vouched = append(e.Quoted, call.Recalled.Quoted...), append(e.Vouched, call.Recalled.Vouched...)
			} else if call.Ruling != nil && call.Outcome != nil && call.Outcome.Applied() {
				e.Vouched = append(e.Vouched, origin.Vouched(f.Tools[call.Name], call.Ruling.Arguments, call.Outcome.Output)...)
			}
		}
	}
	slices.Sort(e.Vouched)
	e.Vouched = slices.Compact(e.Vouched)
	return e
}

func (f Frame) turn() *run.Turn {
	turn := f.prompts().Turn()
	if turn != nil {
		turn.Evidence = f.evidence(f.State.Steps)
		turn.Evidence.Said, turn.Evidence.Placeholders = f.State.Request.Said(), f.State.Placeholders
		turn.Placeholders = f.placeholders
	}
	return turn
}
