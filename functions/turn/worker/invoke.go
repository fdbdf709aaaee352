package worker

import (
	"context"
	"encoding/json"
	"errors"

	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/run"
)

// answer is a response, and the invocation behind it if the harness did not give it itself.
type answer struct {
	contract.Response
	invoked *run.Invocation
}

func (d *driver) invoke(ctx context.Context, request contract.Request) answer {
	start := d.now()
	response := d.respond(ctx, request)
	return answer{response, &run.Invocation{Op: request.Op, Took: d.now().Sub(start)}}
}

// respond always returns a sound response. A tool that gives none may have acted, if it held a ticket.
func (d *driver) respond(ctx context.Context, request contract.Request) contract.Response {
	request.Actor = d.state.Request.Actor
	response, err := d.exchange(ctx, request)
	if err == nil {
		return response.Without(d.cfg.Secrets)
	}
	d.cfg.Log.Warn("tool invocation failed", "run_id", d.head.ID, "tool", request.Tool, "op", request.Op, "error", err)
	if request.Ticket != nil {
		return contract.Response{Outcome: contract.Unknown(contract.NeedsReconcile)}
	}
	return contract.Response{Outcome: contract.Retry(fault.Infrastructure, "tool_unavailable", "the tool did not answer")}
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
