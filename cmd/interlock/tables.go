package main

import (
	"context"
	"os"

	"interlock/internal/base/config"
	"interlock/internal/base/terminal"
	"interlock/internal/cli/cloud"
)

type importTablesCommand struct {
	Tables []string `arg:"" optional:"" name:"table" help:"Which to take, where several earlier stacks each left one."`
	Stack  string   `required:"" placeholder:"NAME" help:"The name of the deleted stack, which the new one gets too."`
}

func (c importTablesCommand) Run(ctx context.Context, h host) error {
	if err := h.project.RequireCheckout(); err != nil {
		return err
	}
	template, err := config.Text(os.DirFS(h.project.Root), "template.yaml")
	if err != nil {
		return err
	}
	settings, err := cloud.Settings(ctx)
	if err != nil {
		return err
	}
	imported, err := cloud.ImportTables(ctx, settings, c.Stack, template, c.Tables)
	if err != nil {
		return err
	}
	for _, table := range imported {
		terminal.Printf(h.stdout, "%s is %s", table.LogicalID, table.Name)
	}
	terminal.Printf(h.stderr, "The stack %s now has these tables and nothing else. Deploy it to add the rest.", c.Stack)
	return nil
}
