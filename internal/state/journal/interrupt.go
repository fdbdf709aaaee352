package journal

import (
	"context"
	"slices"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/state/record"
	"interlock/shared/actor"
)

// Cancel asks a run to stop, and fences out the worker that has it. The next
// worker settles what was in flight and ends it. A run that is ending anyway is left alone. operator is empty unless one has stepped in.
func (j Runs) Cancel(ctx context.Context, caller actor.Actor, id, operator string, now time.Time) (Head, error) {
	return j.interrupt(ctx, caller, id, now, func(s *run.State) *run.Event {
		if s.Stopping != nil {
			return nil
		}
		return &run.Event{Stopping: &run.Ending{Reason: run.Cancelled, CancelledBy: operator}}
	})
}

// Withdraw takes back the call that one of a caller's approvals is about, unless it has ended, and returns it as it then is.
// The fence decides a race with the call's grant.
func (j Runs) Withdraw(ctx context.Context, caller actor.Actor, approval run.Approval, now time.Time) (found *run.Call, err error) {
	find := func(s *run.State) {
		for call := range s.AllCalls() {
			if call.RulingOn(approval.ID) != nil {
				found = call
			}
		}
	}
	head, err := j.interrupt(ctx, caller, approval.RunID, now, func(s *run.State) *run.Event {
		find(s)
		if found == nil || found.Outcome != nil || found.Withdrawn {
			return nil
		}
		return &run.Event{Call: found.Number, Withdrawn: &struct{}{}}
	})
	if err == nil && head.Result != nil {
		var state *run.State
		state, err = j.Load(ctx, head)
		find(state)
	}
	return found, err
}

// Join gives the call that a claim's open approval is about a later place in the order of requests, and reports whether it was still open.
func (j Runs) Join(ctx context.Context, caller actor.Actor, claim run.Claim, requestedAt, now time.Time) (open bool, err error) {
	head, err := j.interrupt(ctx, caller, claim.RunID, now, func(s *run.State) *run.Event {
		calls := s.Open()
		i := slices.IndexFunc(calls, func(call *run.Call) bool { return call.Approval() != nil && call.Approval().ID == claim.ApprovalID })
		open = i >= 0
		if !open || !requestedAt.After(s.PlaceOf(calls[i])) {
			return nil
		}
		return &run.Event{Call: calls[i].Number, Joined: &requestedAt}
	})
	return open && err == nil && head.Result == nil, err
}

// interrupt adds an event, if there is one to add, to a run that has not ended, and leaves the run due.
func (j Runs) interrupt(ctx context.Context, caller actor.Actor, id string, now time.Time, decide func(*run.State) *run.Event) (head Head, err error) {
	err = record.Contend(ctx, func() (err error) {
		head, err = j.HeadFor(ctx, caller, id)
		if err != nil || head.Result != nil {
			return err
		}
		state, err := j.Load(ctx, head)
		if err != nil {
			return err
		}
		event := decide(state)
		if event == nil {
			return nil
		}
		event.At = now
		if state.Apply(*event) != nil {
			return record.Corrupt(headKey(id))
		}
		head, _, err = j.Commit(ctx, head, Change{State: state, Events: []run.Event{*event}, Due: now, Now: now})
		return err
	})
	return head, err
}
