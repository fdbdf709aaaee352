package worker

import (
	"context"
	"time"

	"interlock/functions/turn/internal/core"
	"interlock/shared/run"
)

// pausesFreshFor spares the pauses' partition a read at every action.
const pausesFreshFor = time.Second

// restrain puts an action to the pauses and quotas. A write always goes by pauses that were read just for it.
func (d *driver) restrain(ctx context.Context, action core.Action) (_ core.Action, err error) {
	frame := d.frame()
	if measures, restrainable := frame.Needs(action); restrainable {
		execute, _ := action.(core.Execute)
		if writes := len(execute.Calls) > 0 && execute.Calls[0].Ticket() != nil; writes || frame.Now.Sub(d.pausesReadAt) >= pausesFreshFor {
			if d.paused, err = d.cfg.Decisions.Paused(ctx); err != nil {
				return nil, err
			}
			d.pausesReadAt = frame.Now
		}
		room, err := d.cfg.Journal.Room(ctx, d.head.Caller, d.uncommitted.metered(d.cfg.Quotas), frame.Now, measures...)
		if err != nil {
			return nil, err
		}
		action = frame.Restrain(action, core.Restraint{Paused: d.paused, Room: room})
	}
	switch action.(type) {
	case core.Hold, core.Record:
	default:
		if d.state.Hold != nil && !d.state.Hold.Retrying {
			d.record(run.Event{Released: &struct{}{}})
		}
	}
	return action, nil
}

// waitOut lets go of a held run, which keeps its place in its conversation.
func (d *driver) waitOut(ctx context.Context, hold core.Hold) error {
	if d.state.Hold == nil || d.state.Hold.Code != hold.Hold.Code || (!hold.Hold.Retrying && *d.state.Hold != hold.Hold) {
		d.record(run.Event{Held: &hold.Hold})
	}
	return d.letGo(ctx, hold.Until)
}
