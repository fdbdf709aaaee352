package journal

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"interlock/internal/base/parallel"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/record"
	"interlock/shared/contract"
)

// Made is Effects by when they were made. The index is by when they were asked for, which can be as much as an age before.
func (j Index) Made(ctx context.Context, f Filter, status contract.Status, age time.Duration) (effects []views.Effect, next string, err error) {
	wider := f
	if !f.Since.IsZero() {
		wider.Since = time.Unix(0, max(0, f.Since.Add(-age).UnixNano()))
	}
	effects, next, err = j.Effects(ctx, wider, status)
	return slices.DeleteFunc(effects, func(e views.Effect) bool {
		at := cmp.Or(e.MadeAt, e.At)
		return at.Before(f.Since) || (!f.Until.IsZero() && !at.Before(f.Until))
	}), next, err
}

// oncePerRun returns a loader for each run of some effects, which reads it once however many of them it made.
func oncePerRun[T any](effects []views.Effect, load func(id string) (T, error)) map[string]func() (T, error) {
	loaders := map[string]func() (T, error){}
	for _, e := range effects {
		loaders[e.RunID] = sync.OnceValues(func() (T, error) { return load(e.RunID) })
	}
	return loaders
}

// Entries adds to some effects what their runs' audits say.
func (v Viewer) Entries(ctx context.Context, effects []views.Effect) ([]views.Entry, error) {
	tombstones := oncePerRun(effects, func(id string) (Tombstone, error) {
		head, err := v.Head(ctx, id)
		if err != nil {
			return Tombstone{}, err
		}
		return v.Retention.Tombstone(ctx, head, v.Tools)
	})
	return parallel.Map(ctx, effects, func(ctx context.Context, e views.Effect) (views.Entry, error) {
		tombstone, err := tombstones[e.RunID]()
		entry := views.EntryOf(e, tombstone.Audit, v.Tools[e.Tool])
		if err == nil && v.Tools[contract.UndoOf(e.Tool)].IsCompensation() {
			entry.UndoneBy, err = v.undoneBy(ctx, e.ID)
		}
		if record.Unreadable(err) { // It is still listed, with what can be read of it.
			err = nil
		}
		return entry, err
	})
}

func (v Viewer) undoneBy(ctx context.Context, effect string) (string, error) {
	ordered, err := v.Compensations(ctx, effect)
	for _, view := range slices.Backward(ordered) {
		if view.Reason == run.FinalAnswer {
			return view.ID, err
		}
	}
	return "", err
}

// States loads the runs of some effects. One that is removed or damaged has as much as could be read.
func (j Runs) States(ctx context.Context, effects []views.Effect) ([]*run.State, error) {
	states := oncePerRun(effects, func(id string) (*run.State, error) {
		state := &run.State{}
		head, err := j.Head(ctx, id)
		if err == nil && head.Removed == "" {
			state, err = j.Load(ctx, head)
		}
		if record.Unreadable(err) {
			err = nil
		}
		return state, err
	})
	return parallel.Map(ctx, effects, func(_ context.Context, e views.Effect) (*run.State, error) { return states[e.RunID]() })
}

// RunRulings is what one run put to policy. Lost is set if its journal is removed or cannot be read.
type RunRulings struct {
	Calls []views.Ruled
	Lost  bool
}

// Rulings returns those of some runs.
func (v Viewer) Rulings(ctx context.Context, runs []Accepted) ([]RunRulings, error) {
	return parallel.Map(ctx, runs, func(ctx context.Context, a Accepted) (RunRulings, error) {
		var entries []Entry
		head, err := v.Head(ctx, a.ID)
		if err == nil && head.Removed == "" {
			_, entries, err = v.Resume(ctx, head)
		}
		if record.Unreadable(err) || head.Removed != "" || head.Gap != (Gap{}) {
			return RunRulings{Lost: true}, nil
		} else if err != nil {
			return RunRulings{}, err
		}
		calls, err := views.Rulings(EventsOf(entries), v.Tools)
		return RunRulings{Calls: calls}, err
	})
}
