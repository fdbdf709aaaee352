package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"interlock/shared/contract"
	"interlock/shared/fault"
)

// Listing is a page of the effects that a downstream holds under the tool's mark.
type Listing struct {
	// Effects are at most contract.MaxListed. Leave out any that came to nothing.
	Effects []Listed
	// Next is the cursor of the next page, or empty.
	Next string
}

// Listed is one of them.
type Listed struct {
	// Key is its mark: the Call.IdempotencyKey that it was made with.
	Key string
	// ID is what the downstream calls it, as in the output field that Effect.Receipt names.
	ID string
	// Amount is optional.
	Amount *contract.Amount
}

// verify looks for one of the ledger's effects downstream. It writes nothing.
func (inv invocation) verify(ctx context.Context) (contract.Response, error) {
	c := inv.tool.contract
	e, err := ledger{inv.Ledger}.entry(ctx, *inv.req.Ticket)
	if err != nil {
		return contract.Response{}, err
	}
	d := contract.Difference{Key: inv.req.Ticket.DownstreamKey(), DownstreamID: inv.receiptID(e.Outcome.Output), Ours: c.Amount(contract.Fields(e.Arguments))}
	if e.available() {
		d.Kind, d.Note = contract.Unrecorded, "A run made it, and the tool's ledger has no record of that."
		return compared(d), nil
	}
	undone, err := inv.undone(ctx, e)
	if err != nil || undone || e.State != succeeded || e.erased() {
		return comparison(contract.Comparison{}), err
	}
	found, err := inv.tool.reconcile(ctx, inv.callFor(e), e.Arguments)
	switch {
	case err != nil:
		return answer(inv.harmless(err)), nil
	case found.Failed != nil:
		d.Kind, d.Note = contract.Missing, "It has since failed: "+found.Failed.SafeMessage+"."
	case found.Happened == nil && c.Effect.SettleMS == 0: // Not finding it proves nothing.
		return comparison(contract.Comparison{}), nil
	case found.Happened == nil:
		d.Kind, d.Note = contract.Missing, c.System+" has nothing under its key."
	default:
		d.Theirs = c.Amount(contract.Fields(*found.Happened))
		if !differ(d.Ours, d.Theirs) {
			return compared(), nil
		}
		d.Kind, d.DownstreamID, d.Note = contract.Altered, inv.receiptID(*found.Happened), c.System+" has another amount."
	}
	return compared(d), nil
}

// differ allows for an output that has no amount, or no currency.
func differ(ours, theirs *contract.Amount) bool {
	return ours != nil && theirs != nil && (ours.Minor != theirs.Minor || ours.Currency != cmp.Or(theirs.Currency, ours.Currency))
}

// list looks for a page of the downstream's effects in the ledger. It writes nothing.
func (inv invocation) list(ctx context.Context) (contract.Response, error) {
	listCtx, cancel := context.WithTimeout(ctx, millis(inv.tool.contract.TimeoutMS))
	defer cancel()
	page, err := inv.tool.list(listCtx, inv.call(), *inv.req.Period)
	if len(page.Effects) > contract.MaxListed {
		err = Refuse(fault.Internal, "page_too_long", fmt.Sprintf("the tool listed over %d effects at once", contract.MaxListed), operatorsJob)
	}
	if err != nil {
		return answer(inv.harmless(err)), nil
	}
	result := contract.Comparison{Compared: len(page.Effects), Next: page.Next}
	for _, listed := range page.Effects {
		why, err := inv.unknown(ctx, listed)
		if err != nil {
			return contract.Response{}, err
		}
		if why != "" {
			result.Differences = append(result.Differences, contract.Difference{Kind: contract.Extra, Key: listed.Key, DownstreamID: listed.ID, Theirs: listed.Amount, Note: why})
		}
	}
	return comparison(result), nil
}

// unknown says why the ledger does not account for a listed effect. It is empty if it does.
func (inv invocation) unknown(ctx context.Context, listed Listed) (why string, err error) {
	var e entry
	if ticket := contract.TicketOf(listed.Key); ticket.DownstreamKey() == listed.Key { // Anyone can write a mark.
		e, err = ledger{inv.Ledger}.entry(ctx, ticket)
	}
	switch own := inv.receiptID(e.Outcome.Output); {
	case err != nil, e.State == pending:
		return "", err
	case e.State == unused:
		return "The ledger does not know its key.", nil
	case e.State != succeeded:
		return "The ledger says that it did not happen.", nil
	case own != "" && listed.ID != "" && own != listed.ID:
		return "It has the key of another effect, " + own + ".", nil
	default:
		return "", nil
	}
}

func (inv invocation) receiptID(output json.RawMessage) string {
	return contract.Argument(output, inv.tool.contract.Effect.Receipt.ID)
}

func compared(differences ...contract.Difference) contract.Response {
	return comparison(contract.Comparison{Compared: 1, Differences: differences})
}

func comparison(c contract.Comparison) contract.Response {
	return contract.Response{Outcome: contract.Outcome{Status: contract.Succeeded}, Comparison: &c}
}
