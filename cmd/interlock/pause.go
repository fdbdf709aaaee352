package main

import (
	"context"
	"strings"
	"time"

	"interlock/functions/api/routes"
	"interlock/internal/base/terminal"
	"interlock/internal/cli/client"
	"interlock/internal/cli/demo"
	"interlock/internal/state/decision"
	"interlock/shared/actor"
)

type pauseCommand struct {
	Scope  string `arg:"" optional:"" help:"tool, agent or tenant."`
	Name   string `arg:"" optional:"" help:"Its name."`
	Reason string `placeholder:"TEXT" help:"A note for other operators."`
	connectFlags
}

type resumeCommand struct {
	Scope string `arg:"" help:"tool, agent or tenant."`
	Name  string `arg:"" help:"Its name."`
	connectFlags
}

// operator is the default caller of the commands that need that role.
func operator() actor.Actor {
	return actor.Actor{ID: "operator-1", Tenant: demo.Customer().Tenant, Roles: []string{actor.OperatorRole}}
}

func targetOf(scope, name string) decision.Target {
	return decision.Target{Scope: decision.Scope(strings.ToLower(scope)), Name: name}
}

func (c pauseCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, operator(), func(api client.Client) (err error) {
		var now routes.Pauses
		if c.Scope == "" {
			now, err = api.Pauses(ctx)
		} else {
			now, err = api.Pause(ctx, routes.PauseRequest{Target: targetOf(c.Scope, c.Name), Reason: c.Reason})
		}
		if err != nil {
			return err
		}
		return c.printPauses(h, now)
	})
}

func (c resumeCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, operator(), func(api client.Client) error {
		now, err := api.Resume(ctx, targetOf(c.Scope, c.Name))
		if err != nil {
			return err
		}
		return c.printPauses(h, now)
	})
}

func (f connectFlags) printPauses(h host, now routes.Pauses) error {
	if f.JSON {
		return printJSON(h, now)
	}
	if len(now.Pauses) == 0 {
		terminal.Printf(h.stdout, "Nothing is paused.")
	}
	for _, p := range now.Pauses {
		terminal.Printf(h.stdout, "paused: %s %q, by %q since %s, reason %q", p.Scope, p.Name, p.By, p.At.Format(time.RFC3339), p.Reason)
	}
	return nil
}
