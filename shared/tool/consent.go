package tool

import (
	"context"
	"encoding/json"

	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/run"
)

// choice returns what people decided about the thing that has this digest, from
// a table that the harness cannot write. It is empty if the request names no such decision.
func (inv invocation) choice(ctx context.Context, digest string) (run.Choice, error) {
	if inv.req.Approval == "" {
		return "", nil
	}
	decided, err := inv.Decisions.Get(ctx, inv.req.Approval)
	if err != nil || decided == nil || decided.Digest != digest {
		return "", err
	}
	return decided.Choice, nil
}

// consent rejects a write that rests on an approval, unless that approval is for
// exactly this one. The digest holds the generation, so the ledger makes it single-use.
func (inv invocation) consent(ctx context.Context, arguments json.RawMessage) (*contract.Outcome, error) {
	exact, _ := inv.tool.contract.Digests(inv.req.Actor, arguments, inv.req.Ticket)
	choice, err := inv.choice(ctx, exact)
	if err != nil || inv.req.Approval == "" || choice == run.Approve {
		return nil, err
	}
	return new(contract.Reject(fault.Conflict, "approval_mismatch", "no person has approved this exact action", "")), nil
}

// testimony is the outcome that a person has given a pending entry, or nil.
func (inv invocation) testimony(ctx context.Context, e entry) (*contract.Outcome, error) {
	if inv.req.Op != contract.Reconcile {
		return nil, nil
	}
	choice, err := inv.choice(ctx, e.Ticket.OutcomeDigest(e.Call))
	switch {
	case choice == run.Happened:
		outcome := contract.Reject(fault.Infrastructure, "confirmed_by_person", "a person confirmed that this happened; its output is not known", "Do not repeat it.")
		outcome.Status = contract.Succeeded
		return &outcome, nil
	case choice == run.DidNotHappen && inv.Now().After(e.SendDeadline):
		return new(contract.Reject(fault.Infrastructure, "denied_by_person", "a person confirmed that this did not happen", "")), nil
	default:
		return nil, err
	}
}
