package routes

import (
	"net/http"

	"interlock/internal/state/desk"
	"interlock/shared/actor"
)

// ApprovalPage is part of the list of what waits for a caller.
type ApprovalPage struct {
	Approvals []desk.Case `json:"approvals"`
	Next      string      `json:"next_cursor,omitempty"`
}

func (a api) listApprovals(r *http.Request, caller actor.Actor) (reply, error) {
	page, err := readPage(r)
	if err != nil {
		return reply{}, err
	}
	var body ApprovalPage
	body.Approvals, body.Next, err = a.Pending(r.Context(), caller, page)
	return ok(body), err
}

func (a api) getApproval(r *http.Request, caller actor.Actor) (reply, error) {
	c, err := a.Case(r.Context(), caller.Tenant, r.PathValue("id"))
	if err != nil {
		return reply{}, err
	}
	return ok(c), desk.HasRole(caller, c.Approval)
}

func (a api) decide(r *http.Request, caller actor.Actor) (reply, error) {
	ballot, err := readBody[desk.Ballot](r)
	if err != nil {
		return reply{}, err
	}
	receipt, err := a.Decide(r.Context(), caller, r.PathValue("id"), ballot)
	return ok(receipt), err
}
