package tool

import (
	"context"
	"errors"

	"interlock/internal/state/store"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// changedSince reports whether anything has changed the state that a write set: another write in this ledger, or someone behind its back.
func (inv invocation) changedSince(ctx context.Context, e entry, now survey) (bool, error) {
	if !inv.tool.contract.SetsState() {
		return false, nil
	}
	last, err := ledger{inv.Ledger}.lastEffect(ctx, e.Ticket.Resource)
	switch {
	case err != nil:
		return false, err
	case last != e.Ticket.DownstreamKey(), e.Left != "" && e.Left != now.state:
		return true, nil
	case !inv.tool.contract.Effect.Reconciles || e.erased():
		return false, nil
	}
	found, err := inv.tool.reconcile(ctx, inv.callFor(e), e.Arguments)
	if err != nil {
		return false, inv.harmless(err).Error
	}
	return found.Happened == nil, nil
}

// noteState records the facts that a write has left, at the first answer that reports its success.
// The effect is settled by now, so a failure loses only one way of seeing a change.
func (inv invocation) noteState(ctx context.Context) {
	if !inv.tool.contract.SetsState() || inv.tool.contract.Facts == nil {
		return
	}
	if err := inv.noteFacts(ctx); err != nil {
		inv.logFailure(err)
	}
}

func (inv invocation) noteFacts(ctx context.Context) error {
	book := ledger{inv.Ledger}
	e, err := book.entry(ctx, *inv.req.Ticket)
	if err != nil || e.Left != "" || e.erased() {
		return err
	}
	inv.req.Actor = e.Actor // Another caller's run may be the one that is reconciling it.
	left, err := inv.survey(ctx, e.Arguments)
	if err != nil {
		return err
	}
	e.Left = left.state
	return book.amend(ctx, e)
}

// affirm answers a call whose state another had set. It becomes the last request for that state, so that no earlier one, delayed, undoes it.
func (inv invocation) affirm(ctx context.Context, e entry) (contract.Response, error) {
	book, resource := ledger{inv.Ledger}, e.Ticket.Resource
	blocker, rev, err := book.lock(ctx, resource)
	if err != nil {
		return contract.Response{}, err
	}
	effect, err := book.lastEffect(ctx, resource)
	if err != nil || blocker != nil || effect != e.Ticket.DownstreamKey() {
		return answer(ticketVoid()), err
	}
	last, err := book.lastRequest(ctx, resource, e.Tool)
	if err == nil && inv.req.RequestedAt.After(last) {
		err = book.noteRequest(ctx, e, inv.req.RequestedAt, rev)
	}
	if errors.Is(err, store.ErrConflict) {
		return answer(ticketVoid()), nil
	}
	return answer(e.outcomeFor(inv.req.Call)), err
}

// superseded refuses a write that was delayed until one that was asked for after it had set the same state.
func (inv invocation) superseded(ctx context.Context, ticket contract.Ticket) (*contract.Outcome, error) {
	if !inv.tool.contract.SetsState() || inv.req.RequestedAt.IsZero() {
		return nil, nil
	}
	last, err := ledger{inv.Ledger}.lastRequest(ctx, ticket.Resource, inv.req.Tool)
	if err != nil || !last.After(inv.req.RequestedAt) {
		return nil, err
	}
	return new(contract.Reject(fault.Conflict, fault.CodeSuperseded, "a later request has since set this, so nothing was changed", "Tell the user. Do not try this again.")), nil
}
