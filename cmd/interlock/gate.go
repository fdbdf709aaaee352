package main

import (
	"strings"

	"interlock/internal/terminal"
	"interlock/shared/attest"
)

type gateCommand struct {
	Stage    string `default:"prod" enum:"dev,prod" help:"In dev, what would stop a prod deploy is only a warning."`
	Override string `placeholder:"TEXT" help:"Try an AttestationOverride: the release's ID, and then the reason."`
	agentsFlag
}

func (c gateCommand) Run(h host) error {
	deployment, err := h.load(c.Agents)
	if err != nil {
		return err
	}
	release, err := attest.Review(h.agentFiles(c.Agents), deployment.Agents)
	if err != nil {
		return err
	}
	for _, remark := range release.Remarks {
		terminal.Printf(h.stderr, "note: %s", remark)
	}
	record, err := release.Admit(c.Override)
	switch {
	case err == nil:
		terminal.Printf(h.stdout, "%s", record)
	case c.Stage == "dev":
		terminal.Printf(h.stderr, "warning: a prod deploy would be refused.\n  %s", strings.Join(release.Findings(), "\n  "))
		return nil
	}
	return err
}
