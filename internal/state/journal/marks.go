package journal

import (
	"context"
	"slices"

	"interlock/internal/domain/run"
	"interlock/internal/state/record"
)

// maxMarks keeps the head small. A run with more tools or codes is found by its first ones.
const maxMarks = 24

// Marks are what an operator can find a run by, without its journal being read.
type Marks struct {
	// Tools are those that it called, and Codes those of its errors and its calls'.
	Tools []string `json:"tools,omitempty"`
	Codes []string `json:"codes,omitempty"`
	// Intervened is set once a person has been asked about it.
	Intervened bool `json:"intervened,omitempty"`
}

func (m Marks) with(change Change) Marks {
	m.Intervened = m.Intervened || change.State.Intervened
	for _, call := range change.State.Calls() {
		if call.Named() {
			m.Tools = mark(m.Tools, call.Name)
		}
	}
	for _, event := range change.Events {
		if outcome := event.Outcome(); outcome != nil && outcome.Error != nil {
			m.Codes = mark(m.Codes, outcome.Error.Code)
		} else if event.Failed != nil {
			m.Codes = mark(m.Codes, event.Failed.Error.Code)
		}
	}
	if ending := change.State.Ending; ending != nil && ending.Error != nil {
		m.Codes = mark(m.Codes, ending.Error.Code)
	}
	return m
}

func mark(marks []string, name string) []string {
	if len(marks) >= maxMarks || len(name) > 80 || slices.Contains(marks, name) {
		return marks
	}
	return append(slices.Clip(marks), name)
}

// Activity is a run in the operator's list. It holds nothing that its caller or a model wrote.
type Activity struct {
	run.Summary
	Tenant string `json:"tenant"`
	Marks
	// Usage is set once it has ended.
	Usage *run.Usage `json:"usage,omitempty"`
}

// Activity lists every caller's runs, newest first.
func (j *Journal) Activity(ctx context.Context, f Filter) (runs []Activity, next string, err error) {
	f.newestFirst = true
	accepted, next, err := j.AllRuns(ctx, f)
	if err != nil {
		return nil, "", err
	}
	runs, err = lookUpAll(ctx, accepted, func(ctx context.Context, a Accepted) (Activity, error) {
		head, err := j.Head(ctx, a.ID)
		if record.Unreadable(err) { // One bad run must not hide the others.
			found := Activity{Summary: unreadable(a.ID, err), Tenant: a.Tenant}
			found.CreatedAt = a.At
			return found, nil
		}
		found := Activity{Summary: head.Summary, Tenant: a.Tenant, Marks: head.Marks}
		if found.ConversationID = ""; head.Result != nil {
			found.Usage = &head.Result.Usage
		}
		return found, err
	})
	return runs, next, err
}
