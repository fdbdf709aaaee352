package worker

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"interlock/internal/domain/core"
	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/internal/state/record"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// watcher takes a person's word on an uncertain write to its tool, and now and then asks the tools about whatever can still change.
type watcher struct{ *session }

// followUp looks after the writes of a run that has ended.
func (w watcher) followUp(ctx context.Context) error {
	asking := len(w.head.Approvals) > 0
	due := (!w.head.FollowAt.IsZero() && !w.Now().Before(w.head.FollowAt)) || (asking && !w.Now().Before(w.head.Due))
	if !asking && !due {
		return nil
	}
	switch err := w.load(ctx); {
	case record.Damaged(err) && asking:
		return w.salvage(ctx, fault.From(err))
	case record.Damaged(err):
		w.Log.Error("an effect can no longer be watched, because its run is damaged", "run_id", w.head.ID)
		return w.Journal.FollowUpAt(ctx, w.head.ID, time.Time{}, w.Now())
	case err != nil:
		return err
	}
	if err := w.watch(ctx, w.run.Watched(), due); err != nil {
		return err
	}
	changed, _ := w.run.Uncommitted()
	if !changed && !due {
		w.due = cmp.Or(w.head.FollowAt, w.run.FollowUpAt(w.Now()))
		return nil
	}
	err := w.commit(ctx, journal.Change{Due: w.run.FollowUpAt(w.Now())})
	if err == nil && changed && w.head.ParentID != "" {
		w.tellParent(ctx)
	}
	return err
}

// watch asks after calls if that is due, and otherwise only after those that a person has answered for.
func (w watcher) watch(ctx context.Context, calls []*run.Call, due bool) (err error) {
	for _, call := range calls {
		found, request := core.LookedUp{Call: call}, w.run.State.RequestAbout(contract.Reconcile, call)
		request.Ticket = call.Ticket()
		if call.Referred() {
			request.Approval = call.Referral.ID
			found.Decision, err = w.Decisions.Get(ctx, call.Referral.ID)
		}
		switch {
		case err != nil, found.Decision == nil && !due:
		case call.Return != nil:
			err = w.watchChild(ctx, call)
		default:
			found.Answer = w.invokeFor(ctx, call, request)
			if found.Changes() {
				err = w.take(ctx, found)
			}
		}
		if err != nil {
			return fmt.Errorf("watching an effect: %w", err)
		}
	}
	return nil
}

func (w watcher) watchChild(ctx context.Context, call *run.Call) error {
	var state *run.State
	child, err := w.Journal.Head(ctx, call.Child)
	if err == nil {
		state, err = w.Journal.Load(ctx, child)
	}
	if fault.Transient(err) {
		return err
	}
	if err != nil || child.Result == nil {
		return nil //nolint:nilerr // A run that is damaged or gone has nothing more to say.
	}
	return w.take(ctx, core.Returned{Call: call, View: *child.Result, State: state})
}

// take first restores what an ended run froze, which a new event needs to be redacted and to reach the conversation.
func (w watcher) take(ctx context.Context, in core.Input) error {
	if start := w.run.State.Start; start != nil && w.run.Spec.Model == "" {
		if err := w.restore(ctx, *start); err != nil && !record.Damaged(err) { // It will not ask the model again.
			return err
		}
	}
	w.step(in)
	return nil
}

// tellParent may fail, since the parent follows up its sub-agents by itself too.
func (w watcher) tellParent(ctx context.Context) {
	if err := w.Journal.FollowUpAt(ctx, w.head.ParentID, w.Now(), w.Now()); err != nil {
		w.Log.Warn("the parent was not told; it will look for itself", "run_id", w.head.ID, "error", err)
	}
	w.Wake(ctx, w.head.ParentID)
}
