package main

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"interlock/internal/base/terminal"
	"interlock/internal/cli/eval"
	"interlock/internal/cli/promptlock"
	"interlock/internal/domain/agent"
)

type agentsCommand struct {
	Check checkAgentsCommand `cmd:"" help:"Fail if a folder or its cases have a mistake, or a prompt has changed under its version."`
	Lock  lockAgentsCommand  `cmd:"" help:"Record each new prompt version. make generate does this."`
}

type (
	checkAgentsCommand struct{ agentsFlag }
	lockAgentsCommand  struct{ agentsFlag }
)

func (f agentsFlag) each(h host, do func(name string, a agent.Agent) error) error {
	deployment, err := h.load(f.Agents)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(deployment.Agents)) {
		err = errors.Join(err, do(name, deployment.Agents[name]))
	}
	return err
}

func (c checkAgentsCommand) Run(h host) error {
	files := h.agentFiles(c.Agents)
	return c.each(h, func(name string, a agent.Agent) error {
		_, err := eval.Load(files, name, a)
		if errors.Is(err, fs.ErrNotExist) {
			err = nil // The gate is what asks for cases.
		}
		return errors.Join(err, promptlock.Check(files, name, a))
	})
}

func (c lockAgentsCommand) Run(h host) error {
	dir := h.agentsDir(c.Agents)
	if dir == "" {
		return h.project.RequireCheckout()
	}
	return c.each(h, func(name string, a agent.Agent) error {
		added, err := promptlock.Record(dir, name, a)
		if added {
			terminal.Printf(h.stdout, "wrote %s", filepath.Join(dir, name, promptlock.File))
		}
		return err
	})
}
