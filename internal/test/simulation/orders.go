package simulation

import (
	"context"
	"fmt"
	"slices"
	"time"

	"interlock/shared/tool"
)

// aspect is what can change about an order. Nothing ever changes back, so a situation is known by its time.
type aspect string

const (
	balance aspect = "the balance, which is a fact"
	payee   aspect = "the payee, who is in the preview"
	hits    aspect = "the count of views, which does not matter"
	written aspect = "the level"
)

// change is a line of an order's history. by is nil if it was made behind the tools' backs.
type change struct {
	order string
	what  aspect
	at    time.Time
	by    *transfer
}

type facts struct {
	Own      bool `json:"own"`
	Revision int  `json:"revision"`
	Views    int  `json:"views"`
}

func survey(ctx context.Context, _ tool.Call, in payment) (tool.Plan, error) {
	return request(ctx, "reads the order", false, func(p *process) (tool.Plan, bool, error) {
		n := map[aspect]int{}
		for _, c := range p.bank.history {
			if c.order == in.Order {
				n[c.what]++
			}
		}
		found := facts{Own: in.Order != foreignOrder, Revision: n[balance], Views: n[hits]}
		if p.kind.informed {
			found.Revision += n[written]
		}
		return tool.Plan{Facts: found, Preview: fmt.Sprintf("It goes to payee %d.", n[payee])}, true, nil
	})
}

func (b *bank) lastSet(order string) change {
	return last(b.history, func(c change) bool { return c.order == order && c.what == written })
}

// changedBetween reports whether what an approval is bound to changed after one time and before another.
func (w *world) changedBetween(order string, after, before time.Time) bool {
	return slices.ContainsFunc(w.bank.history, func(c change) bool {
		material := c.what == balance || c.what == payee || (c.what == written && w.kind.informed)
		return c.order == order && material && c.at.After(after) && c.at.Before(before)
	})
}

// stir may have someone change an order soon.
func (w *world) stir(order string) {
	if !w.strikes(factChange) {
		return
	}
	what := pick(w, balance, payee, hits)
	w.after(w.upTo(pick(w, time.Second, 20*time.Second, lifetime)), func() { w.alter(order, what) })
}

// setByHand undoes a write, which the caller then asks for again.
// It waits until no write is in doubt, since a tool cannot tell one that was overwritten from one that never landed.
func (w *world) setByHand(undone action) {
	pending := w.pendingEntries()
	if w.alive+w.bank.inFlight+pending == 0 {
		w.alter(undone.Order, written)
		w.askAgain(undone)
	} else if time.Since(w.start) < w.weather.calm {
		w.after(sweepEvery, func() { w.setByHand(undone) })
	}
}

func (w *world) alter(order string, what aspect) {
	w.tell("someone changes %s, of %s", what, order)
	w.bank.history = append(w.bank.history, change{order: order, what: what, at: time.Now()})
}

// pendingEntries counts the ledger's.
func (w *world) pendingEntries() int { return w.tables[ledgerTable].Count(`"state":"pending"`) }
