package worker

import (
	"context"
	"time"

	"interlock/internal/state/journal"
	"interlock/internal/state/record"
	"interlock/shared/contract"
)

// forgetRetry is how soon a tool that did not forget an entry is asked again.
const forgetRetry = time.Hour

// remove takes an ended run as far towards erasure as its retention, or an order, allows.
func (d *driver) remove(ctx context.Context) error {
	remains, err := d.cfg.Journal.Remains(ctx, d.head, d.cfg.Tools)
	if err != nil && !record.Damaged(err) {
		return err
	}
	if d.head, err = d.cfg.Journal.Expire(ctx, d.head, remains); err != nil {
		return err
	}
	switch {
	case !d.head.Erasing && d.now().Before(remains.Until):
		d.head, err = d.cfg.Journal.Postpone(ctx, d.head, remains.Until)
	case !d.forget(ctx, remains.Writes):
		d.head, err = d.cfg.Journal.Postpone(ctx, d.head, d.now().Add(forgetRetry))
	default:
		d.head, err = d.cfg.Journal.Erase(ctx, d.head, remains)
	}
	return err
}

// forget reports whether every tool that is still deployed has stripped its entries.
func (d *driver) forget(ctx context.Context, writes []journal.Write) (all bool) {
	all = true
	for _, write := range writes {
		if _, deployed := d.cfg.Tools[write.Tool]; !deployed {
			continue
		}
		callCtx, cancel := context.WithTimeout(ctx, invokeOverhead)
		response, err := d.exchange(callCtx, contract.Request{Op: contract.Forget, Tool: write.Tool, Call: write.Call, Ticket: &write.Ticket, Actor: d.head.Caller})
		if cancel(); err != nil || response.Status != contract.Succeeded {
			d.cfg.Log.Error("a ledger entry was not erased; the run will try again", "run_id", d.head.ID, "tool", write.Tool)
			all = false
		}
	}
	return all
}
