package main

import (
	"strings"

	"interlock/internal/base/terminal"
	"interlock/internal/domain/attest"
)

type gateCommand struct {
	Stage    string `default:"prod" enum:"dev,prod" help:"In dev, what would stop a prod deploy is only a warning."`
	Override string `placeholder:"TEXT" help:"Try an AttestationOverride: the release's ID, and then the reason."`
	agentsFlag
}

func (c gateCommand) Run(h host) error {
	release, err := c.review(h, c.Stage == "dev")
	if err != nil || c.Stage == "dev" {
		return err
	}
	record, err := release.Admit(c.Override)
	if err == nil {
		terminal.Printf(h.stdout, "%s", record)
	}
	return err
}

// review prints a release's remarks, and if asked its problems as a warning.
func (f agentsFlag) review(h host, warn bool) (attest.Release, error) {
	deployment, err := h.load(f.Agents)
	if err != nil {
		return attest.Release{}, err
	}
	release, err := attest.Review(h.agentFiles(f.Agents), deployment.Agents)
	for _, remark := range release.Remarks {
		terminal.Printf(h.stderr, "note: %s", remark)
	}
	if warn && len(release.Findings()) > 0 {
		terminal.Printf(h.stderr, "warning: a prod deploy would be refused.\n  %s", strings.Join(release.Findings(), "\n  "))
	}
	return release, err
}
