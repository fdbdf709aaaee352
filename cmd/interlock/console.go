package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"interlock/internal/base/loopback"
	"interlock/internal/base/terminal"
	"interlock/internal/cli/console"
	"interlock/internal/cli/shop/demo"
	"interlock/internal/domain/agent"
	"interlock/shared/actor"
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
		cfg := console.Config{API: server, Tools: tools, Name: cmp.Or(c.Stack, "local"), Now: time.Now}
		if c.Stack == "" && c.Actor == "" {
			deployment, _ := h.load(c.Agents) // A server has agents of its own.
			cfg.People = h.staff(deployment.Agents)
			cfg.API.Actor = cfg.People[0]
		}
		site, err := loopback.ServePrivately(console.New(cfg))
		if err != nil {
			return err
		}
		terminal.Printf(h.stdout, "The console is at %s/", site.URL())
		<-ctx.Done()
		return site.Close()
	})
}

// staff are the people who stand in on this machine. Each approves for every agent, and the first and the last are operators too.
func (h host) staff(agents agent.Set) (people []actor.Actor) {
	roles, tenant := []string{agent.DefaultApproverRole}, h.tenant()
	for _, name := range agents.Names() {
		if role := agents[name].ApproverRole; role != "" && !slices.Contains(roles, role) {
			roles = append(roles, role)
		}
	}
	operating := append(slices.Clone(roles), actor.OperatorRole)
	for i, held := range [][]string{operating, roles, operating} {
		people = append(people, actor.Actor{ID: fmt.Sprint("approver-", i+1), Tenant: tenant, Roles: held})
	}
	return people
}
