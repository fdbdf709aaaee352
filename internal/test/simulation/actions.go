package simulation

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"interlock/internal/base/builtin"
	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// lastOrder is paid once all is at rest. Policy permits it any amount.
const lastOrder = "order_last"

// readActions asks each run, as its caller, what became of its writes.
func (w *world) readActions() {
	for _, e := range w.errands {
		w.get(customer(), "/v1/runs/"+e.id, func(status int, body []byte) {
			var view run.View
			if status != http.StatusOK || json.Unmarshal(body, &view) != nil {
				w.broke("P9", "%s cannot be read: %d %s", e.id, status, body)
			}
			e.actions = view.Actions
			w.tell("%s says %s", e.id, encode(e.actions))
		})
	}
	w.rest()
}

func (w *world) judgeActions(e *errand) {
	w.judgeListed(e)
	if e.parent != nil {
		w.judgeReported(e)
	}
	for _, entry := range e.actions {
		w.count("actions that ended as " + string(entry.Status))
		asked := w.askedIn(entry)
		paid := last(w.bank.record, func(t *transfer) bool { return t.sender.call.name == entry.Call && !t.bounces })
		switch {
		case entry.Pending && w.unwatched(asked):
		case entry.Pending || (paid != nil) != (entry.Status == actions.Succeeded) || (paid != nil && paid.action != asked):
			w.broke("P9", "the bank's record is at odds with %s", encode(entry))
		case !w.explains(w.errandOf(entry.RunID()), entry, asked):
			w.broke("P9", "nothing that happened explains %s", encode(entry))
		}
	}
	for _, t := range w.bank.record {
		if t.sender.errand == e && (!e.damaged || !t.bounces) && !slices.ContainsFunc(e.actions, func(entry actions.Entry) bool { return entry.Call == t.sender.call.name }) {
			w.broke("P9", "the bank paid %+v, which is not among the actions of %s", t.action, e.id)
		}
	}
}

// askedIn goes by the bank's record for a write whose arguments are lost.
func (w *world) askedIn(entry actions.Entry) action {
	sent := last(w.bank.record, func(t *transfer) bool { return t.sender.call.name == entry.Call })
	if sent != nil && w.lostArguments(entry.Call, entry.Arguments) {
		return sent.action
	}
	return action{entry.Tool, paymentIn(entry.Arguments)}
}

// lostArguments reports whether a write is listed without its arguments, because its run is damaged.
func (w *world) lostArguments(call string, arguments json.RawMessage) bool {
	return string(arguments) == "{}" && w.errandOf(actions.Entry{Call: call}.RunID()).damaged
}

// unwatched reports whether a damaged run made an effect. Nothing may be left to watch it by, and then it stays pending and keeps its charge.
func (w *world) unwatched(a action) bool {
	return slices.ContainsFunc(w.bank.record, func(t *transfer) bool { return t.business() == a.business() && t.sender.errand.damaged })
}

// judgeListed looks, in order, for each write of a reply that reached the run. The last reply did if the run was charged for none that it lost.
func (w *world) judgeListed(e *errand) {
	rest := e.actions
	if e.direct && len(rest) == 0 && (e.answer.Reason == run.Cancelled || e.answer.Reason == run.TimeLimit) {
		return // It was stopped before it had taken up its call.
	}
	for _, proposed := range e.proposals {
		arrived := proposed.heard || (proposed.reply == e.replies && e.answer.Usage.UnconfirmedTokens == 0)
		if !arrived || e.damaged || slices.Contains([]string{readTool, builtin.Withdraw, delegateTool}, proposed.tool) {
			continue
		}
		i := slices.IndexFunc(rest, func(entry actions.Entry) bool {
			listed := paymentIn(entry.Arguments)
			if w.edited(entry.Call) {
				listed.Amount = proposed.Amount
			}
			return proposed.tool == builtin.Repeat || proposed.action == action{entry.Tool, listed}
		})
		if i < 0 {
			w.broke("P9", "the model asked for %+v, which is not among the actions of %s", proposed.action, e.id)
			return
		}
		rest = rest[i+1:]
	}
}

// explains reports whether the world gave cause for an action's status. No failure that passes is one.
func (w *world) explains(e *errand, entry actions.Entry, asked action) bool {
	// An action that found another waiting shares that one's fate.
	name, card := entry.Call, w.card(entry.ApprovalID)
	if approval, err := w.journal.Approvals.Get(context.Background(), customer().Tenant, entry.ApprovalID); card == nil && err == nil {
		card = &question{Approval: approval} // It closed before the workflow could be told.
	}
	if card != nil {
		name, e = card.Call, w.errandOf(card.RunID)
	} else if asker := w.askerOf(entry.ApprovalID); asker.Call != "" { // It closed before it was stored.
		name, e = asker.Call, w.errandOf(asker.RunID())
	}
	switch entry.Status {
	case actions.Succeeded:
		return true
	case actions.AlreadyApplied:
		return w.wasMade(asked)
	case actions.Denied:
		return asked.Order == foreignOrder
	case actions.Rejected:
		return slices.ContainsFunc(w.questions, func(q *question) bool {
			return q.shown.business() == asked.business() && slices.ContainsFunc(q.clicks, func(c *click) bool { return c.choice != run.Approve && !c.refused() })
		})
	case actions.Withdrawn:
		return e.stopped() || w.withdrawnFrom(e)
	case actions.Expired:
		return w.lapsed(e, card)
	case actions.Uncertain: // It is another run's word of a call that damage has taken from its own.
		return e.damaged && (name != entry.Call || !slices.ContainsFunc(e.actions, func(own actions.Entry) bool { return own.Call == name }))
	case actions.Failed:
		return w.failed(e, w.callNamed(name), entry.Code, asked)
	default:
		return false
	}
}

