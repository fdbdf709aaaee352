package simulation

import (
	"context"
	"slices"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
)

// midnight is the one that a schedule with a daily ceiling starts shortly before.
func (w *world) midnight() time.Time { return w.start.Truncate(24 * time.Hour).Add(24 * time.Hour) }

// judgeCeiling holds the payments that nobody approved to the ceiling, as they stood when the last of them landed.
// One that can have been granted on either side of midnight counts towards neither day, but does towards both together.
func (w *world) judgeCeiling(unattended []*transfer, at time.Time) {
	within := func(transfers []*transfer, days int64) {
		if total := standing(transfers, at); total > days*ceilingAmount {
			w.broke("P4", "the bank paid %d without approval in %d periods, and the ceiling is %d", total, days, ceilingAmount)
		}
	}
	if !w.setting.daily {
		within(unattended, 1)
		return
	}
	within(unattended, 2)
	within(slices.DeleteFunc(slices.Clone(unattended), w.mayBeTodays), 1)
	within(slices.DeleteFunc(slices.Clone(unattended), func(t *transfer) bool { return t.sender.granted.Before(w.midnight()) }), 1)
	if standing(unattended, at) > ceilingAmount {
		w.count("ceilings that started again at midnight")
	}
}

// mayBeTodays reports whether a transfer can count towards the ceiling once midnight has passed.
func (w *world) mayBeTodays(t *transfer) bool {
	return !w.setting.daily || !t.sentAt.Before(w.midnight().Add(-w.slack()))
}

// counting reports whether quotas must hold. A count that a later release stored starts again after a rollback.
func (w *world) counting() bool { return w.setting.limited && !w.struck(rolledBack) }

// checkRate is told of each run that the API accepts, with its start by the API's clock.
// One that is behind, or was frozen after it read its clock, can count it towards a later window.
func (w *world) checkRate(e *errand, at time.Time) {
	window := at.Truncate(runsWindow)
	if !w.counting() || latest(at, time.Now()).Add(w.slack()).Truncate(runsWindow) != window {
		return
	}
	w.admitted[window]++
	if w.admitted[window] > runsPerWindow {
		w.broke("P4", "the API accepted %s, though the caller's runs for that window were used up", e.id)
	}
}

// checkAsking holds the caller to one open approval. A question about an outcome is nobody's request, and asking again needs no room.
func (w *world) checkAsking() {
	if !w.counting() {
		return
	}
	open, _, _ := w.journal.Approvals.List(context.Background(), customer().Tenant, journal.Page{Limit: 10}) // A Table never fails a read.
	open = slices.DeleteFunc(open, func(a run.Approval) bool {
		return a.Kind == run.AboutOutcome || slices.ContainsFunc(w.questions, func(q *question) bool { return q.Call == a.Call && q.ID != a.ID })
	})
	if len(open) > 1 {
		w.broke("P4", "the caller has %d open approvals", len(open))
	}
}
