package journal

import (
	"context"
	"fmt"

	"interlock/internal/domain/run"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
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
func (j Runs) Request(ctx context.Context, id string) (run.Request, error) {
	first, _, err := record.Get[batch](ctx, j.table, batchKey(id, 1))
	if len(first) == 0 || first[0].Accepted == nil {
		return run.Request{}, err
	}
	return *first[0].Accepted, err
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

func (j Runs) read(ctx context.Context, head Head, after, maxBatches int) ([]Entry, error) {
	if err := head.Readable(); err != nil {
		return nil, err
	}
	after = head.Gap.skip(after)
	from := batchKey(head.ID, after)
	items, err := j.table.Range(ctx, store.Query{Partition: from.Partition, Prefix: eventPrefix, After: from.Sort, Limit: maxBatches})
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, item := range items {
		var last int
		if _, err := fmt.Sscanf(item.Sort, eventPrefix+"%d", &last); err != nil {
			return entries, record.Corrupt(item.Key)
		}
		if last > head.Seq {
			break // Committed since the head was read.
		}
		events, err := record.Decode[batch](ctx, j.table, item)
		if err != nil && (!record.Damaged(err) || !head.Gap.holds(last)) {
			return entries, err
		}
		for i, event := range events {
			entry := Entry{Seq: last - len(events) + 1 + i, Event: event}
			if entry.Seq <= after || head.Gap.holds(entry.Seq) {
				continue
			}
			if err := Conversations(j).restoreSummary(ctx, head, entry); err != nil {
				return entries, err
			}
			entries = append(entries, entry)
		}
	}
	return entries, nil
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
