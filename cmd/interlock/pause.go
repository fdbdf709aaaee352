package main

import (
	"context"
	"strings"
	"time"

	"interlock/internal/base/terminal"
	"interlock/internal/cli/shop/demo"
	"interlock/internal/domain/pause"
	"interlock/shared/actor"
	"interlock/shared/client"
	"interlock/shared/client/api"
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

func targetOf(scope, name string) pause.Target {
	return pause.Target{Scope: pause.Scope(strings.ToLower(scope)), Name: name}
}

func (c pauseCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, operator(), func(server client.Client) (err error) {
		var now api.Pauses
		if c.Scope == "" {
			now, err = server.Routes().ListPauses(ctx, api.None{})
		} else {
			now, err = server.Routes().Pause(ctx, api.With[api.PauseRequest]{Body: api.PauseRequest{Target: targetOf(c.Scope, c.Name), Reason: c.Reason}})
		}
		if err != nil {
			return err
		}
		return c.printPauses(h, now)
	})
}

func (c resumeCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, operator(), func(server client.Client) error {
		now, err := server.Routes().Resume(ctx, api.With[pause.Target]{Body: targetOf(c.Scope, c.Name)})
		if err != nil {
			return err
		}
		return c.printPauses(h, now)
	})
}

func (f connectFlags) printPauses(h host, now api.Pauses) error {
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
