package simulation

import (
	"slices"
	"time"

	"interlock/internal/domain/run"
)

// approvalOf returns the card on which a person, in time, said yes to a very transfer, or nil.
func (w *world) approvalOf(t *transfer) *question {
	return last(w.questions, func(q *question) bool {
		overruled := slices.ContainsFunc(q.clicks, func(c *click) bool { return c.acknowledged() && c.choice != run.Approve })
		approved := slices.ContainsFunc(q.clicks, func(c *click) bool {
			return c.choice == run.Approve && !c.refused() && c.sentAt.Before(q.ExpiresAt) && !c.sentAt.After(t.sentAt)
		})
		return q.Kind == run.AboutAction && q.Call == t.sender.call.name && q.shown == t.action && approved && !overruled && t.sender.granted.Before(q.lapsesAt())
	})
}

// unseen returns a message that followed a request before some time, and was not on a card.
func (w *world) unseen(q *question, c *click, before time.Time) *errand {
	asker := w.errandOf(q.RunID)
	return last(w.errands, func(later *errand) bool {
		return later.follows(asker) && later.storedAt.Before(before) && !slices.Contains(c.seen, later.request.Input)
	})
}

// factsLooked is the earliest that a write's facts can last have been checked.
// With no look-up, only a resend can settle a write, whatever has changed since its grant.
func (w *world) factsLooked(t *transfer) time.Time {
	if w.kind.searchable {
		return t.sender.looked
	}
	return t.sender.granted
}

// judgeYes requires that what a person was shown still held when the worker last had to look.
// Nobody can act on what changes between that look and the send.
func (w *world) judgeYes(t *transfer) {
	q := last(w.questions, func(q *question) bool {
		return q.Kind != run.AboutOutcome && q.Call == t.sender.call.name && !q.CreatedAt.After(t.sentAt)
	})
	if q == nil || q.IsConfirmation() { // A later ruling asked for no approver.
		return
	}
	why := "nobody said yes to its last card"
	for _, c := range q.clicks {
		switch {
		case c.choice == run.Reject || c.refused() || c.sentAt.After(t.sentAt):
		case w.unseen(q, c, latest(c.sentAt, t.sender.looked)) != nil:
			why = "its approver had not seen a later message"
		case c.choice == run.Approve && w.changedBetween(t.Order, q.CreatedAt, latest(c.sentAt, w.factsLooked(t))):
			why = "the order had changed since its card was made"
		default:
			return
		}
	}
	w.broke("P8", "the bank paid %+v, though %s", t.action, why)
}

// judgeNo holds a transfer to every rejection of its effect, and to the withdrawal of its call.
func (w *world) judgeNo(t *transfer) {
	if taken := t.sender.call.withdrawal; taken != nil && (taken.done || (!taken.toldAt.IsZero() && taken.toldAt.Before(t.sender.looked))) {
		w.broke("P8", "the bank paid %+v, which had been withdrawn", t.action)
	}
	// An edit is an approver's own asking, and an erasure removes what was refused.
	if w.edited(t.sender.call.name) || (!w.erasedAt.IsZero() && !t.sentAt.Before(w.erasedAt)) {
		return
	}
	for _, q := range w.questions {
		stands := slices.ContainsFunc(q.clicks, func(c *click) bool {
			return c.choice == run.Reject && c.acknowledged() && c.answeredAt.Before(t.sender.granted) && t.sentAt.Before(w.firstNo(q).Add(approvalTime-w.slack()))
		})
		binds := !q.IsConfirmation() || q.Call == t.sender.call.name
		if stands && binds && q.shown.business() == t.business() && !w.overruled(q, t) {
			w.broke("P8", "the bank paid %+v while a person's no stood", t.action)
		}
	}
}

// overruled reports whether, between a no and a transfer, one approver edited a call into the same effect and another said yes to it.
func (w *world) overruled(refused *question, t *transfer) bool {
	return slices.ContainsFunc(w.questions, func(q *question) bool {
		approved := slices.ContainsFunc(q.clicks, func(c *click) bool { return c.choice == run.Approve && !c.refused() && c.sentAt.Before(t.sentAt) })
		return approved && w.edited(q.Call) && q.shown.business() == t.business() && q.CreatedAt.After(w.firstNo(refused))
	})
}

func (w *world) firstNo(q *question) time.Time {
	return q.clicks[slices.IndexFunc(q.clicks, func(c *click) bool { return c.choice == run.Reject })].sentAt
}

func (w *world) edited(call string) bool {
	return slices.ContainsFunc(w.questions, func(q *question) bool {
		return q.Call == call && slices.ContainsFunc(q.clicks, func(c *click) bool { return c.choice == run.Edit && !c.refused() })
	})
}

// checkClick requires that a yes on a card that lacks a message is refused. One that only joins another's changes nothing.
func (w *world) checkClick(q *question, c *click) {
	alone := !slices.ContainsFunc(q.clicks, func(other *click) bool { return other != c && !other.refused() })
	if missed := w.unseen(q, c, c.sentAt); missed != nil && alone && c.acknowledged() && c.choice != run.Reject {
		w.broke("P8", "a yes to %s was accepted from someone who had not seen %q", q.ID, missed.request.Input)
	}
}

// checkAskedAgain requires a cause for putting the same action to people twice.
func (w *world) checkAskedAgain(q *question) {
	earlier := w.cardOf(q.Call)
	if earlier == nil || earlier.shown != q.shown {
		return
	}
	w.count("actions that were put to people again")
	asker := w.errandOf(q.RunID)
	since := w.callNamed(q.Call).firstSeen.Add(-tick)
	switch {
	case w.struck(deploy), w.edited(q.Call), w.changedBetween(q.shown.Order, since, q.CreatedAt.Add(tick)):
	case slices.ContainsFunc(w.errands, func(later *errand) bool { return later.follows(asker) }):
	case w.contested(q.Call):
	default:
		w.broke("P8", "people were asked about %+v again, though nothing that matters had changed", q.shown)
	}
}

// contested reports whether any other call has gone to be made, which can have used up the generation that a yes was for.
func (w *world) contested(name string) bool {
	for _, other := range w.calls {
		if other.name != name && other.executed {
			return true
		}
	}
	return false
}
