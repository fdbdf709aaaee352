package worker

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/core"
	"interlock/internal/domain/quota"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/journal"
)

// hold makes every event durable and takes the lease. It comes before anything that costs money or acts on the world.
func (s *session) hold(ctx context.Context) error {
	if uncommitted, _ := s.run.Uncommitted(); s.head.Lease != nil && !uncommitted {
		return nil
	}
	return s.commit(ctx, s.leased())
}

// leased holds the run until the invocation's deadline. That is worked out once, since a due time that moves at all rewrites the index.
func (s *session) leased() journal.Change {
	s.leasedUntil = cmp.Or(s.leasedUntil, s.Now().Add(s.life.left()))
	return journal.Change{Lease: &journal.Lease{Until: s.leasedUntil, Holder: s.holder, Boot: s.Boot}, Standing: quota.Working, Due: s.leasedUntil}
}

func (s *session) commit(ctx context.Context, change journal.Change) error {
	return s.store(ctx, change, s.run.Ready(s.Now(), nil))
}

// store commits what the machine has ready, with a change to the run's lease, places and due time.
func (s *session) store(ctx context.Context, change journal.Change, ready core.Ready) error {
	change.State, change.Events, change.Turn = s.run.State, ready.Events, ready.Turn
	change.Now, change.Retention = s.Now(), s.run.Gate().Retention()
	change.Standing = cmp.Or(change.Standing, quota.Out)
	change.Reservation.Release = ready.Released
	if grant := ready.Grant; grant != nil {
		change.Reservation.Take, change.Reservation.Approved = grant.Charges, grant.ApprovedBy != ""
	}
	if !ready.Idle {
		change.IdleAfter = 0
	}
	carried := ready.Use // Most runs write their counts once, as they let go.
	if change.Lease == nil || !s.Quotas.Negligible(ready.Use) {
		change.Metered, carried = journal.Metered{Quotas: s.Quotas, Use: ready.Use}, nil
		s.counts++
	}
	if err := s.report(ctx, &change); err != nil {
		return fmt.Errorf("listing the run's actions: %w", err)
	}
	head, successor, err := s.Journal.Commit(ctx, s.head, change)
	if err != nil {
		return fmt.Errorf("committing the run: %w", err)
	}
	steppedAside := change.Standing != quota.Working && s.head.Places != quota.Places{}
	s.head, s.due = head, change.Due
	s.run.Advance(ready, carried)
	s.observe(ready.Events)
	if successor != "" {
		s.Wake(ctx, successor)
	}
	if steppedAside {
		s.callNext(ctx)
	}
	return nil
}

// report adds to a commit that stops or follows up a run its actions, and their announcement.
func (s *session) report(ctx context.Context, change *journal.Change) error {
	state := s.run.State
	if state.Ending == nil && !slices.ContainsFunc(change.Events, func(e run.Event) bool { return e.Parked != nil || e.Held != nil || e.Settled != nil }) {
		return nil
	}
	now, err := s.Viewer().Actions(ctx, state)
	if err != nil {
		return err
	}
	var was []actions.Entry
	if result := s.head.Result; result != nil && result.Actions != nil {
		was, now = result.Actions, result.Actions
		for _, event := range change.Events {
			if event.Settled != nil || event.Referred != nil {
				now = actions.Revise(now, state.ActionsOf(state.CallOf(event), s.Tools)...)
			}
		}
	}
	change.Actions = now
	if s.Publish != nil { // Where nobody listens, this spares the commit that would empty the outbox.
		change.Announcements = views.Announce(state, change.Events, was, now)
	}
	return nil
}

// observe comes after a commit, so that work which was fenced out is never reported, and none is reported twice.
func (s *session) observe(committed []run.Event) {
	for i := 0; i < len(committed) && s.Observe != nil; i++ {
		if ended, err := s.spans.Add(committed[i]); err == nil && len(ended) > 0 {
			s.Observe(ended)
		}
	}
}

// callNext follows a commit that gave up a place in line, or began to wait in one. It may fail, since a run that waits is also due.
func (s *session) callNext(ctx context.Context) {
	if err := s.Journal.Limits.CallNext(ctx, s.head, quota.ShareOf(s.Workers), s.Now(), s.Queue.Wake); err != nil {
		s.Log.Warn("the next run in line was not woken; the sweep will wake it", "run_id", s.head.ID, "error", err)
	}
}
