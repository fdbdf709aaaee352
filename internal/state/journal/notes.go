package journal

import (
	"context"

	"interlock/internal/domain/notes"
	"interlock/internal/domain/run"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
)

const notesPrefix = "notes#"

func notesKey(head Head) store.Key {
	return store.Key{Partition: notesPrefix + head.scoped(head.Agent), Sort: "notes"}
}

// Get returns what a run's agent remembers of its caller.
func (j Notes) Get(ctx context.Context, head Head) (notes.Notes, error) {
	all, _, err := j.read(ctx, head)
	return all, err
}

// read takes damaged notes for none, since they are not worth failing every run for.
func (j Notes) read(ctx context.Context, head Head) (notes.Notes, string, error) {
	all, rev, err := record.Get[notes.Notes](ctx, j.table, notesKey(head))
	if record.Damaged(err) {
		return nil, rev, nil
	}
	return all, rev, err
}

// apply adds to a commit what its events change. So a note is saved once, and never by a worker that an erasure has fenced out.
func (j Notes) apply(ctx context.Context, tx *transaction, head *Head, events []run.Event) error {
	var changes []notes.Change
	for _, event := range events {
		if event.Noted != nil {
			changes = append(changes, *event.Noted)
		}
	}
	if len(changes) == 0 {
		return nil
	}
	all, rev, err := j.read(ctx, *head)
	for _, change := range changes {
		all = all.With(change)
	}
	head.Noted = true
	put(tx, notesKey(*head), rev, all)
	return err
}

func (j Notes) expire(ctx context.Context, head Head) error {
	if !head.Noted {
		return nil
	}
	return record.Contend(ctx, func() error {
		all, rev, err := j.read(ctx, head)
		if err != nil {
			return err
		}
		_, others := all.Split(head.ID)
		return record.Replace(ctx, j.table, notesKey(head), rev, others)
	})
}
