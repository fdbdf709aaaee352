package console

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"interlock/internal/domain/books"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/shared/client/api"
)

// held is offered among the statuses, though it is one kind of waiting.
const held = "held"

type runList struct {
	Runs  []views.Activity
	Query url.Values
	// Older is the query of the next page.
	Older    url.Values
	Catalog  api.Catalog
	Periods  []period
	Statuses []run.Status
	Reasons  []run.Reason
}

func (c console) runs(ctx context.Context, query url.Values) (page, error) {
	catalog, err := c.API.Routes().GetCatalog(ctx, api.None{})
	if err != nil {
		return page{}, err
	}
	list := &runList{Query: query, Catalog: catalog, Periods: periods(), Statuses: append(run.Statuses(), held), Reasons: run.Reasons()}
	shown := page{Template: "runs", Title: "Runs", Data: list}
	if id := field(query, "id"); id != "" {
		found, err := c.find(ctx, id)
		if err != nil {
			return shown.refused(err), nil
		}
		return found, nil
	}
	if err := c.fill(ctx, list); err != nil {
		return shown.refused(err), nil
	}
	return shown, nil
}

func (c console) fill(ctx context.Context, list *runList) (err error) {
	words := func(name string) []string { return strings.Fields(list.Query.Get(name)) }
	filter := api.ActivityQuery{
		Agents: words("agent"), Statuses: words("status"), Reasons: words("reason"), Tools: words("tool"), Codes: words("code"),
		Caller: field(list.Query, "caller"), Conversation: field(list.Query, "conversation"),
	}
	if field(list.Query, "status") == held {
		filter.Statuses, filter.Held = nil, true
	}
	filter.Filter, err = c.periodIn(list.Query)
	if err != nil {
		return err
	}
	list.Older, err = search(ctx, c.API.Routes().ListActivity, filter, list.Query, func(found api.ActivityPage) int {
		list.Runs = append(list.Runs, found.Runs...)
		return len(list.Runs)
	})
	for _, r := range list.Runs {
		list.Catalog.Codes = append(list.Catalog.Codes, r.Codes...)
	}
	slices.Sort(list.Catalog.Codes)
	list.Catalog.Codes = slices.Compact(list.Catalog.Codes)
	return err
}

// find leads to the page of whatever has an ID.
func (c console) find(ctx context.Context, id string) (_ page, err error) {
	switch lower := strings.ToLower(id); {
	case run.IsID(lower):
		_, err = c.API.Inspect(ctx, lower)
		return goTo("run", lower), err
	case run.IDFromEffect(lower) != "":
		_, err = c.API.Effect(ctx, lower)
		return goTo("effect", lower), err
	case books.IsID(id):
		return goTo("verification", id), nil
	case strings.HasPrefix(lower, "apr_"):
		return goTo("approvals", lower), nil
	default:
		return page{}, fmt.Errorf("%.80q is not the whole ID of a run or an effect; copy all of it from its page or from the API", id)
	}
}
