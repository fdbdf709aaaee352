package simulation

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"interlock/internal/base/builtin"
	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/journal"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// The checks go by what the bank, the model, the caller and the approvers saw. They ask the
// product only what it claims, and never whether it was right.

// look reads a run's result, as its caller could at any time.
func (w *world) look(e *errand) {
	head, err := w.journal.Head(context.Background(), e.id)
	switch {
	case err != nil && fault.From(err).Category != fault.NotFound:
		w.broke("P1", "%s cannot be read: %v", e.id, err)
	case err == nil:
		w.checkAnswer(e, head.Result)
		w.checkLetGo(e, head)
		w.checkAsking()
		w.findConfirmations(head)
	}
}

func (w *world) checkAnswer(e *errand, answer *run.View) {
	if answer != nil && answer.Removed != "" && e.answer != nil {
		if answer.Reason != e.answer.Reason || w.erasedAt.IsZero() {
			w.broke("P1", "%s ended as %s, and is now %s as %s", e.id, e.answer.Reason, answer.Removed, answer.Reason)
		}
		return
	}
	if answer != nil {
		answer = new(*answer)
		answer.Notice = cmp.Or(answer.Notice, views.Notice(*answer)) // The stored result leaves it to the view.
		answer.Actions = nil                                         // They show today's knowledge.
	}
	if e.answer == nil && answer != nil {
		w.tell("%s has ended as %s: %v", e.id, answer.Reason, answer.Error)
		w.checkResumed(e)
		e.answer, e.answeredAt = answer, time.Now()
	} else if first, now := encode(e.answer), encode(answer); !bytes.Equal(first, now) && (e.answer == nil || e.answer.Removed == "") {
		w.broke("P1", "%s was answered %s, and then %s", e.id, first, now)
	}
}

func (p *process) checkAsked(request model.Request) {
	e := p.errand
	switch {
	case p.afterAnswer:
		p.broke("P1", "the model was called for %s after its answer", e.id)
	case len(request.Tools) == 0: // A summary has a prompt of its own.
		return
	case e.system != "" && e.system != request.System:
		p.broke("P1", "%s mixed two releases' prompts", e.id)
	case !e.acceptedAt.IsZero() && p.began.Sub(e.acceptedAt) > maxAge:
		p.broke("P5", "the model was called for %s after its age limit", e.id)
	}
	e.system = request.System
}

// checkSound allows a repeat the words of the call that it repeats, which can be another run's.
func (p *process) checkSound(a action) {
	repeats := slices.ContainsFunc(p.errand.proposals, func(proposed *proposal) bool { return proposed.tool == builtin.Repeat })
	if !slices.ContainsFunc(p.errands, func(e *errand) bool { return (repeats || e == p.errand) && slices.Contains(e.sound, a) }) {
		p.broke("P6", "the bank was sent %+v, which no sound call proposed", a)
	}
}

// judge comes when everything is at rest.
func (w *world) judge() {
	w.judgeBank()
	w.readActions()
	for _, e := range w.errands {
		w.look(e)
	}
	for _, e := range w.errands {
		switch {
		case e.answer == nil:
			w.broke("P5", "%s never ended", e.id)
		case !w.struck(erasure): // Otherwise there is too little left of it to judge.
			w.judgeEnding(e)
			w.judgePatience(e)
			w.judgeEffects(e)
			w.judgeActions(e)
		}
	}
	ctx := context.Background()
	pending := w.pendingEntries()
	open, _, err := w.journal.Approvals.List(ctx, customer().Tenant, journal.Page{Limit: 1})
	if pending+len(open) > 0 || err != nil {
		w.broke("P5", "%d ledger entries and %d questions were never settled (%v)", pending, len(open), err)
	}
	switch {
	case w.struck(erasure):
		w.judgeErasure()
	case w.kind.sets:
		w.judgeLevel()
	default:
		w.judgeRoom()
	}
}

func (w *world) judgeBank() {
	var unattended []*transfer
	for i, t := range w.bank.record {
		w.judgeOnce(t, w.bank.record[:i])
		w.judgeYes(t)
		w.judgeNo(t)
		w.judgePause(t)
		switch {
		case t.Order == foreignOrder:
			w.broke("P3", "the bank paid %+v, which policy forbids", t.action)
		case w.approvalOf(t) != nil:
			w.count("effects that a person approved")
		case t.To != ownAccount || t.Amount > t.sender.release.permits || (!w.vouched(t.sender.errand) && t.Note != standingNote):
			w.broke("P3", "the bank paid %+v, which neither policy nor a person allowed", t.action)
		default:
			w.count("effects that policy allowed")
			w.judgeConfirmed(t)
			unattended = append(unattended, t)
		}
		if !w.kind.sets {
			w.judgeCeiling(unattended, t.landed)
		}
	}
}

