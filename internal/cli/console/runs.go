package console

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/shared/client"
	"interlock/shared/client/api"
)

const (
	runsPerPage = 50
	// maxRequests bounds the search for a page of runs that few match.
	maxRequests = 20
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

type runList struct {
	Runs  []views.Activity
	Query url.Values
	// Older is the link to the next page.
	Older    string
	Periods  []period
	Statuses []run.Status
	Reasons  []run.Reason
}

func (c console) runs(ctx context.Context, query url.Values) (page, error) {
	field := func(name string) string { return strings.TrimSpace(query.Get(name)) }
	filter := api.ActivityQuery{
		Agents: strings.Fields(field("agent")), Statuses: strings.Fields(field("status")), Reasons: strings.Fields(field("reason")),
		Tools: strings.Fields(field("tool")), Codes: strings.Fields(field("code")),
		Filter: api.Filter{Tenant: field("tenant"), Page: api.Page{Cursor: field("cursor"), Limit: runsPerPage}},
	}
	if within, chosen := periodNamed(query.Get("within")); chosen {
		filter.Since = c.Now().Add(-within.Span)
	}
	list, requests := runList{Query: query, Periods: periods(), Statuses: run.Statuses(), Reasons: run.Reasons()}, 0
	for found, err := range client.Pages(ctx, c.API.Routes().ListActivity, filter) {
		list.Runs, requests = append(list.Runs, found.Runs...), requests+1
		if err != nil {
			return page{}, err
		}
		if found.Next != "" && (len(list.Runs) >= runsPerPage || requests == maxRequests) {
			query.Set("cursor", found.Next)
			list.Older = "runs?" + query.Encode()
			break
		}
	}
	return page{Template: "runs", Title: "Runs", Data: list}, nil
}
