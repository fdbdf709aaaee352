package tool

import (
	"context"
	"encoding/json"
	"fmt"

	"interlock/shared/contract"
	"interlock/shared/digest"
)

func (inv invocation) prepare(ctx context.Context) (contract.Response, error) {
	arguments, rejection := inv.tool.accept(inv.req.Arguments)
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
	plan, err := inv.tool.prepare(ctx, Call{Actor: inv.req.Actor}, arguments)
	if err != nil {
		return answer(inv.harmless(err)), nil
	}
	prepared.Preview = plan.Preview
	if plan.Refusal != nil && prepared.Foregone == nil {
		prepared.Foregone = &contract.Outcome{Status: contract.Rejected, Error: plan.Refusal}
	}
	if plan.Facts != nil {
		prepared.Facts, err = json.Marshal(plan.Facts)
	}
	if err == nil && !inv.tool.contract.Declares(prepared.Facts) {
		err = fmt.Errorf("tool %q: the facts from Prepare are not of the type of Spec.Facts", inv.req.Tool)
	}
	return done, err
}

func (inv invocation) consultLedger(ctx context.Context, prepared *contract.Prepared) error {
	ticket, err := inv.identify(prepared.Arguments)
	if err != nil {
		return err
	}
	book := ledger{inv.Ledger}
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
	ticket.ResourceRev = rev
	ticket.Generation, repeat = latest.next(inv.tool.contract.Effect, inv.Now())
	prepared.Ticket = &ticket
	if repeat {
		prepared.Foregone = new(latest.outcomeFor(""))
	}
	return nil
}

// identify derives the effect key and the resource from canonical arguments.
// Neither depends on the call, the wording or the time, so a re-planned call has the same.
func (inv invocation) identify(arguments json.RawMessage) (contract.Ticket, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(arguments, &fields); err != nil {
		return contract.Ticket{}, err
	}
	effect, tenant := inv.tool.contract.Effect, inv.req.Actor.Tenant
	keyed := map[string]json.RawMessage{}
	for _, name := range effect.KeyFields {
		if value, given := fields[name]; given {
			keyed[name] = value
		}
	}
	sorted, err := json.Marshal(keyed)
	return contract.Ticket{
		Key:      digest.Of(tenant, inv.req.Tool, string(sorted)),
		Resource: digest.Of(tenant, string(fields[effect.ResourceField])),
	}, err
}
