package worker

import (
	"context"
	"time"

	"interlock/functions/turn/internal/core"
	"interlock/shared/run"
)

const modelTimeout = 2 * time.Minute

// open starts the run when its turn has come, and loads what it froze.
func (d *driver) open(ctx context.Context) (err error) {
	switch agent, deployed := d.cfg.Agents[d.head.Agent]; {
	case d.state.Stopping != nil || !deployed:
		return nil // It will not ask the model again.
	case d.state.Start != nil:
		d.spec, err = d.cfg.Journal.Spec(ctx, d.state.Start.Spec)
	default:
		d.spec, err = agent.Spec, d.start(ctx, agent.Spec, agent.Provenance)
	}
	if err == nil {
		d.history, err = d.cfg.Journal.History(ctx, d.head, d.state.Start.Turns, d.spec.Bounds.HistoryBytes)
	}
	return err
}

func (d *driver) start(ctx context.Context, spec run.Spec, provenance run.Provenance) error {
	first, turns, err := d.cfg.Journal.Place(ctx, d.head)
	if err != nil {
		return err
	}
	if !first {
		return d.letGo(ctx, d.now().Add(recheckEvery))
	}
	hash, err := d.cfg.Journal.Freeze(ctx, spec)
	if err == nil {
		d.record(run.Event{Started: &run.Start{Spec: hash, Provenance: provenance, Turns: turns}})
	}
	return err
}

func (d *driver) ask(ctx context.Context, ask core.Ask) error {
	timeout, ok := d.life.grant(min(modelTimeout, d.spec.Bounds.ActiveTime-d.state.Active))
	if !ok {
		return d.handOver(ctx)
	}
	callCtx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	d.record(run.Event{Asked: &ask.Attempt})
	if err := d.hold(ctx); err != nil {
		return err
	}
	if reply, failure := d.cfg.Model.Converse(callCtx, ask.Request); failure != nil {
		d.cfg.Log.Warn("model call failed", "run_id", d.head.ID, "kind", failure.Kind, "code", failure.Error.Code)
		d.record(core.Failed(d.state, *failure, d.now()))
	} else {
		d.record(core.Replied(reply, d.spec.Prices))
	}
	return nil
}
