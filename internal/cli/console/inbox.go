package console

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

// approvals is the inbox, or the one case of it that a link names.
func (c console) approvals(ctx context.Context, query url.Values) (page, error) {
	caller, err := c.API.Caller(ctx)
	if err != nil {
		return page{}, err
	}
	cases, err := c.API.Approvals(ctx)
	if id := query.Get("id"); id != "" {
		cases = slices.DeleteFunc(cases, func(other views.Case) bool { return other.ID != id })
		if len(cases) == 0 {
			return page{Goto: "receipt?id=" + url.QueryEscape(id)}, err
		}
	}
	return page{Template: "approvals", Title: "Approvals", Data: struct {
		Caller actor.Actor
		Cases  []views.Case
	}{caller, cases}}, err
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
		return page{Goto: "receipt?id=" + url.QueryEscape(id)}, err
	}
	r, err := c.receiptOf(ctx, id)
	r.Refusal, r.Outdated = refusal, refusal.Code == fault.CodeDigestMismatch && len(r.Case.LaterMessages) > 0
	return page{Template: "receipt", Title: "That did not count", Status: refusal.HTTPStatus, Data: r}, err
}

type receipt struct {
	Case views.Case
	// Run is empty if it could not be read, and Unread says why.
	Run    run.View
	Unread error
	// Asks is what the run has asked since, or besides.
	Asks []run.Approval
	// Refusal is why an answer did not count. Outdated is set if that was a later message.
	Refusal  *fault.Error
	Outdated bool
}

func (c console) receipt(ctx context.Context, query url.Values) (page, error) {
	r, err := c.receiptOf(ctx, query.Get("id"))
	return page{Template: "receipt", Title: "Receipt", Live: r.Unread == nil && r.Run.Status != run.Done, Data: r}, err
}

func (c console) receiptOf(ctx context.Context, id string) (receipt, error) {
	found, err := c.API.Approval(ctx, id)
	if err != nil {
		return receipt{}, err
	}
	r := receipt{Case: found}
	r.Run, r.Unread = c.API.Inspect(ctx, found.RunID)
	r.Asks = slices.DeleteFunc(r.Run.WaitingFor, func(a run.Approval) bool { return a.ID == id })
	return r, nil
}
