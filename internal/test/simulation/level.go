package simulation

import (
	"slices"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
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
		if entry := last(e.actions, toldSet); entry.Call != "" {
			told[e] = w.askedIn(entry).payment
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
		askedSince := end.at.Before(newest.requestedAt) && end.at.Before(newest.storedAt) // The first is by a clock that can be ahead.
		if askedSince && w.canSee(end) {
			w.broke("P8", "%s was told that %+v was set, and the level is as it had been set by hand", newest.id, told[newest])
		}
		return
	}
	for e, wanted := range told {
		if e.requestedAt.Equal(newest.requestedAt) && wanted.Amount == end.by.Amount && wanted.To == end.by.To {
			return
		}
	}
	if slices.ContainsFunc(w.errands, func(e *errand) bool { return e.joinedUntold(end.by, newest) }) {
		return
	}
	w.broke("P8", "%s was the last to be told that %+v was set, and the level ends as %+v", newest.id, told[newest], end.by.payment)
}

// joinedUntold reports whether a request, no earlier than another, asked for what a write set and cannot say that it was set:
// it was cut off before it could say that it had joined the write's approval, or damage to the writer has hidden the outcome from it.
func (e *errand) joinedUntold(set *transfer, other *errand) bool {
	asked := slices.ContainsFunc(e.sound, func(a action) bool { return a.business() == set.business() })
	cutOff := e.cancelled || e.damaged || (e.answer != nil && e.answer.Reason == run.TimeLimit)
	hidden := set.sender.errand.damaged && slices.ContainsFunc(e.actions, func(entry actions.Entry) bool {
		return entry.Status == actions.Uncertain && entry.ApprovalID != ""
	})
	return asked && (cutOff || hidden) && e != set.sender.errand && !e.requestedAt.Before(other.requestedAt)
}

// canSee reports whether the tool can know of a change by hand. One with only facts to go by needs those that its own write left.
func (w *world) canSee(byHand change) bool {
	before := last(w.bank.record, func(t *transfer) bool { return !t.landed.After(byHand.at) })
	return w.kind.searchable || (w.kind.informed && before != nil && !before.sender.troubled)
}

// toldSet reports whether a call says that its state was set, by itself or by the call whose approval it joined.
func toldSet(entry actions.Entry) bool {
	return entry.Status == actions.Succeeded || entry.Status == actions.AlreadyApplied
}
