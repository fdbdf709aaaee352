package worker

import (
	"context"
	"time"

	"interlock/internal/domain/core"
	"interlock/internal/domain/model"
	"interlock/internal/state/draft"
	"interlock/shared/fault"
)

const (
	modelTimeout     = 2 * time.Minute
	guardrailTimeout = 30 * time.Second
)

func (d *driver) ask(ctx context.Context, ask core.Ask) error {
	timeout, ok := d.life.grant(min(modelTimeout, d.run.Spec.Bounds.ActiveTime-d.run.State.Active))
	if !ok {
		return d.handOver(ctx)
	}
	callCtx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	d.step(core.Fact{Asked: &ask.Attempt, Fallback: ask.Attempt.Fallback})
	if err := d.hold(ctx); err != nil {
		return err
	}
	reply, failure := d.converse(callCtx, ask.Request)
	if failure != nil {
		d.Log.Warn("model call failed", "run_id", d.head.ID, "kind", failure.Kind, "code", failure.Error.Code)
	}
	d.step(core.Replied{Reply: reply, Failure: failure})
	return nil
}

// converse publishes the reply as it is written, if it may be shown and anyone watches.
func (d *driver) converse(ctx context.Context, request model.Request) (_ model.Reply, failure *model.Failure) {
	request.Messages, failure = d.withFiles(ctx, request.Messages)
	if failure != nil {
		return model.Reply{}, failure
	}
	if show := d.run.Drafting(); show != nil {
		writer := &draft.Writer{Table: d.Drafts, RunID: d.head.ID, Seq: d.head.Seq, Show: show, Now: d.Now}
		defer writer.Close(ctx)
		request.OnText = func(delta string) { writer.Write(ctx, delta) }
	}
	return d.Model.Converse(ctx, request)
}

// screen stops at the guardrail's first failure. What it has seen by then is not sent again.
func (d *driver) screen(ctx context.Context, screen core.Screen) error {
	timeout, ok := d.life.grant(guardrailTimeout)
	if !ok {
		return d.handOver(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for i, call := range screen.Calls {
		screening, failure := d.Guard(ctx, *d.run.Spec.Guardrail, screen.Texts[i])
		if failure != nil {
			d.Log.Warn("guardrail call failed", "run_id", d.head.ID, "kind", failure.Kind, "code", failure.Error.Code)
			d.step(core.Unscreened(*failure))
			break
		}
		d.step(core.Fact{Call: call.Number, Screened: &screening})
	}
	return nil
}

func noGuard(context.Context, model.GuardrailRef, string) (model.Screening, *model.Failure) {
	return model.Screening{}, &model.Failure{Kind: model.Final, Error: fault.New(fault.Usage, "guardrail_unavailable", "this run has a guardrail, which needs Bedrock")}
}
