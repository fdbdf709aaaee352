package worker

import (
	"context"
	"encoding/json"
	"errors"

	"interlock/shared/contract"
	"interlock/shared/fault"
)

// invoke always returns a sound response. A tool that gives none may have acted, if it held a ticket.
func (d *driver) invoke(ctx context.Context, request contract.Request) contract.Response {
	request.Format, request.Actor = contract.Format, d.state.Request.Actor
	response, err := d.exchange(ctx, request)
	if err == nil {
		return response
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
	payload, err := json.Marshal(request)
	if err != nil {
		return response, err
	}
	if payload, err = d.cfg.Invoke(ctx, tool.Function, payload); err != nil {
		return response, err
	}
	if json.Unmarshal(payload, &response) != nil || !sound(tool, request, response) {
		return response, errors.New("the response breaks the wire format")
	}
	if request.Op != contract.Prepare {
		response.Outcome = tool.CheckOutput(response.Outcome)
	}
	return response, nil
}

// sound reports whether a response has what its status promises. Tools are not all built with the kit.
func sound(tool contract.Contract, request contract.Request, response contract.Response) bool {
	switch response.Status {
	case contract.Rejected:
		return response.Error != nil
	case contract.Uncertain:
		return response.Error != nil && request.Ticket != nil
	case contract.AlreadyApplied:
		return request.Ticket != nil
	case contract.Succeeded:
		return request.Op != contract.Prepare || soundEvidence(tool, response.Prepared)
	default:
		return false
	}
}

func soundEvidence(tool contract.Contract, prepared *contract.Prepared) bool {
	if prepared == nil || prepared.Blocker != nil {
		return prepared != nil
	}
	if f := prepared.Foregone; f != nil && f.Status != contract.AlreadyApplied && (f.Status != contract.Rejected || f.Error == nil) {
		return false
	}
	_, rejection := tool.CheckInput(prepared.Arguments)
	return rejection == nil && tool.Declares(prepared.Facts) && tool.Writes() == (prepared.Ticket != nil)
}
