package tool

import (
	"context"
	"errors"
	"time"

	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/actor"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// forget strips a call's settled entry of its caller, arguments and output. Its key, state
// and time stay, so a repeat inside the window is still known for one.
func (inv invocation) forget(ctx context.Context) (contract.Response, error) {
	book := ledger{inv.Ledger}
	e, err := book.entry(ctx, *inv.req.Ticket)
	switch {
	case err != nil:
		return contract.Response{}, err
	case e.Call != inv.req.Call, e.erased(): // The call never began, another has since taken its place, or this is a repeat.
		return answer(contract.Outcome{Status: contract.Succeeded}), record.Tidy(ctx, inv.Ledger, entryKey(*inv.req.Ticket).Partition)
	case e.State == pending:
		return uncertain(time.Time{}), nil
	}
	status := e.Outcome.Status
	e.Actor, e.Arguments, e.Ticket.Pinned, e.Errored = actor.Actor{Tenant: e.Actor.Tenant}, nil, "", ""
	e.Outcome = contract.Reject(fault.NotFound, "record_erased", "the record of this action has been erased", "Do not repeat it.")
	e.Outcome.Status = status
	err = record.Replace(ctx, inv.Ledger, entryKey(e.Ticket), e.rev, e)
	if errors.Is(err, store.ErrConflict) {
		return inv.forget(ctx) // Most likely another worker has just done the same.
	}
	return answer(contract.Outcome{Status: contract.Succeeded}), err
}
