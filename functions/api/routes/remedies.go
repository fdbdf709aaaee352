package routes

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/approvals"
	"interlock/shared/actor"
	"interlock/shared/client/api"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// clockSkew makes a run due by the worker's clock as well.
const clockSkew = time.Minute

// referred finds a write that is waiting for someone to say what became of it.
func (h *handler) referred(ctx context.Context, id string) (write, error) {
	w, err := h.findWrite(ctx, id)
	switch {
	case err != nil, w.Referred():
		return w, err
	case w.Final() == nil:
		return w, fault.New(fault.Conflict, "effect_in_progress", "its run is still settling it")
	default:
		return w, fault.New(fault.Conflict, fault.CodeEffectSettled, "it is already settled as %s", w.Final().Status)
	}
}

// reconcileEffect leaves the asking to turn, since the API may invoke no tool.
func (h *handler) reconcileEffect(ctx context.Context, in api.ByID) (api.EffectDetail, error) {
	w, err := h.referred(ctx, in.ID)
	if err == nil || (fault.Is(err, fault.CodeEffectSettled) && h.watched(w)) {
		err = h.Journal.FollowUpAt(ctx, w.head.ID, h.Now().Add(-clockSkew), h.Now())
	}
	if err != nil {
		return api.EffectDetail{}, err
	}
	defer h.wake(ctx, w.head.ID)
	return h.getEffect(ctx, in)
}

func (h *handler) resolveEffect(ctx context.Context, in api.About[api.Resolution]) (api.EffectDetail, error) {
	w, err := h.referred(ctx, in.ID)
	if err != nil {
		return api.EffectDetail{}, err
	}
	// An operator may answer in any tenant, though like an approver not for their own request.
	approver := actor.Actor{ID: h.caller.ID, Tenant: w.head.Caller.Tenant, Roles: []string{w.Referral.ApproverRole}}
	ballot := views.Ballot{Choice: in.Body.Choice, Digest: w.Referral.Digest, Reason: in.Body.Reason}
	if _, err := h.approvals.Decide(ctx, approver, w.Referral.ID, ballot); err != nil {
		return api.EffectDetail{}, err
	}
	return h.getEffect(ctx, api.ByID{ID: in.ID})
}

func (h *handler) compensateEffect(ctx context.Context, in api.Compensation) (run.View, error) {
	w, err := h.findWrite(ctx, in.ID)
	if err != nil {
		return run.View{}, err
	}
	order, err := orderFor(w, h.Tools, h.Secrets.Text(strings.TrimSpace(in.Body.Reason)))
	if err != nil {
		return run.View{}, err
	}
	request := run.Request{RequestID: in.Key, Actor: h.caller, Order: order}
	request.Agent, request.Input = w.head.Agent, fmt.Sprintf("Undo %s: %s", order.Undoes, in.Body.Reason)
	request.Actor.Tenant = w.head.Caller.Tenant
	return h.start(ctx, nil, request)
}

func orderFor(w write, tools contract.Catalog, reason string) (*run.Order, error) {
	tool, undo := tools[w.Name], tools[contract.UndoOf(w.Name)]
	switch effect := views.EffectOf(w.state, w.Call); {
	case tool.Effect == nil:
		return nil, fault.New(fault.Conflict, fault.CodeUnknownTool, "the tool is no longer deployed")
	case !undo.IsCompensation():
		return nil, fault.New(fault.Conflict, fault.CodeNoCompensation, "%s has no compensation. %s", tool.Name, tool.Effect.Undo.Note)
	case effect.Status != contract.Succeeded:
		return nil, fault.New(fault.Conflict, "effect_not_applied", "only an effect that has happened can be undone, and this one is %s", effect.Status)
	}
	arguments, err := json.Marshal(contract.Compensation[json.RawMessage]{
		Effect: w.Ticket().DownstreamKey(), Resource: contract.Fields(w.Ruling.Arguments)[tool.Effect.ResourceField], Reason: reason,
	})
	if _, rejection := undo.CheckInput(arguments); err == nil && rejection != nil {
		err = fault.New(fault.Validation, fault.CodeInvalidField, `"reason" is required, and can be %d characters`, approvals.MaxReason)
	}
	return &run.Order{Tool: undo.Name, Arguments: arguments, Undoes: w.state.EffectID(w.Call)}, err
}
