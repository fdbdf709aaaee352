package worker

import (
	"context"

	"interlock/shared/run"
)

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
	if d.state.Request.Order != nil {
		provenance = run.Provenance{ToolsHash: provenance.ToolsHash, PolicyHash: provenance.PolicyHash} // No model has a part in it.
	}
	hash, err := d.cfg.Journal.Freeze(ctx, spec)
	if err == nil {
		d.record(run.Event{Started: &run.Start{Spec: hash, Provenance: provenance, Turns: turns}})
	}
	return err
}
