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
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"interlock/agents"
	"interlock/functions"
	"interlock/functions/api/routes"
	"interlock/shared/agent"
	"interlock/shared/boot"
	"interlock/shared/card"
	"interlock/shared/contract"
	"interlock/shared/decision"
	"interlock/shared/desk"
	"interlock/shared/gateway"
	"interlock/shared/journal"
	"interlock/shared/principal"
	"interlock/shared/queue/sqsqueue"
	"interlock/shared/quota"
	"interlock/shared/store/dynamo"
	"interlock/shared/workflow/stepfunctions"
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
	db := dynamodb.NewFromConfig(cfg)
	cards := card.New(dynamo.New(db, os.Getenv("CARDS_TABLE")))
	return gateway.Handler(routes.New(routes.Config{Agents: deployed, Quotas: quotas, Identify: callers.Identify, Desk: desk.Desk{
		Tools:     tools,
		Journal:   journal.New(dynamo.New(db, os.Getenv("RUNS_TABLE"))),
		Decisions: decision.New(dynamo.New(db, os.Getenv("DECISIONS_TABLE"))),
		Cards:     cards,
		Workflow:  stepfunctions.New(sfn.NewFromConfig(cfg), "", cards),
		Queue:     sqsqueue.New(sqs.NewFromConfig(cfg), sqsqueue.Config{URL: os.Getenv("QUEUE_URL")}),
		Now:       time.Now,
		Log:       log,
		Metrics:   boot.Metrics(log),
	}})), nil
}
