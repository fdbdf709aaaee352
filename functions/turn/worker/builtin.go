package worker

import (
	"context"
	"fmt"

	"interlock/internal/domain/core"
	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/shared/fault"
)

// readOwn returns as much as can be read of one of the caller's runs. Its error is only one that may pass.
func (s *session) readOwn(ctx context.Context, id string) (journal.Head, *run.State, error) {
	state := &run.State{}
	head, err := s.Journal.HeadFor(ctx, s.head.Caller, id)
	if err == nil {
		state, err = s.Journal.Load(ctx, head)
	}
	if fault.Transient(err) {
		return head, state, fmt.Errorf("reading another of the caller's runs: %w", err)
	}
	return head, state, nil
}

// fetch reaches no run but this one, those of its conversation and, from a direct call, other direct calls, whatever ID the model gives.
func (d *driver) fetch(ctx context.Context, fetch core.Fetch) error {
	from := d.run.State
	if fetch.RunID != d.head.ID {
		head, state, err := d.readOwn(ctx, fetch.RunID)
		if err != nil {
			return err
		}
		from = nil
		if (head.Direct && d.head.Direct) || (head.ConversationID != "" && head.ConversationID == d.head.ConversationID) {
			from = state
		}
	}
	d.step(core.Fetched{Fetch: fetch, From: from})
	return nil
}

func (d *driver) repeat(ctx context.Context, repeat core.Repeat) error {
	found := core.Repeated{Repeat: repeat}
	for _, id := range repeat.RunIDs {
		_, state, err := d.readOwn(ctx, id)
		if err != nil {
			return err
		}
		found.Runs = append(found.Runs, state)
	}
	d.step(found)
	return nil
}

// withdraw commits to another of the caller's runs, and is safe to repeat.
func (d *driver) withdraw(ctx context.Context, withdraw core.Withdraw) error {
	if err := d.hold(ctx); err != nil {
		return err
	}
	var target *run.Call
	approval, err := d.Journal.Approvals.Get(ctx, d.head.Caller.Tenant, withdraw.ApprovalID)
	if err == nil && approval.RunID != d.head.ID {
		target, err = d.Journal.Withdraw(ctx, d.head.Caller, approval, d.Now())
	}
	if fault.Transient(err) {
		return fmt.Errorf("withdrawing an action: %w", err)
	}
	if target != nil {
		d.Wake(ctx, approval.RunID)
	}
	d.step(core.Withdrew{Withdraw: withdraw, Target: target})
	return nil
}

func (d *driver) recall(ctx context.Context, recall core.Recall) error {
	if err := d.hold(ctx); err != nil {
		return err
	}
	all, err := d.Journal.Notes.Get(ctx, d.head)
	if err != nil {
		return fmt.Errorf("reading the notes about the caller: %w", err)
	}
	d.step(core.Recalled{Call: recall.Call, Notes: all})
	return nil
}
