package worker

import (
	"context"
	"encoding/json"
	"errors"

	"interlock/internal/domain/core"
	"interlock/internal/domain/run"
	"interlock/internal/state/record"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// about is a request that names a call and its place in the order.
func (d *driver) about(op contract.Op, call *run.Call) contract.Request {
	return contract.Request{Op: op, Tool: call.Name, Call: d.state.NameOf(call), RequestedAt: d.state.PlaceOf(call)}
}

// request is for a call that has been ruled on.
func (d *driver) request(op contract.Op, call *run.Call) contract.Request {
	request := d.about(op, call)
	request.Ticket = call.Ticket()
	if call.Ruling != nil {
		request.Arguments, request.Approval = call.Ruling.Arguments, call.Ruling.ApprovedBy
	}
	return request
}

// invoke always gives a sound response.
func (d *driver) invoke(ctx context.Context, request contract.Request) core.Answer {
	start := d.now()
	request.Actor = d.state.Request.Actor
	response, err := d.exchange(ctx, request)
	answer := core.Answer{Response: response.Without(d.cfg.Secrets), Invoked: &run.Invocation{Op: request.Op, Took: d.now().Sub(start)}}
	if err != nil {
		d.cfg.Log.Warn("tool invocation failed", "run_id", d.head.ID, "tool", request.Tool, "op", request.Op, "error", err)
		answer.Response, answer.Silent = contract.Response{Outcome: d.silence(request, err)}, true
	}
	if answer.Error != nil && answer.Error.Code == record.CodeTooNew {
		d.cfg.Metrics.Count(d.now(), d.head.ID, "RecordsTooNew")
	}
	return answer
}

// silence is the outcome of a request that got no answer. A tool that was sent a ticket may have acted, now or earlier.
func (d *driver) silence(request contract.Request, err error) contract.Outcome {
	outcome := contract.Retry(fault.Infrastructure, "tool_unavailable", "the tool did not answer")
	throttled := errors.Is(err, contract.ErrThrottled)
	if throttled {
		outcome = contract.Retry(fault.Infrastructure, "tool_throttled", "the tool's function could not be started")
	}
	neverSent := throttled && request.Op == contract.Execute && d.fresh != ""
	if request.Ticket != nil && !neverSent {
		outcome.Status, outcome.Error.RetryClass = contract.Uncertain, contract.NeedsReconcile
	}
	return outcome
}

func (d *driver) exchange(ctx context.Context, request contract.Request) (response contract.Response, err error) {
	tool, deployed := d.cfg.Tools[request.Tool]
	if !deployed {
		return response, errors.New("the tool is no longer deployed")
	}
	request.Format, request.Version = contract.Format, tool.Version
	payload, err := json.Marshal(request)
	if err != nil {
		return response, err
	}
	if payload, err = d.cfg.Invoke(ctx, tool.Function, payload); err != nil {
		return response, err
	}
	return tool.ReadResponse(request, payload)
}
