package console

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"

	"interlock/internal/cli/figure"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/shared/client/api"
)

const (
	// maxCharted bounds the reads behind one page.
	maxCharted = 2000
	buckets    = 24
)

type overview struct {
	Period  period
	Periods []period
	Tasks   int
	// Cut is set if there are more runs in the period than are charted.
	Cut    bool
	Charts []chart
	Latest []views.Activity
}

// chart is the mean of a figure over tasks, in all and for each stretch of the period.
type chart struct {
	Title, Mean, Top string
	Bars             []bar
}

// bar is in the units of the chart's viewBox, where each has 10 across and 100 is the top.
type bar struct {
	X, Y, Height float64
	Label        string
}

// measure is one of the four task figures.
type measure struct {
	title string
	of    func(views.Activity) float64
	show  func(float64) string
	// top is fixed for a rate, and otherwise that of the tallest bar.
	top float64
}

func measures() []measure {
	flag := map[bool]float64{true: 1}
	percent := func(rate float64) string { return fmt.Sprintf("%.0f%%", 100*rate) }
	return []measure{
		{"Success", func(a views.Activity) float64 { return flag[a.Reason == run.FinalAnswer] }, percent, 1},
		{"Steps per task", func(a views.Activity) float64 { return float64(a.Usage.Steps) }, func(n float64) string { return fmt.Sprintf("%.1f", n) }, 0},
		{"Cost per task", func(a views.Activity) float64 { return float64(a.Usage.CostMicroUSD) }, func(n float64) string { return figure.Dollars(int64(n)) }, 0},
		{"Human intervention", func(a views.Activity) float64 { return flag[a.Intervened] }, percent, 1},
	}
}

func (c console) overview(ctx context.Context, query url.Values) (page, error) {
	within, _ := periodNamed(cmp.Or(query.Get("within"), "24 hours"))
	since := c.Now().Add(-within.Span)
	runs, cut, err := c.API.Latest(ctx, api.ActivityQuery{Filter: api.Filter{Since: since}}, maxCharted)
	o := overview{Period: within, Periods: periods(), Cut: cut, Latest: runs[:min(10, len(runs))]}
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
	return page{Template: "overview", Title: "Overview", Data: o}, err
}

func (m measure) mean(tasks []views.Activity) (sum float64) {
	for _, task := range tasks {
		sum += m.of(task)
	}
	return sum / float64(max(1, len(tasks)))
}

func (m measure) chart(stretches [][]views.Activity) chart {
	for _, tasks := range stretches {
		m.top = max(m.top, m.mean(tasks))
	}
	c := chart{Title: m.title, Mean: "–", Top: m.show(m.top)}
	for i, tasks := range stretches {
		if len(tasks) > 0 {
			height := max(1.5, 100*m.mean(tasks)/cmp.Or(m.top, 1)) // A mean of zero still shows that there were tasks.
			c.Bars = append(c.Bars, bar{X: float64(10*i + 1), Y: 100 - height, Height: height, Label: fmt.Sprintf("%s over %d tasks", m.show(m.mean(tasks)), len(tasks))})
		}
	}
	if c.Bars != nil {
		c.Mean = m.show(m.mean(slices.Concat(stretches...)))
	}
	return c
}
