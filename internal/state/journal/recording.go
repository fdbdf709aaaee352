package journal

import (
	"context"

	"interlock/internal/domain/run"
)

// Recording is all that is needed to replay a run. It is not redacted.
type Recording struct {
	Events  []run.Event `json:"events"`
	Spec    run.Spec    `json:"spec"`
	History History     `json:"history"`
	// Run is the run as its own caller sees it, which only the API adds.
	Run run.View `json:"run,omitzero"`
}

// Recording returns a run's. Its history is as the run saw it, unless some of that has since been removed.
func (j *Journal) Recording(ctx context.Context, head Head) (r Recording, err error) {
	state, entries, err := j.Whole(ctx, head)
	for _, entry := range entries {
		r.Events = append(r.Events, entry.Event)
	}
	if err != nil || state.Start == nil {
		return r, err
	}
	if r.Spec, err = j.SpecOf(ctx, state.Request, *state.Start); err == nil {
		r.History, err = j.History(ctx, head, state.Start.Turns, r.Spec)
	}
	return r, err
}
