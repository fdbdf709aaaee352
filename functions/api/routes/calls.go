package routes

import (
	"context"
	"net/http"
	"time"

	"interlock/internal/base/retry"
	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/shared/client/api"
)

const (
	// callPatience is how long a request stays open for its call, within API Gateway's 30 seconds.
	callPatience = 20 * time.Second
	maxPollWait  = 250 * time.Millisecond
)

func (h *handler) createCall(ctx context.Context, in api.NewCall) (run.View, error) {
	request, err := h.directRequest(in.Key, in.Body)
	if err != nil {
		return run.View{}, err
	}
	head, _, err := h.accept(ctx, h.Quotas, request)
	if err == nil {
		head, err = h.await(ctx, head)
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

// await returns once a run has ended or waits, or else when the request's time is up. It looks less often as the run takes longer.
func (h *handler) await(ctx context.Context, head journal.Head) (journal.Head, error) {
	for began := time.Now(); ; {
		resting, err := h.resting(ctx, head)
		if resting || err != nil || time.Since(h.began) >= callPatience {
			return head, err
		}
		if err := retry.Sleep(ctx, min(max(time.Since(began)/8, time.Millisecond), maxPollWait)); err != nil {
			return head, err
		}
		head, err = h.Journal.Head(ctx, head.ID)
		if err != nil {
			return head, err
		}
	}
}

// resting is false of a run whose approval has been decided, since it is about to go on.
func (h *handler) resting(ctx context.Context, head journal.Head) (bool, error) {
	if head.Status != run.Waiting || len(head.Approvals) == 0 {
		return head.Status == run.Waiting || head.Status == run.Done, nil
	}
	decision, err := h.Decisions.Get(ctx, head.Approvals[0].ID)
	return decision == nil, err
}
