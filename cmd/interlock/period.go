package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/schollz/progressbar/v3"

	"interlock/internal/base/config"
	"interlock/internal/base/terminal"
	"interlock/internal/domain/views"
	"interlock/shared/client"
	"interlock/shared/client/api"
)

// moment is a time on the command line.
type moment struct{ time.Time }

// UnmarshalText takes a time, a date in UTC, or how long ago.
func (m *moment) UnmarshalText(text []byte) (err error) {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		m.Time, err = time.Parse(layout, string(text))
		if err == nil {
			return nil
		}
	}
	ago, err := config.ParseDuration(string(text))
	if err != nil || ago < 0 {
		return fmt.Errorf("%q is not a time such as 2027-01-31T09:00:00Z, a date such as 2027-01-31, or an age such as 24h or 30d", text)
	}
	m.Time = time.Now().Add(-time.Duration(ago))
	return nil
}

// periodFlags select from the whole stack.
type periodFlags struct {
	Tenant string `help:"Only this tenant's."`
	Since  moment `placeholder:"WHEN" help:"From this time, date or age, such as 2027-01-31, 24h or 30d."`
	Until  moment `placeholder:"WHEN" help:"Before this."`
}

func (f periodFlags) filter() api.Filter {
	return api.Filter{Tenant: f.Tenant, Since: f.Since.Time, Until: f.Until.Time}
}

type filterFlags struct {
	periodFlags
	connectFlags
}

// coverage is how many of a period's runs there were, and how many of those had no journal left to read.
type coverage struct {
	Runs int `json:"runs"`
	Lost int `json:"runs_removed_or_damaged"`
}

// eachRuling gives see every call of the runs from a time to the period's end, a page at a time. Its bar goes by time, since nothing counts the runs.
func (f periodFlags) eachRuling(ctx context.Context, h host, server client.Client, from time.Time, see func(*progressbar.ProgressBar, views.Ruled)) (c coverage, _ error) {
	filter := f.filter()
	filter.Since, filter.Limit = from, 1
	newest, _, err := server.Latest(ctx, api.ActivityQuery{Filter: filter}, 1)
	if err != nil || len(newest) == 0 {
		return c, err
	}
	const whole = 1000
	var first time.Time
	last := newest[0].CreatedAt
	filter.Until, filter.Limit = last.Add(time.Nanosecond), 0
	bar := newBar(h.stderr, "runs", whole)
	for page, err := range client.Pages(ctx, server.Routes().ListRulings, api.RulingQuery{Filter: filter}) {
		if err != nil {
			return c, err
		}
		for _, r := range page.Runs {
			first = cmp.Or(first, r.At)
			c.count(r, f.Since.Time)
		}
		for _, call := range page.Calls {
			see(bar, call)
		}
		if n := len(page.Runs); n > 0 {
			bar.Describe(fmt.Sprintf("%d runs", c.Runs))
			_ = bar.Set(int(whole * float64(page.Runs[n-1].At.Sub(first)) / float64(last.Sub(first)+time.Second))) // There is nowhere to report a broken terminal.
		}
	}
	_ = bar.Finish()
	return c, nil
}

func (c *coverage) count(r api.RuledRun, since time.Time) {
	if r.At.Before(since) {
		return
	}
	c.Runs++
	if r.Lost {
		c.Lost++
	}
}

func (c coverage) print(h host) {
	terminal.Printf(h.stderr, "Runs in the period: %d.", c.Runs)
	if c.Lost > 0 {
		terminal.Printf(h.stderr, "The calls of %d of them are left out, because their journals have been removed or are damaged.", c.Lost)
	}
}
