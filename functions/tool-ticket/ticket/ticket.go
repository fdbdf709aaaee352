// Package ticket is the create_ticket and close_tickets tools, on GitHub issues.
package ticket

import (
	"time"

	"interlock/shared/contract"
	"interlock/shared/rest"
	"interlock/shared/tool"
)

const (
	owner   = "support-engineering"
	system  = "GitHub"
	timeout = 15 * time.Second
	// resumable is how long setting a state again is taken to be harmless. Later, a person may have set it back on purpose.
	resumable = time.Hour
)

// Tools opens and closes issues in the repositories that each tenant is given.
func Tools(env tool.Env) []tool.Tool {
	g := gitHub{env: env, token: env.Secret("GITHUB_TOKEN"), http: rest.Once(), pacer: &pacer{}}
	return []tool.Tool{createTicket(g), closeTickets(g)}
}

func access() contract.Access {
	return contract.Access{
		Roles: []string{contract.Anyone}, Tenancy: contract.ByCaller, ActsAs: contract.AsService,
		Resources: "Issues, but no pull request, in the repositories that TICKET_REPOSITORIES lists for the caller's tenant.",
	}
}

func data() tool.Data {
	return tool.Data{
		Classification: contract.Internal, Retention: 400 * 24 * time.Hour, Residency: "Wherever GitHub keeps the repository. An issue is as public as its repository.",
		Secrets: []string{"GITHUB_TOKEN"}, Network: []string{"api.github.com"},
	}
}
