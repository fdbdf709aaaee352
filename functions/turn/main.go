// Command turn is the Lambda function that drives runs.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"interlock/agents"
	"interlock/functions"
	"interlock/functions/turn/telemetry"
	"interlock/functions/turn/worker"
	"interlock/internal/aws/bedrock"
	"interlock/internal/aws/boot"
	"interlock/internal/aws/bus"
	"interlock/internal/aws/dynamo"
	"interlock/internal/aws/invoker"
	"interlock/internal/aws/signed"
	"interlock/internal/aws/sqsqueue"
	"interlock/internal/aws/stepfunctions"
	"interlock/internal/base/redact"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/principal"
	"interlock/internal/domain/quota"
	"interlock/internal/state/card"
	"interlock/internal/state/decision"
	"interlock/internal/state/journal"
	"interlock/shared/contract"
)

func main() {
	// The heap is a few MiB of the function's 512, and collecting it at the default pace is a quarter of a cold start.
	debug.SetGCPercent(200)
	boot.Lambda(wire, "RUNS_TABLE", "DECISIONS_TABLE", "CARDS_TABLE", "QUEUE_URL", "DEAD_LETTER_QUEUE_URL", "STATE_MACHINE_ARN", "TOOL_FUNCTION_PREFIX")
}

func wire(cfg aws.Config, log *slog.Logger) (boot.Handler[events.SQSEvent, events.SQSEventResponse], error) {
	tools, err := contract.Open(functions.Contracts)
	if err != nil {
		return nil, err
	}
	deployed, err := agent.Open(agents.Files, tools)
	if err != nil {
		return nil, err
	}
	quotas, err := quota.Load(agents.Files)
	if err != nil {
		return nil, err
	}
	secrets, err := redact.ParseSecrets(os.Getenv("SECRET_FINGERPRINTS"))
	if err != nil {
		return nil, err
	}
	principals, err := principal.Load(agents.Files)
	if err != nil {
		return nil, err
	}
	workers, err := strconv.Atoi(cmp.Or(os.Getenv("MAX_CONCURRENT_RUNS"), "0"))
	if err != nil {
		return nil, fmt.Errorf("MAX_CONCURRENT_RUNS: %w", err)
	}
	db, reporter := dynamodb.NewFromConfig(cfg), wireTelemetry(cfg, log)
	turn := worker.New(worker.Config{
		Agents:    deployed,
		Quotas:    quotas,
		Workers:   workers,
		Tools:     tools,
		Journal:   journal.New(dynamo.New(db, os.Getenv("RUNS_TABLE"))),
		Decisions: decision.New(dynamo.New(db, os.Getenv("DECISIONS_TABLE"))),
		Queue:     sqsqueue.New(sqs.NewFromConfig(cfg), sqsqueue.Config{URL: os.Getenv("QUEUE_URL"), DeadLetterURL: os.Getenv("DEAD_LETTER_QUEUE_URL")}),
		Workflow:  stepfunctions.New(sfn.NewFromConfig(cfg), os.Getenv("STATE_MACHINE_ARN"), card.New(dynamo.New(db, os.Getenv("CARDS_TABLE")))),
		Model:     bedrock.New(cfg),
		Guard:     bedrock.NewGuard(cfg),
		Secrets:   secrets,
		Invoke:    invoker.New(cfg, os.Getenv("TOOL_FUNCTION_PREFIX")),
		Now:       time.Now,
		After:     time.After,
		Log:       log,

		Principals: principals,
		Publish:    bus.New(eventbridge.NewFromConfig(cfg), os.Getenv("EVENT_BUS")),
		Observe:    reporter.Observe,
		Metrics:    boot.Metrics(log),
	})
	return func(ctx context.Context, batch events.SQSEvent) (events.SQSEventResponse, error) {
		defer reporter.Flush(ctx) // Lambda freezes the process once this returns.
		return turn.Handle(ctx, batch)
	}, nil
}

func wireTelemetry(cfg aws.Config, log *slog.Logger) *telemetry.Reporter {
	reporting := telemetry.Config{Metrics: boot.Metrics(log), Service: os.Getenv("TRACE_SERVICE"), Provider: "aws.bedrock", Now: time.Now, Log: log}
	if reporting.Service != "" {
		reporting.URL, reporting.Client = signed.Endpoint(cfg, "xray")+"/v1/traces", signed.Client(cfg, "xray")
	}
	return telemetry.New(reporting)
}
