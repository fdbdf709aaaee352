package tool

import (
	"context"
	"errors"
	"time"

	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// useTicket serves both execute and reconcile of a write. The ledger speaks first,
// so that no check on the request can deny an effect that has already begun.
func (inv invocation) useTicket(ctx context.Context) (contract.Response, error) {
	book := ledger{inv.Ledger}
	e, err := book.entry(ctx, *inv.req.Ticket)
	if err == nil && e.available() {
		var response contract.Response
		response, err = inv.spendTicket(ctx, e)
		if !errors.Is(err, store.ErrConflict) {
			return response, err
		}
		// The ticket is spent, perhaps by another delivery of this same call.
		e, err = book.entry(ctx, *inv.req.Ticket)
	}
	if err != nil {
		return contract.Response{}, err
	}
	response := answer(e.outcomeFor(inv.req.Call))
	switch own := e.Call == inv.req.Call; {
	case own && e.State == pending:
		response, err = inv.resume(ctx, e)
	case own && e.State == succeeded && inv.req.Op == contract.Reconcile:
		response, err = inv.recheck(ctx, e)
	case !own && e.State == succeeded && inv.tool.contract.SetsState():
		response, err = inv.affirm(ctx, e)
	}
	if response.Attempt == "" { // Otherwise it is that of a resend.
		response = e.stamp(response, inv.req.Call)
	}
	return response, err
}

// spendTicket records the intent and acts or, for reconcile, voids the ticket.
func (inv invocation) spendTicket(ctx context.Context, previous entry) (contract.Response, error) {
	ticket := *inv.req.Ticket
	if inv.req.Op == contract.Reconcile {
		return answer(previous.outcomeFor(inv.req.Call)), ledger{inv.Ledger}.void(ctx, ticket)
	}
	arguments, rejection := inv.accept()
	if rejection != nil {
		return answer(*rejection), nil
	}
	if own := inv.tool.contract.Identify(inv.req.Actor, arguments); own.Key != ticket.Key || own.Resource != ticket.Resource {
		return answer(contract.Reject(fault.Validation, "ticket_mismatch", "the ticket is for another action", "")), nil
	}
	if rejection := unpreviewed(inv.tool.contract, arguments, ticket); rejection != nil {
		return answer(*rejection), nil
	}
	if rejection, err := inv.consent(ctx, arguments); err != nil {
		return contract.Response{}, err
	} else if rejection != nil {
		return answer(*rejection), nil
	}
	e := entry{
		State: pending, Tool: inv.req.Tool, Ticket: ticket, Call: inv.req.Call, Actor: inv.req.Actor, Arguments: arguments,
		Earlier: previous.Earlier + previous.Attempts, FirstSentAt: previous.FirstSentAt, RequestedAt: inv.req.RequestedAt, rev: previous.rev,
	}
	if e.FirstSentAt.IsZero() {
		e.FirstSentAt = inv.Now()
	}
	return inv.attempt(ctx, e, ticket.ResourceRev)
}

// attempt is the only place where an effect is sent, and its intent is durable first.
func (inv invocation) attempt(ctx context.Context, e entry, lockRev string) (contract.Response, error) {
	earlierDeadline := e.SendDeadline
	timeout := millis(inv.tool.contract.TimeoutMS)
	// The clock starts before the commit, so a worker paused after it cannot send late.
	sendCtx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	e.Attempts++
	e.SendDeadline = inv.Now().Add(timeout)
	if e.Attempts > 1 && !e.keyHolds(inv.tool.contract, e.SendDeadline) {
		return uncertain(time.Time{}), nil // The process was paused since it chose to resend.
	}
	if err := (ledger{inv.Ledger}).save(ctx, &e, lockRev); err != nil {
		return contract.Response{}, err
	}
	if err := sendCtx.Err(); err != nil {
		return contract.Response{}, err
	}

	output, err := inv.tool.execute(sendCtx, inv.callFor(e), e.Arguments)
	if err == nil {
		return inv.settle(ctx, &e, inv.applied(e, output))
	}
	err = inv.tool.vault.scrubError(err)
	refusal := provesNothingHappened(err)
	if refusal != nil && e.Attempts == 1 {
		return inv.settle(ctx, &e, contract.Outcome{Status: contract.Rejected, Error: refusal})
	}
	inv.logFailure(err)
	e.SendDeadline = inv.Now()
	if refusal != nil {
		// Refusing a resend says nothing about the attempt before it.
		e.SendDeadline, e.Refused = earlierDeadline, refusal.RetryClass == contract.NonRetryable
	}
	if known, ok := errors.AsType[*contract.Error](err); ok && known.RetryClass == contract.NeedsHuman {
		e.leaveOpen(inv.Now())
		e.Refused = known.Code == codeReplayed
	} else if ok && known.Code == fault.CodeDownstreamErrored {
		e.Refused, e.Errored = true, known.SafeMessage
	}
	return inv.conclude(ctx, &e, unanswered(err))
}

// settle records an outcome, which unlocks the resource.
func (inv invocation) settle(ctx context.Context, e *entry, outcome contract.Outcome) (contract.Response, error) {
	e.Outcome, e.SettledAt = outcome, inv.Now()
	switch {
	case outcome.Status == contract.Succeeded:
		e.State = succeeded
	case outcome.Error.RetryClass == contract.Retryable:
		e.State = released
	default:
		e.State = rejected
	}
	return inv.conclude(ctx, e, answer(outcome))
}

// conclude gives a response only once the ledger agrees with it.
func (inv invocation) conclude(ctx context.Context, e *entry, response contract.Response) (contract.Response, error) {
	book := ledger{inv.Ledger}
	var order []record.Write
	var err error
	if e.State == succeeded && inv.keepsOrder {
		order, err = book.order(*e)
	}
	if err == nil {
		err = book.save(ctx, e, store.Any, order...)
	}
	if errors.Is(err, store.ErrConflict) {
		return uncertain(time.Time{}), nil // Another delivery got there first; asking again will tell.
	}
	return e.stamp(response, inv.req.Call), err
}

// unanswered is uncertain, and passes on the cause and any wait that the downstream asked for.
func unanswered(err error) contract.Response {
	response, cause := uncertain(time.Time{}), causeOf(err, contract.NeedsReconcile)
	response.Error.Code, response.Error.RetryAfterMS = cause.Code, cause.RetryAfterMS
	response.Error.SafeMessage += ", because " + cause.SafeMessage
	return response
}

func uncertain(settlesBy time.Time) contract.Response {
	return contract.Response{Outcome: contract.Unknown(contract.NeedsReconcile), SettlesBy: settlesBy}
}
