package console

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

type inbox struct {
	Cases    []views.Case
	HandOffs []views.HandOff
}

// approvals is the inbox, or the one case that a link names.
func (c console) approvals(ctx context.Context, query url.Values) (page, error) {
	if id := query.Get("id"); id != "" {
		found, err := c.API.Approval(ctx, id)
		if fault.Is(err, fault.CodeApprovalNotFound) {
			err = &fault.Error{HTTPStatus: http.StatusNotFound, Message: "there is no such approval in your tenant, " + c.caller.Tenant + "; only its own tenant's approvers can see one"}
		}
		if found.Status != views.Pending {
			return goTo("receipt", id), err
		}
		return page{Template: "approvals", Title: "Approvals", Data: inbox{Cases: []views.Case{found}}}, err
	}
	cases, err := c.API.Approvals(ctx)
	handOffs, handOffsErr := c.API.Routes().ListHandOffs(ctx, api.Page{Limit: rowsPerPage})
	return page{Template: "approvals", Title: "Approvals", Data: inbox{cases, handOffs.HandOffs}}, cmp.Or(err, handOffsErr)
}

// decide sends the digest that was on the page, so the answer is to what was shown.
func (c console) decide(ctx context.Context, form url.Values) (page, error) {
	ballot := views.Ballot{Choice: run.Choice(form.Get("decision")), Digest: form.Get("digest"), Reason: form.Get("reason")}
	if ballot.Choice == run.Edit || form.Has("arguments") || form.Has("typed") {
		return page{}, errors.New("nothing was decided, since an edit must be previewed first; open Approvals again, and choose Edit")
	}
	return c.cast(ctx, form.Get("id"), ballot)
}

// cast always leads to a page about that case alone, with no button on it.
func (c console) cast(ctx context.Context, id string, ballot views.Ballot) (page, error) {
	_, err := c.API.Decide(ctx, id, ballot)
	refusal := fault.From(err)
	if refusal.HTTPStatus != http.StatusConflict {
		return goTo("receipt", id), err
	}
	r, err := c.receiptOf(ctx, id)
	r.Refusal, r.Outdated = refusal, refusal.Code == fault.CodeDigestMismatch && len(r.Case.LaterMessages) > 0
	return page{Template: "receipt", Title: "That did not count", Status: refusal.HTTPStatus, Data: r}, err
}

type receipt struct {
	Case views.Case
	// Run is nil for someone who may not read it, and if it could not be read.
	Run *run.View
	// Asks is what the run has asked since, or besides.
	Asks []run.Approval
	// Refusal is why an answer did not count. Outdated is set if that was a later message.
	Refusal  *fault.Error
	Outdated bool
}

func (c console) receipt(ctx context.Context, query url.Values) (page, error) {
	r, err := c.receiptOf(ctx, query.Get("id"))
	return page{Template: "receipt", Title: "Receipt", Live: r.changing(), Data: r}, err
}

func (r receipt) changing() bool {
	if r.Run != nil {
		return r.Run.Status != run.Done
	}
	return r.Case.Status == views.Pending || (r.Case.Action != nil && (r.Case.Action.Status == actions.Waiting || r.Case.Action.Status == actions.Uncertain))
}

func (c console) receiptOf(ctx context.Context, id string) (receipt, error) {
	found, err := c.API.Approval(ctx, id)
	if err != nil {
		return receipt{}, err
	}
	r := receipt{Case: found}
	if view, err := c.API.Inspect(ctx, found.RunID); err == nil {
		r.Run, r.Asks = &view, slices.DeleteFunc(view.WaitingFor, func(a run.Approval) bool { return a.ID == id || a.IsConfirmation() })
	}
	return r, nil
}
