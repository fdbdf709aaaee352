package journal

import (
	"context"
	"errors"
	"slices"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/quota"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
)

// Change is one commit to a run.
type Change struct {
	// State already has Events applied, except for a grant at their end, which holds only if the commit does.
	State  *run.State
	Events []run.Event
	// Lease is nil when the worker lets go.
	Lease    *Lease
	Standing quota.Standing
	Due      time.Time
	Now      time.Time
	// Turn is what later runs of the conversation will see of this one. It is
	// set when the run parks or ends, and when an action changes after that.
	Turn *run.Turn
	// Child is a sub-agent's request, which is accepted with this commit or not at all.
	Child *run.Request
	// IdleAfter is set if the events after that number, up to these, are one more try that changed nothing.
	IdleAfter int
	// Actions are the run's, if this commit ends it or comes later. Nil leaves them as they are.
	Actions []actions.Entry
	// Announcements are kept in the outbox until they have been published, in place of any of their kinds that have not.
	Announcements []views.Announcement
	// Retention is how long the run keeps its content, from its end or its last turn.
	Retention time.Duration

	Reservation Reservation
	Metered     Metered
}

// Commit appends events and moves the head, if nobody has moved it since it was
// read; otherwise it returns store.ErrConflict. successor is a run to wake: the next in
// a conversation, a new sub-agent's, or the parent of one that has stopped working or gone on.
func (j Runs) Commit(ctx context.Context, from Head, change Change) (to Head, successor string, err error) {
	fenced, ceilings := false, newTally(j.table)
	err = record.Contend(ctx, func() (err error) {
		to, successor, err = j.commit(ctx, from, change, ceilings)
		if !errors.Is(err, store.ErrConflict) {
			return err
		}
		ceilings = ceilings.again()
		// Losing a race for the conversation or a count is no reason to throw a paid reply away.
		current, readErr := j.table.Get(ctx, headKey(from.ID))
		fenced = current.Rev != from.rev
		if fenced || readErr != nil {
			return readErr
		}
		return err
	})
	if err == nil && fenced {
		err = store.ErrConflict
	}
	return to, successor, err
}

func (j Runs) commit(ctx context.Context, from Head, change Change, ceilings *tally) (to Head, successor string, err error) {
	to = from
	to.Seq += len(change.Events)
	to.Status, to.Lease, to.Tags = change.State.Status(), change.Lease, from.Tags.With(change.State, change.Events)
	if change.IdleAfter > 0 && change.IdleAfter < to.Seq {
		to.Idle = from.Idle.with(Gap{After: change.IdleAfter, Last: to.Seq})
	}
	for _, announcement := range change.Announcements {
		to.enqueue(OutboxEntry{Announcement: &announcement})
	}
	ending := to.Status == run.Done && from.Result == nil
	if ending || (to.Status == run.Waiting && from.Status != run.Waiting) {
		to.StoppedAt = change.Now
	}
	if to.Status == run.Done {
		to.conclude(change)
	}

	tx := &transaction{part: part(j)}
	successor, err = Conversations(j).converse(ctx, tx, &to, change, ending || change.Turn != nil)
	if err != nil {
		return to, "", err
	}
	if ending && to.HandsOff() {
		put(tx, handOffKey(to), store.Any, to.ID)
	}
	if to.Direct && change.Turn != nil {
		leaveTrace(tx, to, *change.Turn)
	}
	if change.Child != nil {
		child := newHead(*change.Child, change.Now, true)
		child.Lane = to.Lane
		accept(tx, &child, run.Event{At: change.Now, Accepted: change.Child})
		successor = child.ID
	} else if to.ParentID != "" && concernsParent(from, to, change.Events) {
		successor = to.ParentID
	}
	if err := ceilings.reserve(ctx, tx, change.Reservation); err != nil {
		return to, "", err
	}
	if err := Notes(j).apply(ctx, tx, &to, change.Events); err != nil {
		return to, "", err
	}
	stand(tx, &to, change.Standing, change.Now)
	if err := Approvals(j).sync(ctx, tx, &to, change); err != nil {
		return to, "", err
	}
	syncHeld(tx, from, to)
	to.dueBy(change.Due, change.Now)
	if len(change.Events) > 0 {
		extend(tx, &to, withoutSummaries(change.Events))
		syncEffects(tx, &to, change)
	}
	tx.putHead(&to)
	if err := Limits(j).count(ctx, tx, to, change.Metered, change.Now); err != nil {
		return to, "", err
	}
	return to, successor, tx.commit(ctx, to.ID)
}

// concernsParent reports whether a sub-agent's run has ended, or has begun or ceased to wait.
func concernsParent(from, to Head, events []run.Event) bool {
	return (to.Status != from.Status && (to.Status != run.Running || from.Status == run.Waiting)) ||
		slices.ContainsFunc(events, func(e run.Event) bool { return e.Parked != nil })
}

// conclude stores a run's result. Of one that is there already, only the actions can change.
func (h *Head) conclude(change Change) {
	if h.Result == nil || change.Turn != nil {
		h.RemoveAt = change.Now.Add(change.Retention)
	}
	if h.Erasing {
		h.RemoveAt = change.Now
	}
	var result run.View
	if h.Result != nil {
		result = *h.Result
	} else {
		result = change.State.View()
		h.Reason = result.Reason
		result.Summary = h.Summary
	}
	if change.Actions != nil {
		result.Actions = change.Actions
	}
	h.Result, h.Lease, h.Made, h.FollowAt = &result, nil, nil, change.Due
}
