package tool

import (
	"context"
	"errors"
	"time"

	"interlock/internal/state/store"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// resume takes up a pending entry. It asks the downstream first, whose word counts for more than a person's.
func (inv invocation) resume(ctx context.Context, e entry) (contract.Response, error) {
	answered, err := inv.personsAnswer(ctx, e)
	if err != nil {
		return contract.Response{}, err
	}
	// The reads share one timeout, which leaves a resend its own.
	readCtx, cancel := context.WithTimeout(ctx, millis(inv.tool.contract.TimeoutMS))
	defer cancel()
	askedAt := inv.Now()
	found, err := inv.tool.reconcile(readCtx, inv.callFor(e), e.Arguments)
	switch {
	case answered != nil && (err != nil || (found.Happened == nil && found.Failed == nil)):
		if answered.Status == contract.Uncertain {
			return answer(*answered), nil
		}
		return inv.settle(ctx, &e, *answered)
	case err != nil:
		inv.logFailure(err)
		return unanswered(err), nil
	case found.Happened != nil:
		return inv.settle(ctx, &e, inv.applied(e, *found.Happened))
	case found.Failed != nil:
		return inv.settle(ctx, &e, contract.Outcome{Status: contract.Rejected, Error: found.Failed})
	case found.Partly:
		e.leaveOpen(askedAt)
	}

	remedy, until := e.afterSilence(inv.tool.contract, askedAt, inv.req.Op == contract.Execute)
	if remedy == resend && !found.Partly {
		outdated, err := inv.outdated(readCtx, e)
		if err != nil {
			inv.logFailure(err)
			return unanswered(err), nil
		}
		remedy, until = e.afterSilence(inv.tool.contract, askedAt, !outdated)
	}
	switch remedy {
	case wait:
		return uncertain(until), nil
	case resend:
		response, err := inv.attempt(ctx, e, store.Any)
		if errors.Is(err, store.ErrConflict) {
			return uncertain(time.Time{}), nil
		}
		return response, err
	case release:
		if e.Errored != "" {
			return inv.settle(ctx, &e, contract.Reject(fault.Conflict, fault.CodeDownstreamRefused, e.Errored, ""))
		}
		return inv.settle(ctx, &e, contract.Retry(fault.Infrastructure, "not_applied", "the request never took effect"))
	default:
		return answer(contract.Unknown(contract.NeedsHuman)), nil
	}
}

// outdated reports whether what a write was granted on no longer holds, so that it must not be sent again.
// Where a look-up can miss the effect it never is: the change may be the write's own, and only a resend can tell.
func (inv invocation) outdated(ctx context.Context, e entry) (bool, error) {
	if e.Ticket.Situation == "" || inv.tool.contract.Effect.SettleMS == 0 {
		return false, nil
	}
	now, err := inv.survey(ctx, e.Arguments)
	return now.situation != e.Ticket.Situation, err
}
