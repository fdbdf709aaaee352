package routes

import (
	"context"

	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/internal/state/record"
	"interlock/shared/client/api"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// eraseSubject leaves the erasing to turn, which can reach the ledgers. A run leaves the list once it is erased.
func (h *handler) eraseSubject(ctx context.Context, in api.SubjectQuery) (api.SubjectPage[api.ErasingRun], error) {
	return eachRun(ctx, h, in, func(id string) (api.ErasingRun, error) {
		erasing, err := h.erase(ctx, id)
		if record.Damaged(err) {
			return api.ErasingRun{ID: id, WaitingFor: "someone to delete it by hand, because its head is damaged"}, nil
		}
		return erasing, err
	})
}

func (h *handler) erase(ctx context.Context, id string) (e api.ErasingRun, err error) {
	head, err := h.Journal.Head(ctx, id)
	if err != nil {
		return e, err
	}
	if _, err := h.Journal.Cancel(ctx, head.Caller, id, h.caller.ID, h.Now()); err != nil && !record.Damaged(err) {
		return e, err
	}
	head, err = h.Journal.Head(ctx, id) // Until it was cancelled, it could open more approvals.
	if err != nil {
		return e, err
	}
	tombstone, err := h.Journal.Retention.Tombstone(ctx, head, h.Tools)
	if fault.Transient(err) {
		return e, err
	}
	for _, approval := range tombstone.Approvals {
		if err := h.Decisions.Forget(ctx, approval); err != nil {
			return e, err
		}
	}
	head, err = h.Journal.Retention.OrderErasure(ctx, id, h.Now().Add(-clockSkew))
	if err != nil {
		return e, err
	}
	h.wake(ctx, id)
	return api.ErasingRun{ID: id, WaitingFor: holdUp(head), Downstream: traces(tombstone, h.Tools)}, nil
}

func holdUp(head journal.Head) string {
	switch {
	case head.Result == nil:
		return "the run to stop"
	case len(head.Approvals) > 0:
		return "a person to say whether its effect happened"
	case head.Removed == run.Expired:
		return "its tools to erase their ledger entries"
	default:
		return "a worker"
	}
}

func traces(tombstone journal.Tombstone, tools contract.Catalog) (found []api.Trace) {
	if len(tombstone.Writes) == 0 { // Its audit is anonymous a moment before the run leaves the list, and has no IDs to tell of.
		return nil
	}
	for _, call := range tombstone.Audit {
		if tool, deployed := tools[call.Tool]; call.EffectID != "" && call.Status != contract.Rejected {
			found = append(found, api.Trace{System: tool.System, Tool: call.Tool, Key: call.IdempotencyKey, IDs: call.DownstreamIDs, LedgerKept: !deployed})
		}
	}
	return found
}
