package worker

import (
	"context"
	"math"
	"slices"
	"time"

	"interlock/internal/domain/core"
	"interlock/internal/domain/quota"
	"interlock/internal/domain/run"
	"interlock/internal/state/decision"
)

// freshFor spares the pauses, and the counts of spend, a read at every action.
const freshFor = time.Second

// restrain puts an action to the pauses, the quotas and the lines for a worker.
func (d *driver) restrain(ctx context.Context, action core.Action) (core.Action, error) {
	action, err := d.narrow(ctx, action)
	if err != nil {
		return nil, err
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

func (d *driver) narrow(ctx context.Context, action core.Action) (core.Action, error) {
	frame := d.frame()
	measures, restrainable := frame.Needs(action)
	if !restrainable {
		return action, nil
	}
	paused, err := d.pauses(ctx, action)
	if err != nil {
		return nil, err
	}
	room, err := d.room(ctx, measures)
	if err != nil {
		return nil, err
	}
	restraint := core.Restraint{Paused: paused, Room: room}
	switch action := frame.Restrain(action, restraint); action.(type) {
	case core.Ask:
		err := d.takeTurn(ctx)
		restraint.Ahead, d.ahead = d.ahead, 0 // It is true only of the first call.
		return frame.Restrain(action, restraint), err
	case core.Gate:
		return d.unlessStillFull(ctx, action)
	default:
		return action, nil
	}
}

// pauses are always read just for a write.
func (d *driver) pauses(ctx context.Context, action core.Action) (decision.Paused, error) {
	execute, _ := action.(core.Execute)
	writes := len(execute.Calls) > 0 && execute.Calls[0].Ticket() != nil
	if now := d.now(); writes || now.Sub(d.pausesReadAt) >= freshFor {
		paused, err := d.cfg.Decisions.Paused(ctx)
		if err != nil {
			return paused, err
		}
		d.paused, d.pausesReadAt = paused, now
	}
	return d.paused, nil
}

func (d *driver) room(ctx context.Context, measures []quota.Measure) (quota.Room, error) {
	now, spendAlone := d.now(), slices.Equal(measures, []quota.Measure{quota.Spend})
	if spendAlone && now.Sub(d.spendReadAt) < freshFor && d.cfg.Quotas.Negligible(d.uncommitted.use) {
		return d.spendRoom, nil
	}
	room, err := d.cfg.Journal.Room(ctx, d.head.Caller, d.uncommitted.metered(d.cfg.Quotas), now, measures...)
	if err == nil && spendAlone {
		d.spendRoom, d.spendReadAt = room, now
	}
	return room, err
}

// roomToAsk counts the approval that a ruling would open. Asking again about the same call takes the first approval's place.
func (d *driver) roomToAsk(ctx context.Context, call *run.Call, ruling run.Ruling) (bool, error) {
	limit, limited := d.cfg.Quotas.Of(quota.OpenApprovals)
	if !limited || ruling.Approval == nil {
		return true, nil
	}
	if call.Decision != nil {
		limit.Limit = math.MaxInt64
	}
	counted, err := d.cfg.Journal.CountApproval(ctx, d.head, ruling.Approval.ID, limit.Limit)
	if err != nil || counted || call != d.state.Open()[0] { // A later call comes to the gate again when it is next.
		return counted, err
	}
	return false, d.waitOut(ctx, d.frame().AwaitRoomToAsk(limit))
}

// unlessStillFull spares a tool and the journal a try at the gate, while a run that waits for room to ask would find none.
func (d *driver) unlessStillFull(ctx context.Context, gate core.Action) (core.Action, error) {
	limit, limited := d.cfg.Quotas.Of(quota.OpenApprovals)
	if !limited || d.state.Hold == nil || d.state.Hold.Code != quota.CodeTooManyApprovals {
		return gate, nil
	}
	open, err := d.cfg.Journal.OpenApprovals(ctx, d.head.Caller)
	if int64(open) >= limit.Limit {
		return d.frame().AwaitRoomToAsk(limit), err
	}
	return gate, err
}

// waitOut lets go of a held run, which keeps its place in its conversation.
func (d *driver) waitOut(ctx context.Context, hold core.Hold) error {
	if d.state.Hold == nil || d.state.Hold.Code != hold.Hold.Code || (!hold.Hold.Retrying && *d.state.Hold != hold.Hold) {
		d.record(run.Event{Held: &hold.Hold})
	}
	return d.letGo(ctx, hold.Until)
}
