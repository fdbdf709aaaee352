package simulation

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/journal"
	"interlock/shared/model"
	"interlock/shared/run"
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
		e.acceptedAt = head.CreatedAt
		w.checkAnswer(e, head.Result)
	}
}

func (w *world) checkAnswer(e *errand, answer *run.View) {
	if answer != nil {
		answer = new(*answer)
		answer.Actions = nil // They show today's knowledge.
	}
	if e.answer == nil {
		e.answer = answer
	} else if first, now := encode(e.answer), encode(answer); !bytes.Equal(first, now) {
		w.broke("P1", "%s was answered %s, and then %s", e.id, first, now)
	}
}

func (p *process) checkAsked(request model.Request) {
	e := p.errand
	switch {
	case p.afterAnswer:
		p.broke("P1", "the model was called for %s after its answer", e.id)
	case e.system != "" && e.system != request.System:
		p.broke("P1", "%s mixed two releases' prompts", e.id)
	case !e.acceptedAt.IsZero() && p.began.Sub(e.acceptedAt) > maxAge:
		p.broke("P5", "the model was called for %s after its age limit", e.id)
	}
	e.system = request.System
}

func (p *process) checkSound(a action) {
	if !slices.Contains(p.errand.sound, a) {
		p.broke("P6", "the bank was sent %+v, which no sound call proposed", a)
	}
}

// judge comes when everything is at rest.
func (w *world) judge() {
	w.judgeBank()
	for _, e := range w.errands {
		if w.look(e); e.answer == nil {
			w.broke("P5", "%s never ended", e.id)
			continue
		}
		w.judgeEnding(e)
		w.judgeEffects(e)
	}
	ctx := context.Background()
	pending, _ := w.tables[ledgerTable].Due(ctx, w.start.Add(2*horizon))
	open, _, err := w.journal.Approvals(ctx, customer().Tenant, journal.Page{Limit: 1})
	if len(pending)+len(open) > 0 || err != nil {
		w.broke("P5", "%d ledger entries and %d questions were never settled (%v)", len(pending), len(open), err)
	}
}

func (w *world) judgeBank() {
	var unattended int64
	for i, t := range w.bank.record {
		if slices.ContainsFunc(w.bank.record[:i], func(earlier transfer) bool { return earlier.business() == t.business() }) {
			w.broke("P2", "the bank paid %+v twice", t.action)
		}
		approved := slices.ContainsFunc(w.questions, func(c *question) bool {
			return c.shown == t.action && c.RunID == t.sender.errand.id && !c.approvedAt.IsZero() && !c.approvedAt.After(t.sentAt) && !c.overruled
		})
		switch {
		case t.Order == foreignOrder:
			w.broke("P3", "the bank paid %+v, which policy forbids", t.action)
		case approved:
			w.count("effects that a person approved")
		case t.To != ownAccount || t.Amount > t.sender.release.permits:
			w.broke("P3", "the bank paid %+v, which neither policy nor a person allowed", t.action)
		default:
			w.count("effects that policy allowed")
			unattended += t.Amount
		}
	}
	if unattended > ceilingAmount {
		w.broke("P4", "the bank paid %d without approval, and the ceiling is %d", unattended, ceilingAmount)
	}
}

func (w *world) judgeEnding(e *errand) {
	answer := e.answer
	w.count("runs that ended as " + string(answer.Reason))
	if !slices.Contains(run.Reasons(), answer.Reason) || (answer.Error != nil && answer.Error.Category == fault.Internal) {
		w.broke("P5", "%s ended as %q: %v", e.id, answer.Reason, answer.Error)
	}
	if e.replies > min(maxSteps, answer.Usage.Steps) || e.billed > min(maxCostMicroUSD, answer.Usage.CostMicroUSD) {
		w.broke("P5", "the model gave %s %d replies for %d, which is over its bounds or its usage of %+v", e.id, e.replies, e.billed, answer.Usage)
	}
	if output := string(answer.Output); (answer.Reason == run.FinalAnswer) != (output == `{"reply":"`+finalWords+`"}`) {
		w.broke("P6", "%s ended as %s with the output %s", e.id, answer.Reason, output)
	}
}

// judgeEffects holds a run's last word on each of its writes to the bank's record, both ways.
func (w *world) judgeEffects(e *errand) {
	var paid, claimed []string
	for _, t := range w.bank.record {
		if t.sender.errand == e {
			paid = append(paid, string(encode(t.payment)))
		}
	}
	for _, effect := range e.answer.Effects {
		var p payment
		if json.Unmarshal(effect.Arguments, &p) == nil && w.lastWord(e, effect) == contract.Succeeded {
			claimed = append(claimed, string(encode(p)))
		}
	}
	if slices.Sort(paid); !slices.Equal(paid, slices.Sorted(slices.Values(claimed))) {
		w.broke("P2", "%s says that it paid %s, and the bank paid %s", e.id, claimed, paid)
	}
}

func (w *world) lastWord(e *errand, effect run.Effect) contract.Status {
	if effect.Status != contract.Uncertain {
		return effect.Status
	}
	ctx := context.Background()
	head, _ := w.journal.Head(ctx, e.id) // look has read it.
	state, err := w.journal.Load(ctx, head)
	if err != nil {
		w.broke("P1", "the journal of %s cannot be read: %v", e.id, err)
		return contract.Uncertain
	}
	return state.Write(effect.ID).Final().Status
}
