package routes

import (
	"cmp"
	"context"

	"interlock/internal/domain/views"
	"interlock/internal/state/approvals"
	"interlock/shared/client/api"
)

func (h *handler) listApprovals(ctx context.Context, in api.Page) (out api.ApprovalPage, err error) {
	page, err := pageOf(in)
	if err == nil {
		out.Approvals, out.Next, err = h.approvals.Pending(ctx, h.caller, page)
	}
	return out, err
}

func (h *handler) getApproval(ctx context.Context, in api.ByID) (views.Case, error) {
	c, err := h.approvals.Case(ctx, h.caller.Tenant, in.ID)
	if err := cmp.Or(err, approvals.MaySee(h.caller, c.Approval)); err != nil {
		return c, err
	}
	if c.Status != views.Pending {
		c.Action, err = h.Viewer().ActionOf(ctx, c.Approval)
	}
	return approvals.For(c, h.caller), err
}

func (h *handler) decide(ctx context.Context, in api.About[views.Ballot]) (views.Receipt, error) {
	return h.approvals.Decide(ctx, h.caller, in.ID, in.Body)
}
