package main

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"strings"
	"time"

	"interlock/internal/cli/client"
)

// moment is a time on the command line.
type moment struct{ time.Time }

// UnmarshalText takes a time, a date in UTC, or how long ago.
func (m *moment) UnmarshalText(text []byte) (err error) {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if m.Time, err = time.Parse(layout, string(text)); err == nil {
			return nil
		}
	}
	ago, err := time.ParseDuration(string(text))
	if err != nil || ago < 0 {
		return fmt.Errorf("%q is not a time such as 2027-01-31T09:00:00Z, a date such as 2027-01-31, or an age such as 24h", text)
	}
	m.Time = time.Now().Add(-ago)
	return nil
}

// filterFlags select from the whole stack.
type filterFlags struct {
	Tenant string `help:"Only this tenant's."`
	Since  moment `placeholder:"WHEN" help:"From this time, date or age, such as 2027-01-31 or 24h."`
	Until  moment `placeholder:"WHEN" help:"Before this."`
	connectFlags
}

func (f filterFlags) query(values url.Values) url.Values {
	values.Set("tenant", f.Tenant)
	for name, m := range map[string]moment{"since": f.Since, "until": f.Until} {
		if !m.IsZero() {
			values.Set(name, m.Format(time.RFC3339Nano))
		}
	}
	maps.DeleteFunc(values, func(_ string, given []string) bool { return strings.Join(given, "") == "" })
	return values
}

type auditCommand struct {
	RunID string `name:"run" placeholder:"ID" help:"Only this run's calls."`
	filterFlags
}

func (c auditCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, operator(), func(api client.Client) error {
		var unreadable []string
		for page, err := range api.Audit(ctx, c.query(url.Values{"run": {c.RunID}})) {
			if unreadable = append(unreadable, page.Unreadable...); err != nil {
				return err
			}
			for _, call := range page.Calls {
				if err := printLine(h, call); err != nil {
					return err
				}
			}
		}
		if len(unreadable) > 0 {
			return fmt.Errorf("calls may be missing, because these runs are damaged: %q", unreadable)
		}
		return nil
	})
}
