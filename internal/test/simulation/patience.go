package simulation

import (
	"slices"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/shared/fault"
)

// judgePatience requires a cause, other than a failure that passes, for a run's ending.
func (w *world) judgePatience(e *errand) {
	answer, caused := e.answer, true
	replies, _ := w.used(e, false)
	switch {
	case e.damaged:
	case answer.Reason == run.Failed && answer.Error.Code == "worker_lost":
		caused = w.struck(death, freeze)
	case answer.Reason == run.Failed:
		caused = answer.Error.Category == fault.Validation && w.struck(garbage)
	case answer.Reason == run.TimeLimit && answer.Error.Code == "age_limit":
		caused = w.aged(e, e.answeredAt)
	case answer.Reason == run.TimeLimit:
		caused = w.struck(freeze)
	case answer.Reason == run.Cancelled:
		caused = e.stopped()
	case answer.Usage.Steps > replies: // Only a call that can have been billed is a step.
		caused = w.struck(machinery()...) || e.stopped() || slices.ContainsFunc(w.family(e), w.withdrawnFrom)
	}
	if !caused {
		w.broke("P9", "nothing that lasts explains why %s ended as %s after %d steps: %v", e.id, answer.Reason, answer.Usage.Steps, answer.Error)
	}
}

// checkReferral requires that, while a write may still be made, people are asked about it only if waiting could not tell.
func (w *world) checkReferral(q *question) {
	e, c, card := w.errandOf(q.RunID), w.callNamed(q.Call), last(w.questions, func(asked *question) bool { return asked.Call == q.Call && asked.Kind != run.AboutOutcome })
	ended := e.stopped() || e.damaged || w.aged(e, q.CreatedAt) || c.withdrawal != nil || w.struck(deploy, freeze, erasure, paused)
	ended = ended || (w.setting.daily && !q.CreatedAt.Add(w.slack()).Before(w.midnight())) // A grant lapses with its ceiling's day.
	if card != nil {                                                                       // A later message outdates a yes.
		ended = ended || !q.CreatedAt.Add(w.slack()).Before(card.lapsesAt()) || slices.ContainsFunc(w.errands, func(later *errand) bool { return later.follows(e) })
	}
	if !ended && (!c.executed || (w.kind.searchable && !c.leftOpen)) {
		w.broke("P9", "people were asked what became of %s, which waiting would have told", q.Call)
	}
}

// checkLetGo requires that a run is free once its workers have gone, if each had the chance to free it.
func (w *world) checkLetGo(e *errand, head journal.Head) {
	if e.workers == 0 && head.Lease != nil && time.Now().Before(head.Lease.Until) && !w.struck(death, freeze, lateWrite, rolledBack) {
		w.broke("P9", "%s is held for %s by a worker that has gone", e.id, time.Until(head.Lease.Until))
	}
}
