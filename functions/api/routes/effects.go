package routes

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/shared/actor"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// EffectPage is part of the list of effects.
type EffectPage struct {
	Effects []journal.Effect `json:"effects"`
	Next    string           `json:"next_cursor,omitempty"`
}

// EffectDetail is one effect as it now stands.
type EffectDetail struct {
	journal.Effect
	Actor     string          `json:"actor"`
	Arguments json.RawMessage `json:"arguments"`
	Output    json.RawMessage `json:"output,omitempty"`
	Error     *contract.Error `json:"error,omitempty"`
	Attempt   string          `json:"attempt_id,omitempty"`
	// Pending is set on a success that is not final yet.
	Pending bool `json:"pending,omitempty"`
	// ApprovalID is set while a person is asked whether it happened, and NextCheck is when the tool is next asked.
	ApprovalID string    `json:"approval_id,omitempty"`
	NextCheck  time.Time `json:"next_check,omitzero"`
	// Decision is a person's answer to that.
	Decision *run.Decision `json:"decided,omitempty"`
	// LookUp and Undo are from its contract.
	LookUp        string        `json:"look_up,omitempty"`
	Undo          contract.Undo `json:"undo,omitzero"`
	Compensations []run.View    `json:"compensations"`
}

// write is a granted write, in its run.
type write struct {
	head  journal.Head
	state *run.State
	*run.Call
}

// watched reports whether a write happened, in a run that has ended, and can still fail.
func (a api) watched(w write) bool {
	return w.head.Result != nil && w.Applied() && (w.Final().Pending || a.Tools[w.Name].CanFailLater())
}

func (a api) listEffects(r *http.Request, _ actor.Actor) (reply, error) {
	filter, err := readFilter(r, "status", "tool")
	if err != nil {
		return reply{}, err
	}
	status, tool := contract.Status(strings.ToUpper(r.URL.Query().Get("status"))), r.URL.Query().Get("tool")
	if status != "" && status != contract.Succeeded && status != contract.Uncertain {
		return reply{}, fault.New(fault.Validation, "invalid_field", `"status" must be "succeeded" or "uncertain"`)
	}
	var page EffectPage
	page.Effects, page.Next, err = a.Journal.Effects(r.Context(), filter, status)
	page.Effects = slices.DeleteFunc(page.Effects, func(e journal.Effect) bool { return tool != "" && e.Tool != tool })
	return ok(page), err
}

func (a api) findWrite(r *http.Request) (w write, err error) {
	id := r.PathValue("id")
	if w.head, err = a.Journal.Head(r.Context(), run.IDFromEffect(id)); err == nil {
		w.state, err = a.Journal.Load(r.Context(), w.head)
	}
	if err != nil && (fault.From(err).Category != fault.NotFound || w.head.Removed != "") {
		return w, err
	}
	if err == nil {
		w.Call = w.state.Write(id)
	}
	if w.Call == nil || w.Ticket() == nil {
		return w, fault.New(fault.NotFound, "effect_not_found", "there is no such effect")
	}
	return w, nil
}

func (a api) getEffect(r *http.Request, _ actor.Actor) (reply, error) {
	w, err := a.findWrite(r)
	if err != nil {
		return reply{}, err
	}
	detail := EffectDetail{Effect: journal.EffectOf(w.state, w.Call), Actor: w.head.Caller.ID, Arguments: w.Ruling.Arguments, Attempt: w.Attempt}
	if outcome := w.Final(); outcome != nil {
		detail.Output, detail.Error = outcome.Output, outcome.Error
	}
	if w.Referred() {
		detail.ApprovalID, detail.NextCheck = w.Referral.ID, w.head.Due
	} else if a.watched(w) {
		detail.Pending, detail.NextCheck = w.Final().Pending, w.head.FollowAt
	}
	if effect := a.Tools[w.Name].Effect; effect != nil {
		detail.LookUp, detail.Undo = effect.LookUp, effect.Undo
	}
	if w.Referral != nil {
		if detail.Decision, err = a.Decisions.Get(r.Context(), w.Referral.ID); err != nil {
			return reply{}, err
		}
	}
	detail.Compensations, err = a.Viewer().Compensations(r.Context(), detail.ID)
	return ok(detail), err
}
