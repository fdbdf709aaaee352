// Package journal owns the runs table: each run's events and head, the order of
// conversations, frozen specs, and the approvals that runs are waiting for.
package journal

import (
	"context"
	"fmt"
	"strings"
	"time"

	"interlock/shared/actor"
	"interlock/shared/fault"
	"interlock/shared/record"
	"interlock/shared/run"
	"interlock/shared/store"
)

const (
	runPrefix   = "run#"
	eventPrefix = "events#"
)

// Journal reads and writes the runs table.
type Journal struct{ table store.Store }

// New returns the journal kept in table.
func New(table store.Store) *Journal { return &Journal{table: table} }

// Head is the small item that every commit moves. Its revision is the fence.
type Head struct {
	run.Summary
	Caller     actor.Actor `json:"caller"`
	BodyDigest string      `json:"body_digest"`
	// Seq is the number of events.
	Seq   int    `json:"seq"`
	Lease *Lease `json:"lease,omitempty"`
	// Due is when the sweep wakes the run. Every unfinished run has one.
	Due       time.Time      `json:"due,omitzero"`
	Approvals []openApproval `json:"approvals,omitempty"`
	// Result is the first and only answer.
	Result *run.View `json:"result,omitempty"`

	rev string
}

// Lease saves paying the model twice. Nothing rests on it for correctness.
type Lease struct {
	Until time.Time `json:"until"`
	// Boot is set by a local runtime, whose leases die with it.
	Boot string `json:"boot,omitempty"`
}

// batch is the events of one commit. It is keyed by the sequence number of its
// last, so that a range after n starts with the batch that holds n+1.
type batch []run.Event

func headKey(id string) store.Key { return store.Key{Partition: runPrefix + id, Sort: "head"} }

func batchKey(id string, last int) store.Key {
	return store.Key{Partition: runPrefix + id, Sort: fmt.Sprintf("%s%010d", eventPrefix, last)}
}

// Head returns a run's head.
func (j *Journal) Head(ctx context.Context, id string) (Head, error) {
	if !run.IsID(id) {
		return Head{}, errNoRun()
	}
	head, rev, err := record.Get[Head](ctx, j.table, headKey(id))
	if err == nil && rev == store.Absent {
		err = errNoRun()
	} else if err == nil && (head.ID != id || (head.Status == run.Done) != (head.Result != nil)) {
		err = record.Corrupt(headKey(id))
	}
	head.rev = rev
	return head, err
}

// HeadFor is Head for a caller, to whom anyone else's run does not exist.
func (j *Journal) HeadFor(ctx context.Context, caller actor.Actor, id string) (Head, error) {
	head, err := j.Head(ctx, id)
	if err == nil && !head.Caller.Is(caller) {
		return Head{}, errNoRun()
	}
	return head, err
}

func errNoRun() error { return fault.New(fault.NotFound, "run_not_found", "there is no such run") }

// Load folds a run's events, up to its head. With an error it also returns
// the state of as many as could be read.
func (j *Journal) Load(ctx context.Context, head Head) (*run.State, error) {
	state := &run.State{}
	entries, err := j.read(ctx, head, 0, 0)
	for _, entry := range entries {
		if state.Apply(entry.Event) != nil {
			return state, record.Corrupt(batchKey(head.ID, entry.Seq))
		}
	}
	if err == nil && (len(entries) == 0 || len(entries) != head.Seq) {
		err = record.Corrupt(headKey(head.ID))
	}
	return state, err
}

// View returns the stored result of a finished run, or the present state of another.
func (j *Journal) View(ctx context.Context, head Head) (run.View, error) {
	if head.Result != nil {
		return *head.Result, nil
	}
	state, err := j.Load(ctx, head)
	return state.View(), err
}

// Entry is an event and its place in the journal, counted from 1.
type Entry struct {
	Seq int
	run.Event
}

// Events returns up to limit events that follow the one numbered after.
func (j *Journal) Events(ctx context.Context, head Head, after, limit int) ([]Entry, error) {
	entries, err := j.read(ctx, head, after, limit)
	return entries[:min(limit, len(entries))], err
}

func (j *Journal) read(ctx context.Context, head Head, after, maxBatches int) ([]Entry, error) {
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
		if err != nil {
			return entries, err
		}
		for i, event := range events {
			if seq := last - len(events) + 1 + i; seq > after {
				entries = append(entries, Entry{Seq: seq, Event: event})
			}
		}
	}
	return entries, nil
}

// Due returns the IDs of the runs that should be woken by a time.
func (j *Journal) Due(ctx context.Context, by time.Time) ([]string, error) {
	keys, err := j.table.Due(ctx, by)
	var ids []string
	for _, key := range keys {
		if id, ok := strings.CutPrefix(key.Partition, runPrefix); ok {
			ids = append(ids, id)
		}
	}
	return ids, err
}
