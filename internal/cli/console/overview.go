package console

import (
	"cmp"
	"context"
	"net/url"

	"interlock/internal/domain/views"
	"interlock/shared/client/api"
)

const (
	// maxCharted bounds the reads behind one page.
	maxCharted = 2000
	buckets    = 24
)

type overview struct {
	Needs    []need
	Spending api.Spending
	// SpendingUnread says why there is none to show, if there is none.
	SpendingUnread string

	Period  period
	Periods []period
	Tasks   int
	// Cut is set if there are more runs in the period than are charted.
	Cut    bool
	Charts []chart
	Latest []views.Activity
}

func (c console) overview(ctx context.Context, query url.Values) (page, error) {
	if !c.isOperator() {
		return page{Goto: "approvals"}, nil
	}
	within, _ := periodNamed(cmp.Or(query.Get("within"), "24 hours"))
	since := c.Now().Add(-within.Span)
	runs, cut, err := c.API.Latest(ctx, api.ActivityQuery{Filter: api.Filter{Since: since}}, maxCharted)
	if err != nil {
		return page{}, err
	}
	o := overview{Needs: c.needs(ctx, runs), Period: within, Periods: periods(), Cut: cut, Latest: runs[:min(10, len(runs))]}
	o.Spending, err = c.API.Routes().GetSpending(ctx, api.None{})
	if err != nil {
		_, o.SpendingUnread = explain(err)
	}
	var stretches [buckets][]views.Activity
	for _, r := range runs {
		if r.Usage != nil && r.ParentID == "" { // A sub-agent's work is counted in its parent's task.
			i := min(buckets-1, max(0, r.CreatedAt.Sub(since)/(within.Span/buckets)))
			stretches[i], o.Tasks = append(stretches[i], r), o.Tasks+1
		}
	}
	for _, m := range measures() {
		o.Charts = append(o.Charts, m.chart(stretches[:]))
	}
	return page{Template: "overview", Title: "Overview", Data: o}, nil
}
