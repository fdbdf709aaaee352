package tool

import (
	"context"
	"encoding/json"
	"reflect"

	"interlock/shared/contract"
)

// applied is the outcome of an effect that took place.
func (inv invocation) applied(e entry, output json.RawMessage) contract.Outcome {
	outcome := inv.succeeded(output)
	if inv.tool.pending != nil {
		outcome.Pending = inv.tool.pending(output)
	} else {
		outcome.Pending = inv.tool.contract.CanFailLater() && inv.Now().Before(e.FirstSentAt.Add(contract.MayFailFor))
	}
	return outcome
}

// recheck asks the downstream how an effect stands that it had accepted. In doubt, it stands as it did.
func (inv invocation) recheck(ctx context.Context, e entry) (contract.Response, error) {
	if !inv.tool.contract.CanFailLater() || e.erased() {
		return answer(e.Outcome), nil
	}
	was := e.Outcome
	switch found, err := inv.tool.reconcile(ctx, inv.callFor(e), e.Arguments); {
	case err != nil:
		inv.logFailure(err)
	case found.Happened != nil:
		e.Outcome = inv.applied(e, *found.Happened)
	case found.Failed != nil:
		e.State, e.Outcome = rejected, contract.Outcome{Status: contract.Rejected, Error: found.Failed}
	}
	if reflect.DeepEqual(e.Outcome, was) {
		return answer(was), nil
	}
	return answer(e.Outcome), ledger{inv.Ledger}.amend(ctx, e)
}

// failedSince reports whether the downstream has given up on an effect that it had accepted. In doubt, it has not.
func (inv invocation) failedSince(ctx context.Context, e entry) bool {
	if !inv.tool.contract.CanFailLater() || e.erased() {
		return false
	}
	found, err := inv.tool.reconcile(ctx, inv.callFor(e), e.Arguments)
	return err == nil && found.Failed != nil
}
