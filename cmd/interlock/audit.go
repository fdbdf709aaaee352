package main

import (
	"context"
	"fmt"

	"interlock/shared/client"
	"interlock/shared/client/api"
)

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
