package tool

import (
	"context"
	"encoding/json"

	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// decision returns what people decided about the thing that has this digest, from
// a table that the harness cannot write. It is zero if the request names no such decision.
func (inv invocation) decision(ctx context.Context, digest string) (none run.Decision, err error) {
	if inv.req.Approval == "" {
		return none, nil
	}
	decided, err := inv.Decisions.Get(ctx, inv.req.Approval)
	if err != nil || decided == nil || decided.Digest != digest {
		return none, err
	}
	return *decided, nil
}

// consent rejects a write that rests on an approval, unless that approval is for
// exactly this one. The digest holds the generation, so the ledger makes it single-use.
func (inv invocation) consent(ctx context.Context, arguments json.RawMessage) (*contract.Outcome, error) {
	asCalled := inv.tool.contract
	asCalled.Version = inv.req.Version
	exact, _ := asCalled.Digests(inv.req.Actor, arguments, inv.req.Ticket)
	switch decided, err := inv.decision(ctx, exact); {
	case err != nil, inv.req.Approval == "" && !asCalled.Access.AlwaysApprove && inv.req.Ticket.Repeats == "":
		return nil, err
	case decided.Choice != run.Approve:
		return new(contract.Reject(fault.Conflict, "approval_mismatch", "no person has approved this exact action", "")), nil
	case !decided.UseBy.IsZero() && !inv.Now().Before(decided.UseBy):
		return new(contract.Reject(fault.Conflict, fault.CodeExpired, "the approval for this action has expired", "")), nil
	default:
		return nil, nil
	}
}

// personsAnswer is the outcome that a person has given a pending entry, or nil. It is Uncertain if they must be asked again.
func (inv invocation) personsAnswer(ctx context.Context, e entry) (*contract.Outcome, error) {
	if inv.req.Op != contract.Reconcile {
		return nil, nil
	}
	decided, err := inv.decision(ctx, e.Ticket.OutcomeDigest(e.Call))
	switch choice := decided.Choice; {
	case choice == run.Happened:
		outcome := contract.Reject(fault.Infrastructure, "confirmed_by_person", "a person confirmed that this happened; its output is not known", "Do not repeat it.")
		outcome.Status = contract.Succeeded
		return &outcome, nil
	case choice == run.DidNotHappen && !decided.AskedAt.IsZero() && decided.AskedAt.Before(e.SendDeadline):
		// A worker that was paused can send after the person has looked.
		outcome := contract.Unknown(contract.NeedsHuman)
		outcome.Error.Code = contract.CodeAnswerOutdated
		return &outcome, nil
	case choice == run.DidNotHappen && inv.Now().After(e.SendDeadline):
		return new(contract.Reject(fault.Infrastructure, "denied_by_person", "a person confirmed that this did not happen", "")), nil
	default:
		return nil, err
	}
}
