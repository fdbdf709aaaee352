package worker

import (
	"context"
	"sync"
	"time"

	"interlock/internal/domain/core"
	"interlock/internal/domain/gate"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

// invokeOverhead allows for a tool's cold start and its ledger.
const invokeOverhead = 10 * time.Second

// redeem takes granted calls to their tools.
func (d *driver) redeem(ctx context.Context, op contract.Op, calls ...*run.Call) error {
	timeout, ok := d.life.grant(d.timeFor(calls))
	if !ok && (d.fresh == "" || timeout <= 0) { // The gate left a fresh grant what time it could, and a successor would only void it.
		return d.handOver(ctx)
	}
	if op == contract.Execute && calls[0].Begun {
		later, err := d.later(ctx, calls[0])
		if err != nil {
			return err
		}
		if gate.Unseen(calls[0], later) {
			op = contract.Reconcile // The yes no longer counts, so nothing is sent again.
		}
	}
	if err := d.hold(ctx); err != nil {
		return err
	}
	answers := concurrently(ctx, timeout, calls, func(ctx context.Context, call *run.Call) core.Answer { return d.invoke(ctx, d.request(op, call)) })
	d.fresh = ""
	for i, call := range calls {
		d.record(d.frame().Answered(call, answers[i]))
	}
	return nil
}

// timeFor allows each call's tool a look-up and then the effect.
func (d *driver) timeFor(calls []*run.Call) time.Duration {
	var longest int64
	for _, call := range calls {
		longest = max(longest, d.cfg.Tools[call.Name].TimeoutMS)
	}
	return 2*time.Duration(longest)*time.Millisecond + invokeOverhead
}

func concurrently(
	ctx context.Context, timeout time.Duration, calls []*run.Call, do func(context.Context, *run.Call) core.Answer,
) []core.Answer {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	answers := make([]core.Answer, len(calls))
	var group sync.WaitGroup
	for i, call := range calls {
		group.Go(func() { answers[i] = do(ctx, call) })
	}
	group.Wait()
	return answers
}
