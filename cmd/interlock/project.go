package main

import (
	"context"
	"errors"
	"strings"

	"interlock/internal/base/terminal"
	"interlock/internal/cli/scaffold"
)

type initCommand struct {
	Dir    string `arg:"" help:"Its folder, which can be a repository that you have."`
	Module string `required:"" placeholder:"NAME" help:"Its Go module, such as example.com/acme/agents."`
	From   string `required:"" placeholder:"PATH|HOST/PATH@VERSION" help:"Where Interlock is: a checkout, or a git host and a tag or a commit."`
}

func (c initCommand) Run(ctx context.Context, h host) error {
	terminal.Printf(h.stderr, "Getting and building Interlock. The first time takes a few minutes.")
	made, err := scaffold.App(ctx, c.Dir, c.Module, c.From, h.project.Env)
	return report(h, made, err)
}

type (
	addCommand struct {
		Tool addToolCommand `cmd:"" help:"Add a shipped tool's function."`
	}
	addToolCommand struct {
		Name string `arg:"" help:"The tool, such as refund_payment, or its function."`
	}
	removeCommand struct {
		Tool removeToolCommand `cmd:"" help:"Take a tool's function out. Its folder is kept under .interlock/removed."`
	}
	removeToolCommand struct {
		Name string `arg:"" help:"The tool, or its function."`
	}
)

func (c addToolCommand) Run(ctx context.Context, h host) error {
	made, err := scaffold.Add(ctx, h.project, c.Name)
	return report(h, made, err)
}

func (c removeToolCommand) Run(ctx context.Context, h host) error {
	deployment, err := h.load("")
	if err != nil {
		return err
	}
	made, err := scaffold.Remove(ctx, deployment, c.Name)
	return report(h, made, err)
}

type generateAllCommand struct {
	Check      bool `help:"Write nothing, and fail if anything is out of date."`
	Deployable bool `help:"Also fail if a tool works only on this machine. Every build does."`
}

func (c generateAllCommand) Run(ctx context.Context, h host) error {
	var written []string
	var err error
	if c.Check {
		err = scaffold.Check(ctx, h.project)
	} else {
		written, err = scaffold.Generate(ctx, h.project)
	}
	printWritten(h, written)
	if c.Deployable {
		err = errors.Join(err, h.project.Undeployable())
	}
	return err
}

func printWritten(h host, files []string) {
	for _, name := range files {
		terminal.Printf(h.stdout, "wrote %s", name)
		if strings.HasPrefix(name, "template.edited") {
			terminal.Printf(h.stderr, "template.yaml had been edited by hand, and %s is how it was. Move the changes that you want to stack.yaml.", name)
		}
	}
}
