package routes

import (
	"context"
	"slices"
	"strings"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/journal"
	"interlock/shared/client/api"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// write is a granted write, in its run.
type write struct {
	head  journal.Head
	state *run.State
	*run.Call
}

// watched reports whether a write happened, in a run that has ended, and can still fail.
func (h *handler) watched(w write) bool {
	return w.head.Result != nil && w.Applied() && (w.Final().Pending || h.Tools[w.Name].CanFailLater())
}

func effectFilterOf(in api.EffectQuery) (journal.Filter, contract.Status, error) {
	filter, err := filterOf(in.Filter)
	status := contract.Status(strings.ToUpper(in.Status))
	if status != "" && status != contract.Succeeded && status != contract.Uncertain {
		err = fault.New(fault.Validation, fault.CodeInvalidField, `"status" must be "succeeded" or "uncertain"`)
	}
	return filter, status, err
}

func (h *handler) listEffects(ctx context.Context, in api.EffectQuery) (out api.EffectPage, err error) {
	filter, status, err := effectFilterOf(in)
	if err != nil {
		return out, err
	}
	out.Effects, out.Next, err = h.Journal.Index.Effects(ctx, filter, status)
	out.Effects = slices.DeleteFunc(out.Effects, func(e views.Effect) bool { return in.Tool != "" && e.Tool != in.Tool })
	return out, err
}

func (h *handler) findWrite(ctx context.Context, id string) (w write, err error) {
	w.head, err = h.Journal.Head(ctx, run.IDFromEffect(id))
	if err == nil {
		w.state, err = h.Journal.Load(ctx, w.head)
	}
	if err != nil && (fault.From(err).Category != fault.NotFound || w.head.Removed != "") {
		return w, err
	}
	if err == nil {
		w.Call = w.state.Write(id)
	}
	if w.Call == nil || w.Ticket() == nil {
		return w, fault.New(fault.NotFound, fault.CodeEffectNotFound, "there is no such effect")
	}
	return w, nil
}

func (h *handler) getEffect(ctx context.Context, in api.ByID) (api.EffectDetail, error) {
	w, err := h.findWrite(ctx, in.ID)
	if err != nil {
		return api.EffectDetail{}, err
	}
	detail := api.EffectDetail{Effect: views.EffectOf(w.state, w.Call), Actor: w.head.Caller.ID, Arguments: w.state.Request.HidePassword(w.Ruling.Arguments), Attempt: w.Attempt}
	if outcome := w.Final(); outcome != nil {
		detail.Output, detail.Error = outcome.Output, outcome.Error
	}
	if w.Referred() {
		detail.ApprovalID, detail.NextCheck = w.Referral.ID, w.head.Due
	} else if h.watched(w) {
		detail.Pending, detail.NextCheck = w.Final().Pending, w.head.FollowAt
	}
	if effect := h.Tools[w.Name].Effect; effect != nil {
		detail.LookUp, detail.Undo = effect.LookUp, effect.Undo
	}
	if w.Referral != nil {
		detail.Decision, err = h.Decisions.Get(ctx, w.Referral.ID)
		if err != nil {
			return api.EffectDetail{}, err
		}
	}
	detail.Compensations, err = h.Viewer().Compensations(ctx, detail.ID)
	return detail, err
}
