package worker

import (
	"context"

	"interlock/internal/domain/core"
	"interlock/internal/domain/run"
	"interlock/internal/domain/view/trace"
	"interlock/internal/state/journal"
	"interlock/shared/fault"
)

// salvage ends a run whose records are damaged, with what is still known of it, and puts a write that may be under way to a person.
func (d *driver) salvage(ctx context.Context, cause *fault.Error) error {
	head, sound, known, err := d.cfg.Journal.Salvage(ctx, d.head)
	if err != nil {
		return err
	}
	d.head, d.state, d.spans, d.memo, d.uncommitted = head, &run.State{}, trace.Tracer{}, core.Memo{}, pending{}
	for _, entry := range sound {
		d.apply(entry.Event)
		_, _ = d.spans.Add(entry.Event) // It has been folded before.
	}
	if call := d.state.Write(head.Unsettled); known.Write == nil && call != nil && call.Ticket() != nil {
		known.Write = &run.Grant{EffectID: head.Unsettled, Tool: call.Name, At: call.ProposedAt, Ruling: *call.Ruling}
	}
	for _, made := range known.Happened {
		if d.cfg.Tools[made.Tool].CanFailLater() {
			known.Pending = append(known.Pending, made.EffectID)
		}
	}
	d.record(run.Event{Salvaged: &known})
	if call := d.state.Write(head.Unsettled); call != nil && call.Ticket() != nil && call.Uncertain() && call.Referral == nil {
		d.record(run.Event{Call: call.Number, Referred: new(d.gatekeeper().Referral(call, d.now()))})
	}
	ending := core.Salvaged(d.state, cause)
	if result := head.Result; result != nil {
		ending = run.Ending{Reason: result.Reason, Output: result.Output, Error: result.Error}
	}
	d.record(run.Event{Finished: &ending})
	d.cfg.Log.Error("a run's records are damaged", "run_id", head.ID, "error", cause)
	if err := d.commitTurn(ctx, journal.Change{Due: d.frame().FollowUpAt()}); err != nil {
		return err
	}
	d.logEnd(&ending)
	return nil
}
