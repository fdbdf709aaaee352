package console

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"interlock/shared/client"
	"interlock/shared/client/api"
)

const (
	rowsPerPage = 50
	// maxRequests bounds the search for a page that few rows match.
	maxRequests = 10
)

// period is a choice of how far back to look.
type period struct {
	Name string
	Span time.Duration
}

func periods() []period {
	return []period{{"1 hour", time.Hour}, {"24 hours", 24 * time.Hour}, {"7 days", 7 * 24 * time.Hour}, {"30 days", 30 * 24 * time.Hour}}
}

func periodNamed(name string) (period, bool) {
	i := slices.IndexFunc(periods(), func(p period) bool { return p.Name == name })
	return periods()[max(0, i)], i >= 0
}

// field is what was typed in a box, less the spaces that come with a paste.
func field(form url.Values, name string) string { return strings.TrimSpace(form.Get(name)) }

// periodIn reads a form's tenant and its days, which are in UTC and are both included.
func (c console) periodIn(form url.Values) (f api.Filter, err error) {
	day := func(name string) time.Time {
		at, parseErr := time.Parse(time.DateOnly, field(form, name))
		if field(form, name) != "" && (parseErr != nil || at.Year() < 1970 || at.Year() > 2199) {
			err = fmt.Errorf("%.40q is not a day; write one such as 2027-01-31", field(form, name))
		}
		return at
	}
	f = api.Filter{Tenant: field(form, "tenant"), Since: day("from"), Until: day("to"), Page: api.Page{Cursor: field(form, "cursor"), Limit: rowsPerPage}}
	if !f.Until.IsZero() {
		f.Until = f.Until.AddDate(0, 0, 1)
	}
	if within, chosen := periodNamed(form.Get("within")); chosen && f.Since.Before(c.Now().Add(-within.Span)) {
		f.Since = c.Now().Add(-within.Span)
	}
	if err == nil && !f.Until.IsZero() && !f.Since.Before(f.Until) {
		err = errors.New("the last day is before the first")
	}
	return f, err
}

// search takes pages until one makes enough rows. It returns the query that goes on from there, if the list does.
func search[In any, Out interface{ NextCursor() string }, P interface {
	*In
	Paging() *api.Page
}](ctx context.Context, list api.Route[In, Out], in In, query url.Values, take func(Out) (rows int)) (older url.Values, _ error) {
	requests := 0
	for found, err := range client.Pages[In, Out, P](ctx, list, in) {
		if err != nil {
			return nil, err
		}
		requests++
		if enough := take(found) >= rowsPerPage || requests == maxRequests; enough && found.NextCursor() != "" {
			older = maps.Clone(query)
			older.Set("cursor", found.NextCursor())
			break
		}
	}
	return older, nil
}
