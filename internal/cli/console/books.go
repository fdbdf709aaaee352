package console

import (
	"context"
	"errors"
	"net/url"
	"time"

	"interlock/internal/domain/books"
	"interlock/shared/client/api"
)

type bookList struct {
	Verifications []books.Verification
	Form          url.Values
}

func (c console) books(ctx context.Context, form url.Values) (page, error) {
	if !form.Has("from") {
		form.Set("from", c.Now().UTC().Add(-books.DailySpan).Format(time.DateOnly))
	}
	latest, err := c.API.Routes().ListVerifications(ctx, api.None{})
	return page{Template: "books", Title: "Books", Data: bookList{latest.Verifications, form}}, err
}

func (c console) verify(ctx context.Context, form url.Values) (page, error) {
	period, err := c.periodIn(form)
	if err == nil && (period.Since.IsZero() || period.Since.After(c.Now())) {
		err = errors.New("give the first day to verify, which can be today at the latest")
	}
	if err != nil {
		again, readErr := c.books(ctx, form)
		return again.refused(err), readErr
	}
	if period.Until.After(c.Now()) {
		period.Until = time.Time{}
	}
	v, err := c.API.Routes().Verify(ctx, api.With[api.VerificationRequest]{Body: api.VerificationRequest{Since: period.Since, Until: period.Until}})
	return goTo("verification", v.ID), err
}

func (c console) verification(ctx context.Context, query url.Values) (page, error) {
	v, err := c.API.Routes().GetVerification(ctx, api.VerificationQuery{ID: query.Get("id"), Page: api.Page{Cursor: query.Get("cursor")}})
	return page{Template: "verification", Title: "Verification", Live: !v.Ended(), Data: v}, err
}
