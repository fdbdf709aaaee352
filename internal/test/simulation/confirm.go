package simulation

import (
	"context"
	"net/http"
	"slices"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/journal"
)

// findConfirmations shows the caller any that a run has come to wait for. No workflow tells of those.
func (w *world) findConfirmations(head journal.Head) {
	for _, open := range head.Approvals {
		if open.Inbox != "" || w.card(open.ID) != nil {
			continue
		}
		approval, _ := w.journal.Approvals.Get(context.Background(), customer().Tenant, open.ID) // It was stored with the head.
		w.ask(&question{Approval: approval, shown: action{approval.Tool, paymentIn(approval.Arguments)}})
	}
}

// confirm has the caller answer as they please, or not at all. An approver's yes must count for nothing.
func (w *world) confirm(q *question) {
	if w.strikes(strayClick) {
		w.cast(process{}, q, approver("first"), views.Ballot{Choice: run.Approve, Digest: q.Digest}, func(int, []byte) {})
	}
	wait := w.upTo(pick(w, 2*time.Second, lifetime, approvalTime+lifetime))
	w.after(w.upTo(max(wait, tick)), func() { w.stir(q.shown.Order) })
	if w.oneIn(8) {
		return
	}
	w.after(wait, func() {
		c := &click{choice: pick(w, run.Approve, run.Approve, run.Approve, run.Reject), sentAt: time.Now()}
		q.clicks = append(q.clicks, c)
		w.cast(process{}, q, customer(), views.Ballot{Choice: c.choice, Digest: q.Digest}, func(status int, _ []byte) {
			c.status, c.answeredAt = status, time.Now()
			if status == http.StatusForbidden && !w.struck(erasure) {
				w.broke("P10", "the caller could not answer their own confirmation")
			}
		})
	})
}

// judgeConfirmed requires the caller's yes to a payment that policy permits only with one, on the order as it still was.
func (w *world) judgeConfirmed(t *transfer) {
	if !w.setting.confirms || t.Order != confirmedOrder {
		return
	}
	confirmed := slices.ContainsFunc(w.questions, func(q *question) bool {
		return q.IsConfirmation() && q.Call == t.sender.call.name && q.shown == t.action && slices.ContainsFunc(q.clicks, func(c *click) bool {
			return c.choice == run.Approve && !c.refused() && !c.sentAt.After(t.sentAt) && !w.changedBetween(t.Order, q.CreatedAt, latest(c.sentAt, w.factsLooked(t)))
		})
	})
	if !confirmed {
		w.broke("P10", "the bank paid %+v, which the caller had not confirmed as it was", t.action)
	}
	w.count("effects that the caller confirmed")
}
