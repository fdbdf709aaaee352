// Package api is the function behind the HTTP API.
package api

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/aws"

	"interlock/functions/api/routes"
	"interlock/internal/aws/awsbackend"
	"interlock/internal/aws/boot"
	"interlock/internal/aws/gateway"
	"interlock/internal/aws/s3bucket"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/principal"
	"interlock/internal/domain/quota"
)

// Main serves API Gateway's events, for an app's agents folder and its tools' contracts.
func Main(agents, contracts fs.FS) {
	boot.Lambda(func(cfg aws.Config, log *slog.Logger) (boot.Handler[events.APIGatewayV2HTTPRequest, events.APIGatewayV2HTTPResponse], error) {
		stack, stackErr := awsbackend.Open(cfg, os.Getenv, log, contracts)
		stack.Attachments = s3bucket.New(cfg, os.Getenv("ATTACHMENTS_BUCKET"))
		deployed, agentsErr := agent.Open(agents, stack.Tools)
		quotas, quotasErr := quota.Load(agents)
		principals, principalsErr := principal.Load(agents)
		callers := gateway.CallersIn(os.Getenv)
		callers.Principals = principals
		handler := routes.New(routes.Config{Backend: stack, Agents: deployed, Quotas: quotas, Identify: callers.Identify, Issuer: os.Getenv("JWT_ISSUER")})
		return gateway.Handler(handler), errors.Join(stackErr, agentsErr, quotasErr, principalsErr)
	}, awsbackend.Required("TENANT_CLAIM", "ROLES_CLAIM")...)
}
