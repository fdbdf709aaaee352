package main

import (
	"context"
	"slices"

	"interlock/internal/base/terminal"
	"interlock/internal/cli/doctor"
)

type doctorCommand struct {
	Stack string `placeholder:"NAME" help:"Check this deployed stack (default: this machine's settings)."`
	JSON  bool   `help:"Print JSON."`
	agentsFlag
}

func (c doctorCommand) Run(ctx context.Context, h host) error {
	deployment, err := h.load(c.Agents)
	if err != nil {
		return err
	}
	findings := doctor.Examine(ctx, doctor.Config{Deployment: deployment, Stack: c.Stack, Getenv: h.getenv})
	if c.JSON {
		err = printJSON(h, map[string][]doctor.Finding{"findings": findings})
	} else {
		line := terminal.Labelled(h.stdout, 8)
		for _, f := range findings {
			line(string(f.Verdict), true, "%s: %s", f.Check, f.Detail)
			line("", f.Mend != "", "→ %s", f.Mend)
		}
	}
	if err == nil && slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Verdict == doctor.Failed }) {
		return exitError
	}
	return err
}
