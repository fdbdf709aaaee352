package worker

import (
	"context"
	"time"

	"interlock/internal/domain/views"
	"interlock/internal/state/record"
	"interlock/shared/contract"
)

// forgetRetry is how soon a tool that did not forget an entry is asked again.
const forgetRetry = time.Hour

// remove takes an ended run as far towards erasure as its retention, or an order, allows.
func (s *session) remove(ctx context.Context) error {
	tombstone, err := s.Journal.Retention.Tombstone(ctx, s.head, s.Tools)
	if err != nil && !record.Damaged(err) {
		return err
	}
	s.head, err = s.Journal.Retention.Expire(ctx, s.head, tombstone)
	if err != nil {
		return err
	}
	if err := s.removeOutside(ctx); err != nil {
		return err
	}
	switch {
	case !s.head.Erasing && s.Now().Before(tombstone.Until):
		s.head, err = s.Journal.Retention.Postpone(ctx, s.head, tombstone.Until)
	case !s.forget(ctx, tombstone.Writes):
		s.head, err = s.Journal.Retention.Postpone(ctx, s.head, s.Now().Add(forgetRetry))
	default:
		s.head, err = s.Journal.Retention.Erase(ctx, s.head, tombstone)
	}
	return err
}

// removeOutside removes what a run has outside its table.
func (s *session) removeOutside(ctx context.Context) error {
	err := s.Drafts.Forget(ctx, s.head.ID)
	if err == nil && s.head.Attached {
		err = s.Attachments.Remove(ctx, s.head.ID)
	}
	return err
}

// forget reports whether every tool that is still deployed has stripped its entries.
func (s *session) forget(ctx context.Context, writes []views.LedgerWrite) (all bool) {
	all = true
	for _, write := range writes {
		if _, deployed := s.Tools[write.Tool]; !deployed {
			continue
		}
		callCtx, cancel := context.WithTimeout(ctx, invokeOverhead)
		response, err := s.send(callCtx, contract.Request{Op: contract.Forget, Tool: write.Tool, Call: write.Call, Ticket: &write.Ticket, Actor: s.head.Caller})
		cancel()
		if err != nil || response.Status != contract.Succeeded {
			s.Log.Error("a ledger entry was not erased; the run will try again", "run_id", s.head.ID, "tool", write.Tool)
			all = false
		}
	}
	return all
}
