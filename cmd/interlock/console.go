package main

import (
	"cmp"
	"context"
	"time"

	"interlock/internal/base/loopback"
	"interlock/internal/base/terminal"
	"interlock/internal/cli/console"
	"interlock/internal/cli/shop/demo"
	"interlock/shared/client"
)

type consoleCommand struct{ targetFlags }

// Run serves under a secret path, since the console acts with this user's credentials and others may share the machine.
func (c consoleCommand) Run(ctx context.Context, h host) error {
	tools, err := h.project.Tools()
	if err != nil {
		return err
	}
	return c.connect(ctx, h, demo.Staff(), func(server client.Client) error {
		site, err := loopback.ServePrivately(console.New(console.Config{API: server, Tools: tools, Name: cmp.Or(c.Stack, "local"), Now: time.Now}))
		if err != nil {
			return err
		}
		terminal.Printf(h.stdout, "The console is at %s/", site.URL())
		<-ctx.Done()
		return site.Close()
	})
}
