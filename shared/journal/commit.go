package journal

import (
	"context"
	"errors"
	"time"

	"interlock/shared/news"
	"interlock/shared/run"
	"interlock/shared/store"
)

// Change is one commit to a run.
type Change struct {
	// State already has Events applied, except for a grant at their end, which holds only if the commit does.
	State  *run.State
	Events []run.Event
	// Lease is nil when the worker lets go.
	Lease *Lease
	Due   time.Time
	Now   time.Time
	// Turn is what later runs of the conversation will see of this one. It is
	// set when the run parks or ends.
	Turn *Turn
	// Child is a sub-agent's request, which is accepted with this commit or not at all.
	Child *run.Request
	// News is kept in the head until it has been published, in place of any that has not.
	News *news.Item
	// Retention is how long the run keeps its content, if this commit ends it.
	Retention time.Duration

	Reservation Reservation
	Metered     Metered
}

// Commit appends events and moves the head, if nobody has moved it since it was
// read; otherwise it returns store.ErrConflict. successor is a run to wake: the next in
// a conversation, a new sub-agent's, or the parent of one that has stopped working.
func (j *Journal) Commit(ctx context.Context, from Head, change Change) (to Head, successor string, err error) {
	fenced := false
	err = contend(func() (err error) {
		if to, successor, err = j.commit(ctx, from, change); !errors.Is(err, store.ErrConflict) {
			return err
		}
		// Losing a race for the conversation or a count is no reason to throw a paid reply away.
		current, readErr := j.table.Get(ctx, headKey(from.ID))
		if fenced = current.Rev != from.rev; fenced || readErr != nil {
			return readErr
		}
		return err
	})
	if err == nil && fenced {
		err = store.ErrConflict
	}
	return to, successor, err
}

func (j *Journal) commit(ctx context.Context, from Head, change Change) (to Head, successor string, err error) {
	to = from
	to.Seq += len(change.Events)
	to.Status, to.Lease, to.Marks = change.State.Status(), change.Lease, from.Marks.with(change)
	if change.News != nil {
		to.notify(Notice{News: change.News})
	}
	ending := to.Status == run.Done && from.Result == nil
	if ending {
		result := change.State.View()
		to.Reason, to.Lease = result.Reason, nil
		result.Summary = to.Summary
		if to.Result, to.RemoveAt = &result, change.Now.Add(change.Retention); to.Erasing {
			to.RemoveAt = change.Now
		}
	}

	tx := &transaction{table: j.table}
	if ending || change.Turn != nil {
		if successor, err = j.leaveConversation(ctx, tx, &to, change.Turn); err != nil {
			return to, "", err
		}
	}
	if change.Child != nil {
		successor = accept(ctx, tx, run.Event{At: change.Now, Accepted: change.Child}, true).ID
	} else if to.ParentID != "" && to.Status != from.Status && to.Status != run.Running {
		successor = to.ParentID
	}
	if err := j.count(ctx, tx, to.Caller, change.Metered, change.Now); err != nil {
		return to, "", err
	}
	if err := reserve(ctx, tx, change.Reservation); err != nil {
		return to, "", err
	}
	syncApprovals(ctx, tx, &to, change)
	to.dueBy(change.Due, change.Now)
	if len(change.Events) > 0 {
		put(ctx, tx, batchKey(to.ID, to.Seq), store.Any, batch(change.Events))
		syncEffects(ctx, tx, &to, change)
	}
	tx.putHead(ctx, &to)
	return to, successor, tx.commit(ctx)
}

// Hasten makes an ended run due, if it has an uncertain effect to follow up. Any other run keeps its own time.
func (j *Journal) Hasten(ctx context.Context, id string, due time.Time) error {
	return contend(func() error {
		head, err := j.Head(ctx, id)
		if err != nil || head.Result == nil || len(head.Approvals) == 0 {
			return err
		}
		head.Due = due
		return j.saveHead(ctx, &head)
	})
}

// Shelve stops the sweep from waking a run whose head cannot be read, and leaves the head as it is.
func (j *Journal) Shelve(ctx context.Context, id string) error {
	item, err := j.table.Get(ctx, headKey(id))
	if err != nil || item.Due.IsZero() {
		return err
	}
	write := store.Write{Item: item, IfRev: item.Rev}
	write.Rev, write.Due = item.Rev+".shelved", time.Time{}
	return j.table.Commit(ctx, write)
}
