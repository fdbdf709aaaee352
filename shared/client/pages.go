package client

import (
	"cmp"
	"context"
	"iter"

	"interlock/shared/client/api"
)

// maxLimit is the most that a page holds.
const maxLimit = 200

type paged[In any] interface {
	*In
	Paging() *api.Page
}

// Pages yields each page of a list, and ends after an error. With no limit, it asks for the longest pages.
func Pages[In any, Out interface{ NextCursor() string }, P paged[In]](ctx context.Context, list api.Route[In, Out], in In) iter.Seq2[Out, error] {
	return func(yield func(Out, error) bool) {
		in := in
		page := P(&in).Paging()
		page.Limit = cmp.Or(page.Limit, maxLimit)
		for {
			out, err := list(ctx, in)
			page.Cursor = out.NextCursor()
			if !yield(out, err) || err != nil || page.Cursor == "" {
				return
			}
		}
	}
}
