package routes

import (
	"context"
	"net/http"

	"interlock/internal/domain/run"
	"interlock/shared/client/api"
)

func (h *handler) createCall(ctx context.Context, in api.NewCall) (run.View, error) {
	request, err := h.directRequest(in.Key, in.Body)
	if err != nil {
		return run.View{}, err
	}
	head, _, err := h.accept(ctx, h.Quotas, request)
	if err == nil {
		head, err = h.await(ctx, head, gatewayPatience)
	}
	if err != nil {
		return run.View{}, err
	}
	if head.Status != run.Done {
		h.status = http.StatusAccepted
	}
	return h.Viewer().View(ctx, head)
}

// directRequest forgives an outside model the slips that our own is forgiven.
func (h *handler) directRequest(key string, call run.DirectCall) (run.Request, error) {
	request, err := call.Request(key, h.caller)
	if tool, deployed := h.Tools[call.Tool]; err == nil && deployed {
		request.Order.Arguments = tool.Input.Coerce(request.Order.Arguments, tool.Name)
	}
	return request, err
}
