// Package harness wires the functions' handlers in one process: for interlock dev, for the crash test, and for tests.
package harness

import (
	"net/http"

	"interlock/functions/api/routes"
	"interlock/functions/approve/notifier"
	"interlock/functions/approve/slackapp"
	"interlock/functions/turn/worker"
	"interlock/internal/aws/gateway"
	"interlock/internal/state/approvals"
)

// Harness is the handlers of one deployment.
type Harness struct {
	Worker *worker.Worker
	// API takes each caller's word for who they are, so it must stay on loopback.
	API     http.Handler
	Approve notifier.Notifier
}

// New wires a worker, and an API and a notifier on the same backend. slack may be nil, and its Service is filled in.
func New(cfg worker.Config, slack *slackapp.App) Harness {
	service := approvals.Service{Backend: cfg.Backend}
	if slack != nil {
		slack.Service = service
	}
	return Harness{
		Worker:  worker.New(cfg),
		API:     routes.New(routes.Config{Backend: cfg.Backend, Agents: cfg.Agents, Quotas: cfg.Quotas, Identify: gateway.NamedCaller, Streams: true}),
		Approve: notifier.Notifier{Service: service, Slack: slack},
	}
}
