package client

import (
	"context"
	"iter"
	"maps"
	"net/http"
	"net/url"

	"interlock/functions/api/routes"
	"interlock/internal/domain/run"
)

// pages yields each page of a list, and ends after an error.
func pages[Page any](ctx context.Context, c Client, path string, query url.Values, next func(Page) string) iter.Seq2[Page, error] {
	return func(yield func(Page, error) bool) {
		asked := url.Values{"limit": {"200"}}
		for maps.Copy(asked, query); ; {
			page, err := call[Page](ctx, c, http.MethodGet, path+"?"+asked.Encode(), "", nil)
			if asked.Set("cursor", next(page)); !yield(page, err) || err != nil || next(page) == "" {
				return
			}
		}
	}
}

// Audit yields the audit, a page at a time.
func (c Client) Audit(ctx context.Context, filter url.Values) iter.Seq2[routes.AuditPage, error] {
	return pages(ctx, c, "/v1/audit", filter, func(p routes.AuditPage) string { return p.Next })
}

// Effects yields the list of effects, a page at a time.
func (c Client) Effects(ctx context.Context, filter url.Values) iter.Seq2[routes.EffectPage, error] {
	return pages(ctx, c, "/v1/effects", filter, func(p routes.EffectPage) string { return p.Next })
}

func effectPath(id string) string { return "/v1/effects/" + url.PathEscape(id) }

// Effect returns one effect.
func (c Client) Effect(ctx context.Context, id string) (routes.EffectDetail, error) {
	return call[routes.EffectDetail](ctx, c, http.MethodGet, effectPath(id), "", nil)
}

// Reconcile has an uncertain effect's tool asked about it now.
func (c Client) Reconcile(ctx context.Context, id string) (routes.EffectDetail, error) {
	return call[routes.EffectDetail](ctx, c, http.MethodPost, effectPath(id)+"/reconcile", "", nil)
}

// Resolve says whether an uncertain effect happened.
func (c Client) Resolve(ctx context.Context, id string, resolution routes.Resolution) (routes.EffectDetail, error) {
	return call[routes.EffectDetail](ctx, c, http.MethodPost, effectPath(id)+"/resolve", "", resolution)
}

// Compensate starts the run that undoes an effect, or finds the one that key has already started.
func (c Client) Compensate(ctx context.Context, id, key, reason string) (run.View, error) {
	return call[run.View](ctx, c, http.MethodPost, effectPath(id)+"/compensate", key, routes.CompensationRequest{Reason: reason})
}
