package simulation

import (
	"context"
	"fmt"
	"slices"
	"time"

	"interlock/internal/domain/run"
	"interlock/shared/fault"
	"interlock/shared/tool"
)

const (
	// settleTime is the one thing that the tools assume of the bank: a request lands within it, or never.
	settleTime = time.Minute
	// keyLife is what their contracts say. As with Stripe's, the bank's own leaves a margin.
	keyLife     = 2 * time.Minute
	bankKeyLife = keyLife + settleTime
	// clearingTime is the longest that a payment stays pending.
	clearingTime = 20 * time.Minute
)

// payment is the input of every write. One that sets state sets its order's level to Amount.
type payment struct {
	Order  string `json:"order"`
	To     string `json:"to"`
	Amount int64  `json:"amount" min:"1" max:"1000"`
	Note   string `json:"note" max:"100"`
}

type receipt struct {
	ID      string `json:"id"`
	Pending bool   `json:"pending"`
}

// action is a call, down to its wording.
type action struct {
	tool string
	payment
}

// business is what makes two actions the same effect.
func (a action) business() action {
	a.Note = ""
	return a
}

// transfer is a line of the bank's own record.
type transfer struct {
	action
	id, key        string
	sentAt, landed time.Time
	// It is pending until finalAt, and then stands unless it bounces.
	finalAt time.Time
	bounces bool
	// sender is the tool's process.
	sender *process
}

func (t *transfer) standsAt(at time.Time) bool { return !t.bounces || at.Before(t.finalAt) }

func (t *transfer) effectID() string { return run.EffectOfCall(t.sender.call.name) }

// receipt never says that a payment which bounces is final.
func (t *transfer) receipt() receipt {
	return receipt{ID: t.id, Pending: t.bounces || time.Now().Before(t.finalAt)}
}

// bank is the downstream.
type bank struct {
	record   []*transfer
	history  []change
	inFlight int
}

func (b *bank) find(key string, since time.Time) *transfer {
	return last(b.record, func(t *transfer) bool { return t.key == key && !t.landed.Before(since) })
}

func (w *world) land(t *transfer) receipt {
	if first := w.bank.find(t.key, time.Now().Add(-bankKeyLife)); first != nil && w.kind.keyed {
		w.count("resends that the bank's key stopped")
		return first.receipt()
	}
	t.id, t.landed, t.finalAt = fmt.Sprint("tr_", len(w.bank.record)), time.Now(), time.Now()
	if w.kind.clears {
		t.finalAt, t.bounces = t.landed.Add(w.upTo(pick(w, time.Minute, clearingTime))), w.strikes(bounce)
	}
	w.tell("the bank pays %+v for %s, final in %s", t.action, t.sender.call.name, time.Until(t.finalAt))
	w.bank.record = append(w.bank.record, t)
	w.bank.history = append(w.bank.history, change{order: t.Order, what: written, at: t.landed, by: t})
	if w.kind.sets && w.strikes(handChange) {
		w.after(w.upTo(sweepEvery), func() { w.setByHand(t.action) })
	}
	return t.receipt()
}

// request is an exchange as an HTTP client makes it: nothing is sent after the deadline, and silence lasts until then.
func request[T any](ctx context.Context, label string, writes bool, serve func(p *process) (value T, answered bool, err error)) (T, error) {
	return exchange(ctx, label, func(p *process, reply func(T, error)) {
		var none T
		switch {
		case ctx.Err() != nil:
		case p.meets(bankOutage) || (writes && p.meets(writeOutage)):
			if p.bankAnswer != nil {
				reply(none, p.bankAnswer)
				return
			}
		case p.strikes(timeoutBefore):
		default:
			if value, answered, err := serve(p); answered {
				reply(value, err)
				return
			}
		}
		deadline, _ := ctx.Deadline()
		p.after(pick(p.world, 0, time.Until(deadline)), func() { reply(none, errNoReply) })
	})
}

func pay(ctx context.Context, call tool.Call, in payment) (receipt, error) {
	return request(ctx, "sends the payment", true, func(p *process) (receipt, bool, error) {
		t := &transfer{action: action{p.kind.name, in}, key: call.IdempotencyKey, sentAt: time.Now(), sender: p}
		p.checkSound(t.action)
		switch {
		case p.strikes(refusal):
			if p.oneIn(2) {
				return receipt{}, true, tool.TryLater("busy", "the bank is busy")
			}
			p.call.declined = true
			return receipt{}, true, tool.Refuse(fault.Conflict, "declined", "the bank declined", "")
		case p.strikes(lateEffect):
			p.bank.inFlight++
			p.after(p.upTo(settleTime), func() {
				p.land(t)
				p.bank.inFlight--
			})
			answered := p.oneIn(4)
			p.call.leftOpen = p.call.leftOpen || answered
			return receipt{}, answered, tool.MayFinishLater("accepted", "the bank will get to it")
		default:
			return p.land(t), !p.strikes(timeoutAfter), nil
		}
	})
}

// lookUp finds a write that sets state only while it is the last word on its order.
func lookUp(ctx context.Context, call tool.Call, in payment) (tool.Finding[receipt], error) {
	return request(ctx, "looks the payment up", false, func(p *process) (found tool.Finding[receipt], _ bool, _ error) {
		switch t := p.bank.find(call.IdempotencyKey, time.Time{}); {
		case t == nil, p.kind.sets && p.bank.lastSet(in.Order).by != t:
		case t.standsAt(time.Now()):
			found.Happened = new(t.receipt())
		default:
			found.Failed = tool.Refuse(fault.Conflict, "bounced", "the payment came back", "")
		}
		return found, true, nil
	})
}

// last returns the last item that is wanted, or the zero value.
func last[T any](items []T, wanted func(T) bool) (none T) {
	for _, item := range slices.Backward(items) {
		if wanted(item) {
			return item
		}
	}
	return none
}
