// Command api is the Lambda function behind the HTTP API.
package main

import (
	"log/slog"
	"os"
	"strings"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/aws"

	"interlock/agents"
	"interlock/functions"
	"interlock/functions/api/routes"
	"interlock/internal/aws/awsdesk"
	"interlock/internal/aws/boot"
	"interlock/internal/aws/gateway"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/principal"
	"interlock/internal/domain/quota"
	"interlock/shared/contract"
)

func main() {
	boot.Lambda(wire, "RUNS_TABLE", "DECISIONS_TABLE", "CARDS_TABLE", "QUEUE_URL", "TENANT_CLAIM", "ROLES_CLAIM")
}

func wire(cfg aws.Config, log *slog.Logger) (boot.Handler[events.APIGatewayV2HTTPRequest, events.APIGatewayV2HTTPResponse], error) {
	tools, err := contract.Load(functions.Contracts)
	if err != nil {
		return nil, err
	}
	deployed, err := agent.Load(agents.Files, tools)
	if err != nil {
		return nil, err
	}
	quotas, err := quota.Load(agents.Files)
	if err != nil {
		return nil, err
	}
	callers := gateway.Callers{
		TenantClaim: os.Getenv("TENANT_CLAIM"), RolesClaim: os.Getenv("ROLES_CLAIM"), AttributeClaims: strings.Split(os.Getenv("ATTRIBUTE_CLAIMS"), ","),
	}
	if callers.Principals, err = principal.Load(agents.Files); err != nil {
		return nil, err
	}
	approvals, err := awsdesk.New(cfg, os.Getenv, tools, log)
	return gateway.Handler(routes.New(routes.Config{Agents: deployed, Quotas: quotas, Identify: callers.Identify, Desk: approvals})), err
}
