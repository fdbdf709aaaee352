package journal

import (
	"context"

	"interlock/internal/domain/run"
)

// Recording returns a run's. Its history is as the run saw it, unless some of that has since been removed.
func (j Runs) Recording(ctx context.Context, head Head) (r run.Recording, err error) {
	state, entries, err := j.Whole(ctx, head)
	r.Events = EventsOf(entries)
	if err != nil || state.Start == nil {
		return r, err
	}
	r.Spec, err = Specs(j).Of(ctx, state.Request, *state.Start)
	if err == nil {
		r.History, err = Conversations(j).History(ctx, head, state.Start.Turns, r.Spec)
	}
	return r, err
}
