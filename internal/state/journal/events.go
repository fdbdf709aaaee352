package journal

import (
	"context"
	"encoding/json"

	"interlock/internal/domain/run"
	"interlock/internal/state/record"
	"interlock/shared/fault"
)

// Load folds a run's events, up to its head. With an error it also returns
// the state of as many as could be read.
func (j Runs) Load(ctx context.Context, head Head) (*run.State, error) {
	state, _, err := j.Resume(ctx, head)
	return state, err
}

// Resume is Load, and also returns the events that it folded. It does not read the idle tries of an outage.
func (j Runs) Resume(ctx context.Context, head Head) (*run.State, []Entry, error) {
	var entries []Entry
	after := 0
	for _, idle := range head.Idle.Skipped {
		some, err := j.Events(ctx, head, after, idle.After-after)
		entries, after = append(entries, some...), idle.Last
		if err != nil {
			return fold(head, entries, head.Idle.Skipped, err)
		}
	}
	rest, err := j.read(ctx, head, after, 0)
	return fold(head, append(entries, rest...), head.Idle.Skipped, err)
}

// Request reads no more of a run than what was asked. It is zero once that has been removed.
func (j Runs) Request(ctx context.Context, head Head) (_ run.Request, err error) {
	first := batch{{}}
	switch {
	case head.Removed != "":
	case head.batched() > 0:
		first, _, err = record.Get[batch](ctx, j.table, batchKey(head.ID, 1))
	case len(head.Tail) == 0 || json.Unmarshal(head.Tail[0], &first[0]) != nil:
		err = record.Corrupt(headKey(head.ID))
	}
	if err != nil || len(first) == 0 || first[0].Accepted == nil {
		return run.Request{}, err
	}
	return *first[0].Accepted, nil
}

// Whole is Resume with every event.
func (j Runs) Whole(ctx context.Context, head Head) (*run.State, []Entry, error) {
	entries, err := j.read(ctx, head, 0, 0)
	return fold(head, entries, nil, err)
}

// fold requires that no event is missing but those that were skipped. readErr is why there are no more entries.
func fold(head Head, entries []Entry, skipped []Gap, readErr error) (*run.State, []Entry, error) {
	state, last := &run.State{}, 0
	for i, entry := range entries {
		for _, gap := range skipped {
			last = gap.skip(last)
		}
		if entry.Seq != head.Gap.skip(last)+1 || state.Apply(entry.Event) != nil {
			return state, entries[:i], record.Corrupt(batchKey(head.ID, entry.Seq))
		}
		last = entry.Seq
	}
	if readErr == nil && (last == 0 || last != head.Seq) {
		return state, entries, record.Corrupt(headKey(head.ID))
	}
	return state, entries, readErr
}

// Entry is an event and its place in the journal, counted from 1.
type Entry struct {
	Seq int
	run.Event
}

// Events returns up to limit events that follow the one numbered after.
func (j Runs) Events(ctx context.Context, head Head, after, limit int) ([]Entry, error) {
	entries, err := j.read(ctx, head, after, limit)
	return entries[:min(limit, len(entries))], err
}

// Readable says why a run's journal cannot be read, if it has been removed.
func (h Head) Readable() error {
	if h.Removed != "" {
		return fault.New(fault.NotFound, fault.CodeRunRemoved, "the run's journal has been removed (%s)", h.Removed)
	}
	return nil
}

func (j Runs) read(ctx context.Context, head Head, after, maxBatches int) (entries []Entry, err error) {
	if err := head.Readable(); err != nil {
		return nil, err
	}
	err = j.stored(ctx, head, head.Gap.skip(after), maxBatches, func(entry Entry) error {
		err := Conversations(j).restoreSummary(ctx, head, entry)
		if err == nil {
			entries = append(entries, entry)
		}
		return err
	})
	return entries, err
}

// EventsOf returns the events of some entries.
func EventsOf(entries []Entry) (events []run.Event) {
	for _, entry := range entries {
		events = append(events, entry.Event)
	}
	return events
}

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
