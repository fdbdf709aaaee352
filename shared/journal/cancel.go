package journal

import (
	"context"
	"time"

	"interlock/shared/actor"
	"interlock/shared/record"
	"interlock/shared/run"
)

// Cancel asks a run to stop, and fences out the worker that has it. The next
// worker settles what was in flight and ends it. A run that is ending anyway is left alone.
func (j *Journal) Cancel(ctx context.Context, caller actor.Actor, id string, now time.Time) (view run.View, err error) {
	err = contend(func() error {
		head, err := j.HeadFor(ctx, caller, id)
		if err != nil {
			return err
		}
		if head.Result != nil {
			view = *head.Result
			return nil
		}
		state, err := j.Load(ctx, head)
		if view = state.View(); err != nil || state.Stopping != nil {
			return err
		}
		event := run.Event{At: now, Stopping: &run.Ending{Reason: run.Cancelled}}
		if state.Apply(event) != nil {
			return record.Corrupt(headKey(id))
		}
		view = state.View()
		_, _, err = j.Commit(ctx, head, Change{State: state, Events: []run.Event{event}, Due: now, Now: now})
		return err
	})
	return view, err
}
