package worker

import (
	"context"
	"sync"
	"time"

	"interlock/shared/contract"
	"interlock/shared/run"
)

// invokeOverhead allows for a tool's cold start and its ledger.
const invokeOverhead = 10 * time.Second

// redeem takes granted calls to their tools.
func (d *driver) redeem(ctx context.Context, op contract.Op, calls ...*run.Call) error {
	timeout, ok := d.life.grant(d.timeFor(calls))
	if !ok {
		return d.handOver(ctx)
	}
	if err := d.hold(ctx); err != nil {
		return err
	}
	answers := concurrently(ctx, timeout, calls, func(ctx context.Context, call *run.Call) answer {
		return d.invoke(ctx, contract.Request{
			Op: op, Tool: call.Name, Call: d.state.NameOf(call), Arguments: call.Ruling.Arguments, Ticket: call.Ticket(), Approval: call.Ruling.ApprovedBy,
		})
	})
	for i, call := range calls {
		d.recordAnswer(call, answers[i])
	}
	return nil
}

func (d *driver) recordAnswer(call *run.Call, a answer) {
	event := d.frame().Answered(call, a.Response)
	event.Invoked = a.invoked
	d.record(event)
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
	ctx context.Context, timeout time.Duration, calls []*run.Call, do func(context.Context, *run.Call) answer,
) []answer {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	answers := make([]answer, len(calls))
	var group sync.WaitGroup
	for i, call := range calls {
		group.Go(func() { answers[i] = do(ctx, call) })
	}
	group.Wait()
	return answers
}
