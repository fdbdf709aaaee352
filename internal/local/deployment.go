package local

import (
	"errors"
	"fmt"
	"io/fs"

	"interlock/functions/approve/slackapp"
	"interlock/shared/agent"
	"interlock/shared/contract"
	"interlock/shared/quota"
)

// Deployment is all that the tools' contracts and an agents folder say.
type Deployment struct {
	Tools  contract.Catalog
	Agents agent.Set
	Quotas quota.Set
	// Slack is nil if there is no slack.yaml.
	Slack *slackapp.Settings
}

// Load reads and validates an agents folder.
func Load(files fs.FS, tools contract.Catalog) (Deployment, error) {
	d := Deployment{Tools: tools}
	var agentsErr, quotasErr, slackErr error
	d.Agents, agentsErr = agent.Load(files, tools)
	d.Quotas, quotasErr = quota.Load(files)
	d.Slack, slackErr = slackapp.Load(files)
	if err := errors.Join(agentsErr, quotasErr, slackErr); err != nil {
		return d, fmt.Errorf("cannot load the agents:\n%w", err)
	}
	return d, nil
}
