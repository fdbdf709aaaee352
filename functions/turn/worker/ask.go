package worker

import (
	"context"
	"time"

	"interlock/functions/turn/internal/core"
	"interlock/shared/run"
)

const modelTimeout = 2 * time.Minute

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