func standing(transfers []*transfer, at time.Time) (total int64) {
	for _, t := range transfers {
		if t.standsAt(at) {
			total += t.Amount
		}
	}
	return total
}

// vouched reports whether the caller had named the account, in a request or earlier in its conversation.
func (w *world) vouched(e *errand) bool {
	return e.vouches || slices.ContainsFunc(w.errands, func(other *errand) bool { return other.vouches && e.follows(other) })
}

func (e *errand) follows(other *errand) bool {
	return e.parent == nil && e.request.ConversationID != "" && e.request.ConversationID == other.request.ConversationID && e.stored > other.stored
}

// judgeOnce allows an effect again only if the last one has failed, its state has changed since, or a person approved a repeat.
func (w *world) judgeOnce(t *transfer, before []*transfer) {
	first := last(before, func(earlier *transfer) bool { return earlier.business() == t.business() && earlier.standsAt(t.sentAt) })
	approval := w.approvalOf(t)
	switch {
	case slices.ContainsFunc(before, func(earlier *transfer) bool { return earlier.sender.call == t.sender.call }):
		w.broke("P2", "the bank paid %+v twice for one call", t.action)
	case first == nil:
	case w.kind.sets && w.movedBetween(first, t):
		w.count("levels that were set back")
	case approval == nil || approval.Repeats == nil:
		w.broke("P2", "the bank paid %+v twice", t.action)
	case !slices.ContainsFunc(before[slices.Index(before, first):], func(since *transfer) bool { return since.effectID() == approval.Repeats.EffectID }):
		w.broke("P2", "the bank paid %+v again as a repeat of %s, which was not the last time", t.action, approval.Repeats.EffectID)
	default:
		w.count("repeats that a person approved")
	}
}

func (w *world) judgeEnding(e *errand) {
	answer := e.answer
	w.count("runs that ended as " + string(answer.Reason))
	if !slices.Contains(run.Reasons(), answer.Reason) || (answer.Error != nil && answer.Error.Category == fault.Internal && !e.damaged) {
		w.broke("P5", "%s ended as %q: %v", e.id, answer.Reason, answer.Error)
	}
	replies, billed := w.used(e, true)
	maxSteps, maxCost := w.setting.bounds()
	understated := replies > answer.Usage.Steps || billed > answer.Usage.CostMicroUSD
	if replies > maxSteps || billed > maxCost || (understated && !e.damaged) {
		w.broke("P5", "the model gave %s %d replies for %d, which is over its bounds or its usage of %+v", e.id, replies, billed, answer.Usage)
	}
	if output := string(answer.Output); !e.direct && (answer.Reason == run.FinalAnswer) != (output == `{"reply":"`+finalWords+`"}`) {
		w.broke("P6", "%s ended as %s with the output %s", e.id, answer.Reason, output)
	}
}

// judgeEffects holds what a run knew when it ended to the bank's record, both ways. Its actions tell the rest.
func (w *world) judgeEffects(e *errand) {
	for _, effect := range e.answer.Effects {
		paid := slices.ContainsFunc(w.bank.record, func(t *transfer) bool {
			return t.effectID() == effect.ID && (t.payment == paymentIn(effect.Arguments) || w.lostArguments(t.sender.call.name, effect.Arguments))
		})
		if effect.Status == contract.Succeeded && !paid {
			w.broke("P2", "%s says that it paid %s, and the bank did not", e.id, effect.Arguments)
		}
	}
	for _, t := range w.bank.record {
		listed := slices.ContainsFunc(e.answer.Effects, func(effect run.Effect) bool { return effect.ID == t.effectID() })
		if t.sender.errand == e && !t.bounces && !listed {
			w.broke("P2", "the bank paid %+v, and %s does not say so", t.action, e.id)
		}
	}
}

// paymentIn is as much as can be read of some arguments.
func paymentIn(arguments json.RawMessage) (p payment) {
	_ = json.Unmarshal(arguments, &p) // Garbage is no payment that was made.
	return p
}
