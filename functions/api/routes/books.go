package routes

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"

	"interlock/internal/domain/agent"
	"interlock/internal/domain/books"
	"interlock/internal/domain/views"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

const latestVerifications = 20

func (h *handler) listEntries(ctx context.Context, in api.EntryQuery) (out api.EntryPage, err error) {
	filter, status, err := effectFilterOf(in.EffectQuery)
	if err != nil {
		return out, err
	}
	filter.NewestFirst = in.Newest
	effects, next, err := h.Journal.Index.Made(ctx, filter, status, agent.LongestAge(h.Agents))
	if err != nil {
		return out, err
	}
	out.Next = next
	out.Entries, err = h.Viewer().Entries(ctx, slices.DeleteFunc(effects, func(e views.Effect) bool { return in.Tool != "" && e.Tool != in.Tool }))
	return out, err
}

// verify leaves the comparing to turn, since the API may invoke no tool.
func (h *handler) verify(ctx context.Context, in api.With[api.VerificationRequest]) (books.Verification, error) {
	now := h.Now()
	v := books.Verification{ID: books.NewID(now, rand.Text()), Since: in.Body.Since.UTC(), Until: in.Body.Until.UTC(), CreatedAt: now}
	if v.Since.Year() < 1970 || v.End().Year() > 2200 || !v.Since.Before(v.End()) {
		return v, fault.New(fault.Validation, fault.CodeInvalidField, `"since" must be a time from 1970 on, and before "until", which is by default now`)
	}
	created, err := h.Journal.Books.Create(ctx, v)
	if err == nil {
		h.wake(ctx, v.ID)
	}
	return created.Verification, err
}

func (h *handler) listVerifications(ctx context.Context, _ api.None) (out api.Verifications, err error) {
	out.Verifications, err = h.Journal.Books.Latest(ctx, latestVerifications)
	return out, err
}

func (h *handler) getVerification(ctx context.Context, in api.VerificationQuery) (out api.VerificationPage, err error) {
	page, pageErr := pageBy(numberCursor, in.Page)
	found, err := h.Journal.Books.Get(ctx, in.ID)
	if err := cmp.Or(pageErr, err); err != nil {
		return out, err
	}
	out.Verification = found.Verification
	out.Found, out.Next, err = h.Journal.Books.Differences(ctx, in.ID, page)
	return out, err
}
