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
	c, prepared := inv.tool.contract, &contract.Prepared{Arguments: arguments}
	done := contract.Response{Outcome: contract.Outcome{Status: contract.Succeeded}, Prepared: prepared}
	// The lock is read before anything else, so that a write in between voids the ticket.
	if c.Writes() {
		if err := inv.readLock(ctx, prepared); err != nil || prepared.Blocker != nil {
			return done, err
		}
	}
	found, err := inv.survey(ctx, arguments)
	if err == nil && c.Access.Tenancy == contract.ByResource && found.Tenant != inv.req.Actor.Tenant {
		err = NotFound()
	}
	if err != nil {
		return answer(inv.harmless(err)), nil
	}
	if c.Writes() {
		prepared.Ticket.Situation = found.situation
		prepared.Predetermined, err = inv.recognize(ctx, prepared.Ticket, found)
	}
	if known := provesNothingHappened(err); known != nil {
		return answer(inv.harmless(known)), nil
	}
	if err == nil {
		err = adopt(c, found, prepared)
	}
	if err != nil {
		return contract.Response{}, fmt.Errorf("tool %q: %w", inv.req.Tool, err)
	}
	return done, nil
}

func (inv invocation) readLock(ctx context.Context, prepared *contract.Prepared) error {
	ticket := inv.tool.contract.Identify(inv.req.Actor, prepared.Arguments)
	blocker, rev, err := ledger{inv.Ledger}.lock(ctx, ticket.Resource)
	if err != nil || blocker != nil {
		prepared.Blocker = blocker
		return err
	}
	ticket.ResourceRev, prepared.Ticket = rev, &ticket
	return nil
}

// survey is a plan, in the forms in which it is passed on and compared.
type survey struct {
	Plan
	facts json.RawMessage
	// state is a digest of the material facts, and situation one of those and the preview.
	state, situation string
}

func (inv invocation) survey(ctx context.Context, arguments json.RawMessage) (survey, error) {
	plan, err := inv.tool.prepare(ctx, inv.call(), arguments)
	s := survey{Plan: plan}
	if plan.Facts != nil {
		s.facts, _ = json.Marshal(plan.Facts) // adopt refuses facts that are missing.
	}
	s.state, s.situation = inv.tool.contract.Situation(s.facts, ""), inv.tool.contract.Situation(s.facts, plan.Preview)
	return s, err
}

// adopt adds a plan to the evidence. Its error is a plan that breaks the contract.
func adopt(c contract.Contract, plan survey, prepared *contract.Prepared) error {
	prepared.Preview, prepared.Facts = plan.Preview, plan.facts
	if !c.Declares(prepared.Facts) {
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
	case prepared.Predetermined != nil:
	case plan.Refusal != nil:
		prepared.Predetermined = &contract.Outcome{Status: contract.Rejected, Error: plan.Refusal}
	case c.Writes() && c.Effect.Bulk && plan.Pinned == nil:
		return errors.New("a bulk tool must pin the records that it would change")
	case c.IsDryRun(prepared.Arguments):
		output, err := json.Marshal(preview{ID: prepared.Ticket.PreviewID(), Summary: plan.Preview, Records: json.RawMessage(prepared.Ticket.Pinned)})
		prepared.Predetermined = &contract.Outcome{Status: contract.Previewed, Output: output}
		return err
	case c.Writes():
		prepared.Predetermined = unpreviewed(c, prepared.Arguments, *prepared.Ticket)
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
