// Command api is the Lambda function behind the HTTP API.
package main

import (
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"interlock/agents"
	"interlock/functions"
	"interlock/functions/api/gateway"
	"interlock/functions/api/routes"
	"interlock/shared/agent"
	"interlock/shared/boot"
	"interlock/shared/contract"
	"interlock/shared/decision"
	"interlock/shared/journal"
	"interlock/shared/queue/sqsqueue"
	"interlock/shared/store/dynamo"
)

func main() {
	boot.Lambda(wire, "RUNS_TABLE", "DECISIONS_TABLE", "QUEUE_URL", "TENANT_CLAIM", "ROLES_CLAIM")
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
	claims := gateway.Claims{
		Tenant: os.Getenv("TENANT_CLAIM"), Roles: os.Getenv("ROLES_CLAIM"), Attributes: strings.Split(os.Getenv("ATTRIBUTE_CLAIMS"), ","),
	}
	db := dynamodb.NewFromConfig(cfg)
	return gateway.Handler(routes.New(routes.Config{
		Agents:    deployed,
		Journal:   journal.New(dynamo.New(db, os.Getenv("RUNS_TABLE"))),
		Decisions: decision.New(dynamo.New(db, os.Getenv("DECISIONS_TABLE"))),
		Queue:     sqsqueue.New(sqs.NewFromConfig(cfg), sqsqueue.Config{URL: os.Getenv("QUEUE_URL")}),
		Identify:  claims.Identify,
		Now:       time.Now,
		Log:       log,
	})), nil
}
