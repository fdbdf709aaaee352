package main

import (
	"context"
	"strings"

	"interlock/internal/base/terminal"
	"interlock/internal/cli/scaffold"
)

type newCommand struct {
	Tool  newToolCommand  `cmd:"" help:"Add a write tool for an HTTP API, with its sandbox, scenario, tests, function, role and ledger."`
	Agent newAgentCommand `cmd:"" help:"Add an agent, with a policy and its examples."`
}

type newToolCommand struct {
	Name string `arg:"" help:"Its name, such as grant_credit."`
	VPC  bool   `name:"vpc" help:"Put its function in a VPC."`
}

func (c newToolCommand) Run(ctx context.Context, h host) error {
	made, err := scaffold.Tool(ctx, h.project, c.Name, c.VPC)
	return report(h, made, err)
}

type newAgentCommand struct {
	Name  string   `arg:"" help:"Its name."`
	Tools []string `name:"tool" aliases:"tools" placeholder:"NAME" help:"A tool for it (default: those that no agent has yet)."`
}

func (c newAgentCommand) Run(h host) error {
	deployment, err := h.load("")
	if err != nil {
		return err
	}
	made, err := scaffold.Agent(deployment, c.Name, c.Tools)
	return report(h, made, err)
}

func report(h host, made scaffold.Made, err error) error {
	if err == nil {
		printWritten(h, made.Files)
		terminal.Printf(h.stdout, "\nNext:\n  %s", strings.Join(made.Next, "\n  "))
	}
	return err
}
