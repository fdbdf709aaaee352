package client

import (
	"context"
	"net/http"
	"net/url"

	"interlock/functions/api/routes"
	"interlock/internal/state/decision"
	"interlock/internal/state/desk"
)

// Approvals returns everything that is waiting for a role that the caller holds.
func (c Client) Approvals(ctx context.Context) ([]desk.Case, error) {
	all := []desk.Case{}
	for p, err := range pages(ctx, c, "/v1/approvals", nil, func(p routes.ApprovalPage) string { return p.Next }) {
		if all = append(all, p.Approvals...); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Approval returns one approval, open or closed.
func (c Client) Approval(ctx context.Context, id string) (desk.Case, error) {
	return call[desk.Case](ctx, c, http.MethodGet, "/v1/approvals/"+url.PathEscape(id), "", nil)
}

// Decide answers an approval.
func (c Client) Decide(ctx context.Context, id string, ballot desk.Ballot) (desk.Receipt, error) {
	return call[desk.Receipt](ctx, c, http.MethodPost, "/v1/approvals/"+url.PathEscape(id)+"/decision", "", ballot)
}

// Pauses returns what is paused.
func (c Client) Pauses(ctx context.Context) (routes.Pauses, error) {
	return call[routes.Pauses](ctx, c, http.MethodGet, "/v1/pauses", "", nil)
}

// Pause stops a target, and returns what is then paused.
func (c Client) Pause(ctx context.Context, request routes.PauseRequest) (routes.Pauses, error) {
	return call[routes.Pauses](ctx, c, http.MethodPost, "/v1/pauses", "", request)
}

// Resume lifts a pause, and returns what is still paused.
func (c Client) Resume(ctx context.Context, target decision.Target) (routes.Pauses, error) {
	return call[routes.Pauses](ctx, c, http.MethodPost, "/v1/pauses/resume", "", target)
}
