package api

import (
	"cmp"
	"context"
	"iter"
)

// MaxLimit is the most that a page holds.
const MaxLimit = 200

// Page selects part of a list. The zero value is its first 50.
type Page struct {
	// Cursor is the Next of the page before.
	Cursor string `query:"cursor"`
	Limit  int    `query:"limit" minimum:"1" maximum:"200"`
}

func (p *Page) page() *Page { return p }

// More ends a page. A page can be short, or empty, and still have a next.
type More struct {
	Next string `json:"next_cursor,omitempty"`
}

func (m More) next() string { return m.Next }

type paged[In any] interface {
	*In
	page() *Page
}

// Pages yields each page of a list, and ends after an error. With no limit, it asks for the longest pages.
func Pages[In any, Out interface{ next() string }, P paged[In]](ctx context.Context, list Route[In, Out], in In) iter.Seq2[Out, error] {
	return func(yield func(Out, error) bool) {
		in := in
		page := P(&in).page()
		page.Limit = cmp.Or(page.Limit, MaxLimit)
		for {
			out, err := list(ctx, in)
			page.Cursor = out.next()
			if !yield(out, err) || err != nil || page.Cursor == "" {
				return
			}
		}
	}
}
