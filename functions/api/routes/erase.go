package routes

import (
	"context"
	"net/http"

	"interlock/internal/domain/run"
	"interlock/internal/domain/view/audit"
	"interlock/internal/state/journal"
	"interlock/internal/state/record"
	"interlock/shared/actor"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// ErasingRun is a run that is yet to be erased.
type ErasingRun struct {
	ID         string `json:"id"`
	WaitingFor string `json:"waiting_for"`
	// Downstream is what it left in other systems.
	Downstream []Trace `json:"downstream,omitempty"`
}

// Trace is an effect that no erasure here can take back.
type Trace struct {
	System string   `json:"system"`
	Tool   string   `json:"tool"`
	Key    string   `json:"idempotency_key"`
	IDs    []string `json:"ids"`
	// LedgerKept is set if its tool is no longer deployed, and so cannot be asked to forget.
	LedgerKept bool `json:"ledger_kept,omitempty"`
}

// eraseSubject leaves the erasing to turn, which can reach the ledgers. A run leaves the list once it is erased.
func (a api) eraseSubject(r *http.Request, _ actor.Actor) (reply, error) {
	return eachRun(a, r, func(ctx context.Context, id string) (ErasingRun, error) {
		erasing, err := a.erase(ctx, id)
		if record.Damaged(err) {
			return ErasingRun{ID: id, WaitingFor: "someone to delete it by hand, because its head is damaged"}, nil
		}
		return erasing, err
	})
}

func (a api) erase(ctx context.Context, id string) (e ErasingRun, err error) {
	head, err := a.Journal.Head(ctx, id)
	if err != nil {
		return e, err
	}
	if _, err := a.Journal.Cancel(ctx, head.Caller, id, a.now()); err != nil && !record.Damaged(err) {
		return e, err
	}
	remains, err := a.Journal.Remains(ctx, head, a.Tools)
	if fault.Transient(err) {
		return e, err
	}
	for _, approval := range remains.Approvals {
		if err := a.Decisions.Forget(ctx, approval); err != nil {
			return e, err
		}
	}
	if head, err = a.Journal.OrderErasure(ctx, id, a.now().Add(-clockSkew)); err != nil {
		return e, err
	}
	a.wake(ctx, id)
	return ErasingRun{ID: id, WaitingFor: holdUp(head), Downstream: traces(remains.Audit, a.Tools)}, nil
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

func traces(calls []audit.Line, tools contract.Catalog) (found []Trace) {
	for _, call := range calls {
		if tool, deployed := tools[call.Tool]; call.EffectID != "" && call.Status != contract.Rejected {
			found = append(found, Trace{System: tool.System, Tool: call.Tool, Key: call.IdempotencyKey, IDs: call.DownstreamIDs, LedgerKept: !deployed})
		}
	}
	return found
}
