package main

import (
	"context"
	"fmt"
	"time"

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

func (f filterFlags) filter() api.Filter {
	return api.Filter{Tenant: f.Tenant, Since: f.Since.Time, Until: f.Until.Time}
}

type auditCommand struct {
	RunID string `name:"run" placeholder:"ID" help:"Only this run's calls."`
	filterFlags
}

func (c auditCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, operator(), func(server client.Client) error {
		var unreadable []string
		for page, err := range client.Pages(ctx, server.Routes().ExportAudit, api.AuditQuery{RunID: c.RunID, Filter: c.filter()}) {
			unreadable = append(unreadable, page.Unreadable...)
			if err != nil {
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
