package simulation

import (
	"slices"

	"interlock/shared/actions"
)

// movedBetween reports whether an order's level or facts changed between two writes.
func (w *world) movedBetween(first, second *transfer) bool {
	at := func(t *transfer) int {
		return slices.IndexFunc(w.bank.history, func(c change) bool { return c.by == t })
	}
	return slices.ContainsFunc(w.bank.history, func(c change) bool {
		return c.order == first.Order && c.what == balance && !c.at.Before(first.landed) && !c.at.After(second.landed)
	}) || slices.ContainsFunc(w.bank.history[at(first)+1:at(second)], func(c change) bool { return c.order == first.Order && c.what == written })
}

// judgeLevel requires that the level ends as the latest request to be told that it was set. Requests of the same instant have no order.
func (w *world) judgeLevel() {
	told := map[*errand]payment{}
	var newest *errand
	for _, e := range w.errands {
		if entry := last(e.actions, w.toldSet); entry.Call != "" {
			told[e] = paymentIn(entry.Arguments)
			if newest == nil || e.requestedAt.After(newest.requestedAt) {
				newest = e
			}
		}
	}
	if newest == nil {
		return
	}
	end := w.bank.lastSet(told[newest].Order)
	if end.by == nil {
		if end.at.Before(newest.requestedAt) && w.canSee(end) {
			w.broke("P8", "%s was told that %+v was set, and the level is as it had been set by hand", newest.id, told[newest])
		}
		return
	}
	for e, wanted := range told {
		if e.requestedAt.Equal(newest.requestedAt) && wanted.Amount == end.by.Amount && wanted.To == end.by.To {
			return
		}
	}
	w.broke("P8", "%s was the last to be told that %+v was set, and the level ends as %+v", newest.id, told[newest], end.by.payment)
}

// canSee reports whether the tool can know of a change by hand. One with only facts to go by needs those that its own write left.
func (w *world) canSee(byHand change) bool {
	before := last(w.bank.record, func(t *transfer) bool { return !t.landed.After(byHand.at) })
	return w.kind.searchable || (w.kind.informed && before != nil && !before.sender.troubled)
}

// toldSet reports whether a tool told a call that its state was set. One that joined another's approval was only told to wait, and has that one's place in the order.
func (w *world) toldSet(entry actions.Entry) bool {
	card := w.card(entry.ApprovalID)
	joined := card != nil && card.Call != entry.Call
	return entry.Status == actions.Succeeded || (entry.Status == actions.AlreadyApplied && !joined)
}
