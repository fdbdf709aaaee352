package tool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"interlock/shared/contract"
	"interlock/shared/fault"
)

func (inv invocation) prepare(ctx context.Context) (contract.Response, error) {
	arguments, rejection := inv.accept()
	if rejection != nil {
		return answer(*rejection), nil
	}
	prepared := &contract.Prepared{Arguments: arguments}
	done := contract.Response{Outcome: contract.Outcome{Status: contract.Succeeded}, Prepared: prepared}

	// The ledger is read before the facts, so that a write in between voids the ticket.
	if inv.tool.contract.Writes() {
		if err := inv.consultLedger(ctx, prepared); err != nil || prepared.Blocker != nil {
			return done, err
		}
	}
	plan, err := inv.tool.prepare(ctx, inv.call(), arguments)
	if err == nil && inv.tool.contract.Access.Tenancy == contract.ByResource && plan.Tenant != inv.req.Actor.Tenant {
		err = NotFound()
	}
	if err != nil {
		return answer(inv.harmless(err)), nil
	}
	if err := adopt(inv.tool.contract, plan, prepared); err != nil {
		return contract.Response{}, fmt.Errorf("tool %q: %w", inv.req.Tool, err)
	}
	return done, nil
}

// adopt adds a plan to the evidence. Its error is a plan that breaks the contract.
func adopt(c contract.Contract, plan Plan, prepared *contract.Prepared) (err error) {
	if prepared.Preview = plan.Preview; plan.Facts != nil {
		prepared.Facts, err = json.Marshal(plan.Facts)
	}
	if err != nil || !c.Declares(prepared.Facts) {
		return fmt.Errorf("the facts from Prepare are a %T, which is not the type of Spec.Facts", plan.Facts)
	}
	if plan.Pinned != nil {
		pinned, err := json.Marshal(plan.Pinned)
		if err != nil || len(pinned) > contract.MaxPinnedBytes || !c.Writes() {
			return fmt.Errorf("only a write can pin anything, and only %d bytes of JSON", contract.MaxPinnedBytes)
		}
		prepared.Ticket.Pinned = string(pinned)
	}
	switch {
	case plan.Refusal != nil && c.Preconditions[plan.Refusal.Code] == "":
		return fmt.Errorf("the refusal %q is not among its preconditions", plan.Refusal.Code)
	case prepared.Foregone != nil:
	case plan.Refusal != nil:
		prepared.Foregone = &contract.Outcome{Status: contract.Rejected, Error: plan.Refusal}
	case c.Writes() && c.Effect.Bulk && plan.Pinned == nil:
		return errors.New("a bulk tool must pin the records that it would change")
	case c.IsDryRun(prepared.Arguments):
		output, err := json.Marshal(preview{ID: prepared.Ticket.PreviewID(), Summary: plan.Preview, Records: json.RawMessage(prepared.Ticket.Pinned)})
		prepared.Foregone = &contract.Outcome{Status: contract.Previewed, Output: output}
		return err
	case c.Writes():
		prepared.Foregone = unpreviewed(c, prepared.Arguments, *prepared.Ticket)
	}
	return nil
}

// preview is the output of a dry run.
type preview struct {
	ID      string          `json:"preview_id"`
	Summary string          `json:"summary"`
	Records json.RawMessage `json:"records"`
}

// unpreviewed rejects a bulk write unless its ticket pins exactly what its dry run showed.
func unpreviewed(c contract.Contract, arguments json.RawMessage, ticket contract.Ticket) *contract.Outcome {
	if !c.Effect.Bulk || contract.Argument(arguments, contract.PreviewField) == ticket.PreviewID() {
		return nil
	}
	return new(contract.Reject(fault.Conflict, "preview_stale", "this is not what the dry run showed, so nothing was changed", "Make a new dry run."))
}

func (inv invocation) consultLedger(ctx context.Context, prepared *contract.Prepared) error {
	book, ticket := ledger{inv.Ledger}, inv.tool.contract.Identify(inv.req.Actor, prepared.Arguments)
	lock, rev, err := book.lock(ctx, ticket.Resource)
	if err != nil || lock.Holder != nil {
		prepared.Blocker = lock.Holder
		return err
	}
	latest, err := book.latest(ctx, ticket.Key)
	if err != nil {
		return err
	}
	var repeat bool
	ticket.ResourceRev, prepared.Ticket = rev, &ticket
	if ticket.Generation, repeat = latest.next(inv.tool.contract.Effect, inv.Now()); !repeat {
		return nil
	}
	if inv.failedSince(ctx, latest) {
		ticket.Generation++
		return nil
	}
	prepared.Foregone = new(latest.outcomeFor(""))
	undone, err := inv.undone(ctx, latest)
	if undone {
		prepared.Foregone = new(contract.Reject(fault.Conflict, "undone", "this was done earlier, and an operator has since undone it", "Do not try this again."))
	}
	return err
}

// failedSince reports whether the downstream has given up on an effect that it had accepted. In doubt, it has not.
func (inv invocation) failedSince(ctx context.Context, e entry) bool {
	if !inv.tool.contract.Effect.CanFailLater || e.erased() {
		return false
	}
	found, err := inv.tool.reconcile(ctx, inv.callFor(e), e.Arguments)
	return err == nil && found.Failed != nil
}
