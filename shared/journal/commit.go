package journal

import (
	"context"
	"errors"
	"time"

	"interlock/shared/fault"
	"interlock/shared/model"
	"interlock/shared/run"
	"interlock/shared/store"
)

// Change is one commit to a run.
type Change struct {
	// State already has Events applied.
	State  *run.State
	Events []run.Event
	// Lease is nil when the worker lets go.
	Lease *Lease
	Due   time.Time
	// Turn is what later runs of the conversation will see of this one. It is
	// set when the run parks or ends.
	Turn []model.Message
}

// Commit appends events and moves the head, if nobody has moved it since it was
// read; otherwise it returns store.ErrConflict. If the run gave up its place in
// a conversation, successor is the run to wake.
func (j *Journal) Commit(ctx context.Context, from Head, change Change) (to Head, successor string, err error) {
	fenced := false
	err = contend(func() (err error) {
		if to, successor, err = j.commit(ctx, from, change); !errors.Is(err, store.ErrConflict) {
			return err
		}
		// Losing a race for the conversation is no reason to throw a paid reply away.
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
	to.Status, to.Lease, to.Due = change.State.Status(), change.Lease, change.Due
	if to.Status == run.Done {
		result := change.State.View()
		to.Reason, to.Lease, to.Due = result.Reason, nil, time.Time{}
		result.Summary = to.Summary
		to.Result = &result
	}

	tx := &transaction{table: j.table}
	if to.Status == run.Done || change.Turn != nil {
		if successor, err = j.leaveConversation(ctx, tx, to, change.Turn); err != nil {
			return to, "", err
		}
	}
	to.Approvals = syncApprovals(ctx, tx, from, change.State.Approvals())
	if len(change.Events) > 0 {
		put(ctx, tx, batchKey(to.ID, to.Seq), store.Any, batch(change.Events))
	}
	tx.putHead(ctx, &to)
	return to, successor, tx.commit(ctx)
}

// Abandon ends a run whose records cannot be read, with what is known of it so
// far. Its events stay as they are, for whoever can read them.
func (j *Journal) Abandon(ctx context.Context, head Head, known run.State, cause *fault.Error) (successor string, err error) {
	known.Ending = &run.Ending{Reason: run.Failed, Error: cause}
	_, successor, err = j.Commit(ctx, head, Change{State: &known})
	return successor, err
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
