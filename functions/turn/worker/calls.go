package worker

import (
	"context"
	"slices"
	"sync"
	"time"

	"interlock/functions/turn/internal/core"
	"interlock/functions/turn/internal/gate"
	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/run"
)

// invokeOverhead allows for a tool's cold start and its ledger.
const invokeOverhead = 10 * time.Second

func (d *driver) gate(ctx context.Context, calls []*run.Call) error {
	timeout, ok := d.life.grant(d.timeFor(calls))
	if !ok {
		return d.handOver(ctx)
	}
	g := gate.Gate{State: d.state, Offered: d.spec.Tools, Agent: d.cfg.Agents[d.head.Agent]}
	responses := concurrently(ctx, timeout, calls, func(ctx context.Context, call *run.Call) contract.Response {
		return d.prepare(ctx, g, call)
	})
	for i, call := range calls {
		if responses[i].Status != contract.Succeeded {
			d.record(core.Answered(d.state, call, responses[i], d.now()))
			continue
		}
		ruling, outcome := g.Rule(call, *responses[i].Prepared, d.now())
		if ruling.Approval != nil && d.alreadyAsked(ctx, ruling.Approval.Subject) {
			ruling.Approval, outcome = nil, new(gate.AlreadyAsked())
		}
		d.record(run.Event{Call: call.Number, Ruled: &ruling})
		if outcome != nil {
			d.record(core.Resolve(call, *outcome))
		}
	}
	return nil
}

func (d *driver) prepare(ctx context.Context, g gate.Gate, call *run.Call) contract.Response {
	arguments, rejection := g.Screen(call)
	if rejection != nil {
		return contract.Response{Outcome: *rejection}
	}
	if !g.Agent.Tools[call.Name].Prepares {
		return contract.Response{Outcome: contract.Outcome{Status: contract.Succeeded}, Prepared: &contract.Prepared{Arguments: arguments}}
	}
	response := d.invoke(ctx, contract.Request{Op: contract.Prepare, Tool: call.Name, Call: d.nameOf(call), Arguments: arguments})
	if response.Status != contract.Succeeded || response.Prepared.Blocker == nil {
		return response
	}
	// The blocker's own run may be gone. Whatever this finds, the next prepare will see it.
	blocker := response.Prepared.Blocker
	d.invoke(ctx, contract.Request{Op: contract.Reconcile, Tool: blocker.Tool, Call: blocker.Call, Ticket: &blocker.Ticket})
	return contract.Response{Outcome: contract.Retry(fault.Conflict, "resource_busy", "an earlier write to the same resource has not been settled yet")}
}

// alreadyAsked spares an approver a second request. It is a courtesy, so a
// failed look-up counts as no: the ledger is what stops a second effect.
func (d *driver) alreadyAsked(ctx context.Context, subject string) bool {
	if slices.ContainsFunc(d.state.Approvals(), func(a run.Approval) bool { return a.Subject == subject }) {
		return true
	}
	other, err := d.cfg.Journal.WaitingOn(ctx, subject)
	return err == nil && other != "" && other != d.head.ID
}

// redeem takes granted calls to their tools.
func (d *driver) redeem(ctx context.Context, op contract.Op, calls ...*run.Call) error {
	timeout, ok := d.life.grant(d.timeFor(calls))
	if !ok {
		return d.handOver(ctx)
	}
	if err := d.hold(ctx); err != nil {
		return err
	}
	responses := concurrently(ctx, timeout, calls, func(ctx context.Context, call *run.Call) contract.Response {
		return d.invoke(ctx, contract.Request{Op: op, Tool: call.Name, Call: d.nameOf(call), Arguments: call.Ruling.Arguments, Ticket: call.Ticket()})
	})
	for i, call := range calls {
		d.record(core.Answered(d.state, call, responses[i], d.now()))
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
	ctx context.Context, timeout time.Duration, calls []*run.Call, do func(context.Context, *run.Call) contract.Response,
) []contract.Response {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	responses := make([]contract.Response, len(calls))
	var group sync.WaitGroup
	for i, call := range calls {
		group.Go(func() { responses[i] = do(ctx, call) })
	}
	group.Wait()
	return responses
}
