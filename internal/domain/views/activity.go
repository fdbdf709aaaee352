package views

import (
	"cmp"
	"slices"

	"interlock/internal/domain/run"
)

// Tags are what an operator can find a run by, without its journal being read.
type Tags struct {
	// Tools are those that it called, and Codes those of its errors and its calls'.
	Tools []string `json:"tools,omitempty"`
	Codes []string `json:"codes,omitempty"`
	// Intervened is set once a person has been asked about it.
	Intervened bool `json:"intervened,omitempty"`
	// Held is the code of its hold, while it has one.
	Held string `json:"held,omitempty"`
}

// Activity is a run in the operator's list. It holds nothing that its caller or a model wrote.
type Activity struct {
	run.Summary
	Tenant string `json:"tenant"`
	// Caller is an ID, or a hash once the run is erased.
	Caller string `json:"caller"`
	Tags
	// Usage is set once it has ended.
	Usage *run.Usage `json:"usage,omitempty"`
}

// maxTags keeps the head small. A run with more tools or codes is found by its first ones.
const maxTags = 24

// With adds those of some events, which the state has applied.
func (m Tags) With(state *run.State, events []run.Event) Tags {
	m.Intervened, m.Held = m.Intervened || state.Intervened, cmp.Or(state.Hold, &run.Hold{}).Code
	for _, call := range state.Calls() {
		if call.Named() {
			m.Tools = tag(m.Tools, call.Name)
		}
	}
	for _, event := range events {
		if outcome := event.Outcome(); outcome != nil && outcome.Error != nil {
			m.Codes = tag(m.Codes, outcome.Error.Code)
		} else if event.Failed != nil {
			m.Codes = tag(m.Codes, event.Failed.Error.Code)
		}
	}
	if ending := state.Ending; ending != nil && ending.Error != nil {
		m.Codes = tag(m.Codes, ending.Error.Code)
	}
	return m
}

func tag(tags []string, name string) []string {
	if len(tags) >= maxTags || len(name) > 80 || slices.Contains(tags, name) {
		return tags
	}
	return append(slices.Clip(tags), name)
}
