package tool

import (
	"context"

	"interlock/shared/contract"
	"interlock/shared/fault"
)

// recognize gives a ticket its generation, and returns the call's outcome if the ledger already decides it.
func (inv invocation) recognize(ctx context.Context, ticket *contract.Ticket, now survey) (*contract.Outcome, error) {
	latest, err := ledger{inv.Ledger}.latest(ctx, ticket.Key)
	if err != nil {
		return nil, err
	}
	ticket.Generation = max(latest.next(), inv.FirstGeneration)
	done, err := inv.standing(ctx, latest, now)
	switch {
	case err != nil:
		return nil, err
	case done == nil:
		return inv.superseded(ctx, *ticket)
	case done.Ticket.DownstreamKey() == inv.req.Repeats:
		ticket.Repeats = inv.req.Repeats
		return inv.superseded(ctx, *ticket)
	}
	ticket.Generation = done.Ticket.Generation
	undone, err := inv.undone(ctx, *done)
	if undone {
		return new(contract.Reject(fault.Conflict, "undone", "this was done earlier, and an operator has since undone it", "Do not try this again.")), err
	}
	return new(done.outcomeFor("")), err
}

// standing returns the effect that a call would repeat, or nil. A deliberate repeat that came to nothing leaves the one before it standing.
func (inv invocation) standing(ctx context.Context, e entry, now survey) (_ *entry, err error) {
	for {
		if e.State == succeeded && !inv.Now().Before(e.SettledAt.Add(millis(inv.tool.contract.Effect.WindowMS))) {
			return nil, nil
		}
		if e.State == succeeded && !inv.failedSince(ctx, e) {
			break
		}
		if e.Ticket.Repeats == "" {
			return nil, nil
		}
		e, err = ledger{inv.Ledger}.entry(ctx, contract.TicketOf(e.Ticket.Repeats))
		if err != nil {
			return nil, err
		}
	}
	changed, err := inv.changedSince(ctx, e, now)
	if changed || err != nil {
		return nil, err
	}
	return &e, nil
}
