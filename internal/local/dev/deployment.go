package dev

import (
	"errors"
	"fmt"
	"io/fs"

	"interlock/functions/approve/slackapp"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/principal"
	"interlock/internal/domain/quota"
	"interlock/internal/local/project"
	"interlock/internal/local/scenario"
	"interlock/shared/contract"
)

// Deployment is all that the tools' folders and an agents folder say.
type Deployment struct {
	Project   project.Project
	Tools     contract.Catalog
	Scenarios scenario.Set
	Agents    agent.Set
	Quotas    quota.Set
	// Principals matter only on AWS. They are loaded so that a mistake shows before a deploy.
	Principals principal.Set
	// Slack is nil if there is no slack.yaml.
	Slack *slackapp.Settings
}

// LoadProject reads a project's tools, and an agents folder.
func LoadProject(p project.Project, agents fs.FS) (Deployment, error) {
	tools, err := p.Tools()
	if err != nil {
		return Deployment{}, err
	}
	d, agentsErr := Load(agents, tools)
	d.Project = p
	d.Scenarios, err = p.Scenarios(tools)
	return d, errors.Join(agentsErr, err)
}

// Load reads and validates an agents folder.
func Load(files fs.FS, tools contract.Catalog) (Deployment, error) {
	d := Deployment{Tools: tools}
	var agentsErr, quotasErr, principalsErr, slackErr error
	d.Agents, agentsErr = agent.Load(files, tools)
	d.Quotas, quotasErr = quota.Load(files)
	d.Principals, principalsErr = principal.Load(files)
	d.Slack, slackErr = slackapp.Load(files)
	if err := errors.Join(agentsErr, quotasErr, principalsErr, slackErr); err != nil {
		return d, fmt.Errorf("cannot load the agents:\n%w", err)
	}
	return d, nil
}
