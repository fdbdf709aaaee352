package routes

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"interlock/internal/base/builtin"
	"interlock/internal/domain/prompt"
	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// callResult is what an MCP client is told of a call.
type callResult struct {
	prompt.Result
	// Handle is the ID of the call's run.
	Handle string `json:"handle,omitempty"`
}

// callTool starts a run for each call, since MCP has no idempotency key. It is the tool's ledger that knows a write again.
func (h *handler) callTool(ctx context.Context, call run.DirectCall) (callResult, error) {
	request, err := h.directRequest(rand.Text(), call)
	if err != nil {
		return callResult{}, err
	}
	isRead := h.Tools[call.Tool].Risk == contract.Read
	if isRead {
		if result, found, err := h.awaitedRead(ctx, request); found || err != nil {
			return result, err
		}
	}
	head, _, err := h.accept(ctx, h.Quotas, request)
	if err != nil {
		return callResult{}, err
	}
	result, err := h.resultOf(ctx, head)
	if err == nil && isRead && result.Status == run.Pending && result.ApprovalID != "" && result.Handle == head.ID {
		err = h.Journal.Direct.Await(ctx, head)
	}
	return result, err
}

// awaitedRead finds the same read, if that was put to a person and its result has yet to be collected. One from long ago does not count.
func (h *handler) awaitedRead(ctx context.Context, request run.Request) (result callResult, found bool, err error) {
	id, err := h.Journal.Direct.Awaited(ctx, request.Without(h.Secrets))
	if id == "" {
		return result, false, err
	}
	head, err := h.Journal.Head(ctx, id)
	deployed, _ := h.Agents.Get(head.Agent) // One that is gone has no time.
	if err != nil || head.Removed != "" || h.Now().Sub(head.CreatedAt) > deployed.ApprovalTime+time.Hour {
		return result, false, err
	}
	result, err = h.resultOf(ctx, head)
	return result, true, err
}

func (h *handler) callStatus(ctx context.Context, handle string) (callResult, error) {
	head, err := h.Journal.HeadFor(ctx, h.caller, handle)
	if fault.From(err).Category == fault.NotFound || (err == nil && !head.Direct) {
		return callResult{}, fault.New(fault.NotFound, "no_such_handle", "there is no such handle; copy it from a result")
	} else if err != nil {
		return callResult{}, err
	}
	return h.resultOf(ctx, head)
}

// resultOf waits for a direct call. If that found the same action waiting for a person, its result is that one's.
func (h *handler) resultOf(ctx context.Context, head journal.Head) (callResult, error) {
	result, err := h.resultIn(ctx, head, "")
	if err != nil || result.Error == nil || result.Error.Code != fault.CodePending {
		return result, err
	}
	approval, err := h.Journal.Approvals.Get(ctx, h.caller.Tenant, result.ApprovalID)
	if err != nil {
		return result, err
	}
	first, err := h.Journal.HeadFor(ctx, h.caller, approval.RunID)
	if err != nil {
		return result, err
	}
	result, err = h.resultIn(ctx, first, approval.Call)
	if !first.Direct {
		result.Handle = head.ID
	}
	return result, err
}

// resultIn is that of a run's call of some name, or else of its first.
func (h *handler) resultIn(ctx context.Context, head journal.Head, name string) (callResult, error) {
	head, err := h.await(ctx, head, gatewayPatience)
	if err != nil {
		return callResult{}, err
	}
	if head.Removed != "" {
		return callResult{}, fault.New(fault.NotFound, "run_removed", "the call's result is no longer kept")
	}
	var prompts prompt.Builder
	prompts.State, err = h.Journal.Load(ctx, head)
	if err == nil && prompts.State.Start != nil {
		prompts.Spec, err = h.Journal.Specs.Of(ctx, prompts.State.Request, *prompts.State.Start)
	}
	if err != nil {
		return callResult{}, err
	}
	var call *run.Call
	calls := slices.Collect(prompts.State.AllCalls())
	if i := slices.IndexFunc(calls, func(c *run.Call) bool { return name == "" || prompts.State.NameOf(c) == name }); i >= 0 {
		call = calls[i]
	}
	result := callResult{prompts.Direct(call), head.ID}
	if result.Status == run.Pending {
		result.Note = "Tell the user that it has not been done yet. For its outcome, call " + builtin.Status + " with this handle."
	} else if head.Tags.Intervened {
		err = h.Journal.Direct.Delivered(ctx, head)
	}
	return result, err
}
