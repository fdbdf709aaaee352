// Package chat is the function that browsers call. It serves the API's routes for end users behind a function URL, since an HTTP API cannot stream.
package chat

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"strings"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-lambda-go/lambdaurl"
	"github.com/aws/aws-sdk-go-v2/aws"

	"interlock/functions/api/routes"
	"interlock/internal/aws/awsbackend"
	"interlock/internal/aws/boot"
	"interlock/internal/aws/gateway"
	"interlock/internal/aws/s3bucket"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/quota"
)

// Main serves the function URL's events, for an app's agents folder and its tools' contracts.
func Main(agents, contracts fs.FS) {
	boot.Lambda(func(cfg aws.Config, log *slog.Logger) (boot.Handler[*events.LambdaFunctionURLRequest, *events.LambdaFunctionURLStreamingResponse], error) {
		stack, stackErr := awsbackend.Open(cfg, os.Getenv, log, contracts)
		stack.Attachments = s3bucket.New(cfg, os.Getenv("ATTACHMENTS_BUCKET"))
		deployed, agentsErr := agent.Open(agents, stack.Tools)
		quotas, quotasErr := quota.Load(agents)
		tokens := &gateway.Verifier{Callers: gateway.CallersIn(os.Getenv), Issuer: os.Getenv("JWT_ISSUER"), Audience: os.Getenv("JWT_AUDIENCE")}
		api := routes.New(routes.Config{Backend: stack, Agents: deployed, Quotas: quotas, Identify: tokens.Identify, Streams: true, EndUsersOnly: true})
		handler, originsErr := routes.AllowOrigins(api, strings.Split(os.Getenv("ALLOWED_ORIGINS"), ","))
		return lambdaurl.Wrap(handler), errors.Join(stackErr, agentsErr, quotasErr, originsErr)
	}, awsbackend.Required("DRAFTS_TABLE", "ATTACHMENTS_BUCKET", "TENANT_CLAIM", "ROLES_CLAIM", "JWT_ISSUER", "JWT_AUDIENCE")...)
}