// askerOf returns the action that an approval was asked about, as its own run lists it.
func (w *world) askerOf(approvalID string) actions.Entry {
	var all []actions.Entry
	for _, e := range w.errands {
		all = append(all, e.actions...)
	}
	return last(all, func(entry actions.Entry) bool {
		return approvalID != "" && entry.ApprovalID == approvalID && strings.HasPrefix(entry.Summary, entry.Tool)
	})
}

func (w *world) wasMade(a action) bool {
	return slices.ContainsFunc(w.bank.record, func(t *transfer) bool { return t.business() == a.business() && !t.bounces })
}

func (w *world) withdrawnFrom(e *errand) bool {
	return slices.ContainsFunc(w.questions, func(q *question) bool { return q.RunID == e.id && w.callNamed(q.Call).withdrawal != nil })
}

// lapsed reports whether a call's time had run out when its run ended. An acknowledged yes gives it longer.
func (w *world) lapsed(e *errand, card *question) bool {
	until := e.acceptedAt.Add(approvalTime)
	switch {
	case card == nil:
	case slices.ContainsFunc(card.clicks, func(c *click) bool { return c.acknowledged() && c.choice != run.Reject }):
		until = card.lapsesAt()
	default:
		until = cmp.Or(card.ExpiresAt, until)
	}
	// A frozen process uses up a run's active time, and an uncertain write then overrides that reason.
	timedOut := e.answer != nil && (e.answer.Reason == run.TimeLimit || (e.answer.Reason == run.NeedsHuman && w.struck(freeze)))
	return !e.answeredAt.Add(w.slack()).Before(until) || w.aged(e, e.answeredAt) || timedOut
}

func (w *world) aged(e *errand, at time.Time) bool {
	return !at.Add(w.slack()).Before(e.acceptedAt.Add(maxAge))
}

func (w *world) failed(e *errand, c *call, code string, asked action) bool {
	switch code {
	case "invalid_arguments":
		return w.struck(garbage)
	case "declined":
		return c.declined
	case "bounced":
		return slices.ContainsFunc(w.bank.record, func(t *transfer) bool { return t.business() == asked.business() && t.bounces })
	case "superseded": // Requests of the same instant have no order.
		// A worker can also note a request's next call as already set, and then lose its record of this one.
		i := slices.IndexFunc(e.sound, func(a action) bool { return a.business() == asked.business() })
		byItself := i >= 0 && slices.ContainsFunc(e.sound[i:], func(a action) bool { return a.business() != asked.business() && w.wasMade(a) })
		return byItself || slices.ContainsFunc(w.errands, func(later *errand) bool {
			return later != e && !later.requestedAt.Before(e.requestedAt) && slices.ContainsFunc(later.sound, w.wasMade)
		})
	case fault.CodeSkipped: // The run's ending is judged by itself.
		return e.answer != nil && e.answer.Reason != run.FinalAnswer
	case "denied_by_person", "not_applied", contract.CodeTicketVoid: // Its run had ended in doubt, which is judged when people are asked.
		return e.answer != nil && e.answer.Reason == run.NeedsHuman
	case fault.CodeRecordCorrupt:
		return w.struck(damage)
	default:
		return false
	}
}

// judgeRoom has the caller spend all that the bank's record leaves under the ceiling, which must need nobody's approval.
func (w *world) judgeRoom() {
	todays := slices.DeleteFunc(slices.Clone(w.bank.record), func(t *transfer) bool { return !w.mayBeTodays(t) })
	room := ceilingAmount - standing(todays, time.Now().Add(clearingTime))
	unpaid := false
	for _, c := range w.calls {
		unpaid = unpaid || (c.executed && !slices.ContainsFunc(w.bank.record, func(t *transfer) bool { return t.sender.call == c && !t.bounces }))
	}
	kept := slices.ContainsFunc(w.bank.record, func(t *transfer) bool { return t.bounces && w.unwatched(t.action) })
	if room <= 0 || !unpaid || kept || len(w.report.Broken) > 0 {
		return
	}
	w.count("ceilings that were tried for room")
	e := w.newErrand("", true, []action{{w.kind.name, payment{Order: lastOrder, To: ownAccount, Amount: room, Note: "the rest"}}})
	w.after(max(lifetime, time.Until(w.start.Add(2*lifetime))), func() { // Past midnight, and into new windows.
		w.submit(e)
		w.after(sweepEvery, w.sweep)
	})
	w.rest()
	if w.hasCard(e) || !slices.ContainsFunc(w.bank.record, func(t *transfer) bool { return t.Order == lastOrder }) {
		w.broke("P9", "the bank's record leaves %d under the ceiling, which could not be spent", room)
	}
}
