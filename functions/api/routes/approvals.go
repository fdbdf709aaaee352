package routes

import (
	"context"
	"net/http"
	"slices"

	"interlock/shared/actor"
	"interlock/shared/fault"
	"interlock/shared/run"
)

// listApprovals gives what the caller could decide now, so a page can be short and still have a next.
func (a api) listApprovals(r *http.Request, caller actor.Actor) (reply, error) {
	page, err := readPage(r)
	if err != nil {
		return reply{}, err
	}
	open, next, err := a.Journal.Approvals(r.Context(), caller.Tenant, page)
	if err != nil {
		return reply{}, err
	}
	pending := []run.Approval{}
	for _, approval := range open {
		if !slices.Contains(caller.Roles, approval.ApproverRole) || !a.now().Before(approval.ExpiresAt) {
			continue
		}
		if decided, err := a.Decisions.Get(r.Context(), approval.ID); err != nil {
			return reply{}, err
		} else if decided == nil {
			pending = append(pending, approval)
		}
	}
	return ok(struct {
		Approvals []run.Approval `json:"approvals"`
		Next      string         `json:"next_cursor,omitempty"`
	}{pending, next}), nil
}

type decisionBody struct {
	Choice run.Choice `json:"decision"`
	Digest string     `json:"digest"`
}

func (a api) decide(r *http.Request, caller actor.Actor) (reply, error) {
	body, err := readBody[decisionBody](r)
	if err != nil {
		return reply{}, err
	}
	approval, err := a.Journal.Approval(r.Context(), caller.Tenant, r.PathValue("id"))
	if err != nil {
		return reply{}, err
	}
	if err := mayDecide(caller, approval, body); err != nil {
		return reply{}, err
	}
	standing, err := a.Decisions.Get(r.Context(), approval.ID)
	if err == nil && standing == nil {
		standing, err = a.record(r.Context(), approval, run.Decision{
			ApprovalID: approval.ID, Choice: body.Choice, Digest: body.Digest, By: caller.ID, At: a.now(),
		})
	}
	if err != nil {
		return reply{}, err
	}
	if standing.Choice != body.Choice {
		return reply{}, fault.New(fault.Conflict, "already_decided", "this was already decided: %s", standing.Choice)
	}
	a.wake(r.Context(), approval.RunID)
	return ok(standing), nil
}

func mayDecide(caller actor.Actor, approval run.Approval, body decisionBody) error {
	switch {
	case !slices.Contains(caller.Roles, approval.ApproverRole):
		return fault.New(fault.Usage, "not_an_approver", "deciding this needs the role %q", approval.ApproverRole)
	case caller.Is(approval.Requester):
		return fault.New(fault.Usage, "self_approval", "nobody can decide their own request")
	case body.Choice != run.Approve && body.Choice != run.Reject:
		return fault.New(fault.Validation, "invalid_field", `"decision" must be "approve" or "reject"`)
	case body.Digest == "":
		return fault.New(fault.Validation, "missing_field", `"digest" is required`)
	case body.Digest != approval.Digest:
		return fault.New(fault.Conflict, "digest_mismatch", "the digest is not that of this approval's action")
	default:
		return nil
	}
}

func (a api) record(ctx context.Context, approval run.Approval, decision run.Decision) (*run.Decision, error) {
	if !decision.At.Before(approval.ExpiresAt) {
		return nil, fault.New(fault.Conflict, "approval_expired", "the approval has expired")
	}
	head, err := a.Journal.Head(ctx, approval.RunID)
	if err != nil {
		return nil, err
	}
	if head.WaitsFor(approval.ID) {
		return a.Decisions.Record(ctx, decision)
	}
	// Either the run was stopped, or it has just acted on another click.
	standing, err := a.Decisions.Get(ctx, approval.ID)
	if err == nil && standing == nil {
		err = fault.New(fault.Conflict, "approval_withdrawn", "the run is no longer waiting for this")
	}
	return standing, err
}
