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
}

func (in Restored) feed(m *Machine) {
	m.Spec, m.History = in.Spec, in.History
	own := origin.Evidence{Said: m.State.Request.Said(), Placeholders: m.State.Placeholders}
	if delegation := m.State.Request.Delegation; delegation != nil {
		in.Earlier = []origin.Evidence{{Placeholders: delegation.Placeholders}}
	}
	maps.Copy(m.placeholders, in.History.Placeholders)
	for _, evidence := range append(in.Earlier, own) {
		if m.State.Request.Direct() {
			evidence.Said = "" // What the user wrote went to our model, and not to this one.
		}
		m.tracer.Add(evidence)
		maps.Copy(m.placeholders, evidence.Placeholders)
	}
}

// Origins traces a prepared call's arguments through what the model had seen when it made the call.
func (m *Machine) Origins(call *run.Call, arguments json.RawMessage) map[string]origin.Origin {
	seen := len(m.State.Steps) - 1
	m.tracer.Add(origin.Evidence{Vouched: m.vouched(m.State.Steps[m.traced:seen])})
	m.traced = seen
	return m.tracer.Trace(m.Agent.Tools[call.Name], arguments, m.Gate().Proposed(call))
}

func (f Frame) vouched(steps []run.Step) (values []string) {
	for _, step := range steps {
		for _, call := range step.Calls {
			if call.Ruling != nil && call.Outcome != nil && call.Outcome.Applied() {
				values = append(values, origin.Vouched(f.Tools[call.Name], call.Ruling.Arguments, call.Outcome.Output)...)
			}
		}
	}
	return values
}

func (f Frame) turn() *run.Turn {
	turn := f.prompts().Turn()
	if turn != nil {
		vouched := slices.Compact(slices.Sorted(slices.Values(f.vouched(f.State.Steps))))
		turn.Evidence = origin.Evidence{Said: f.State.Request.Said(), Vouched: vouched, Placeholders: f.State.Placeholders}
		turn.Placeholders = f.placeholders
	}
	return turn
}
