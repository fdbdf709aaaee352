package client

import (
	"context"
	"iter"
	"net/url"

	"interlock/functions/api/routes"
	"interlock/internal/state/journal"
)

// Activity yields every caller's runs, newest first, a page at a time.
func (c Client) Activity(ctx context.Context, filter url.Values) iter.Seq2[routes.ActivityPage, error] {
	return pages(ctx, c, "/v1/activity", filter, func(p routes.ActivityPage) string { return p.Next })
}

// Latest returns up to limit runs, or with a limit of zero all, and whether there may be more.
func (c Client) Latest(ctx context.Context, filter url.Values, limit int) (runs []journal.Activity, more bool, err error) {
	runs = []journal.Activity{}
	for page, err := range c.Activity(ctx, filter) {
		if runs = append(runs, page.Runs...); err != nil {
			return nil, false, err
		}
		if limit > 0 && len(runs) >= limit {
			return runs[:limit], len(runs) > limit || page.Next != "", nil
		}
	}
	return runs, false, nil
}
