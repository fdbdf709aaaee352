// Package turn is the function that drives runs.
package turn

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"runtime/debug"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"

	"interlock/functions/turn/telemetry"
	"interlock/functions/turn/worker"
	"interlock/internal/aws/awsbackend"
	"interlock/internal/aws/bedrock"
	"interlock/internal/aws/boot"
	"interlock/internal/aws/bus"
	"interlock/internal/aws/invoker"
	"interlock/internal/aws/s3bucket"
	"interlock/internal/aws/signed"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/principal"
	"interlock/internal/domain/quota"
)

// Main serves the queue's messages, for an app's agents folder and its tools' contracts.
func Main(agents, contracts fs.FS) {
	// The heap is a few MiB of the function's 512, and collecting it at the default pace is a quarter of a cold start.
	debug.SetGCPercent(200)
	boot.Lambda(func(cfg aws.Config, log *slog.Logger) (boot.Handler[events.SQSEvent, events.SQSEventResponse], error) {
		reporter := wireTelemetry(cfg, log)
		turn, err := wire(cfg, log, agents, contracts, reporter)
		return func(ctx context.Context, batch events.SQSEvent) (events.SQSEventResponse, error) {
			defer reporter.Flush(ctx) // Lambda freezes the process once this returns.
			return turn.Handle(ctx, batch)
		}, err
	}, awsbackend.Required("DEAD_LETTER_QUEUE_URL", "STATE_MACHINE_ARN", "TOOL_FUNCTION_PREFIX")...)
}

func wire(cfg aws.Config, log *slog.Logger, agents, contracts fs.FS, reporter *telemetry.Reporter) (*worker.Worker, error) {
	stack, stackErr := awsbackend.Open(cfg, os.Getenv, log, contracts)
	stack.Attachments = s3bucket.New(cfg, os.Getenv("ATTACHMENTS_BUCKET"))
	deployed, agentsErr := agent.Open(agents, stack.Tools)
	quotas, quotasErr := quota.Load(agents)
	principals, principalsErr := principal.Load(agents)
	return worker.New(worker.Config{
		Backend: stack, Agents: deployed, Quotas: quotas, Principals: principals, After: time.After,
		Model:   bedrock.New(cfg),
		Guard:   bedrock.NewGuard(cfg),
		Invoke:  invoker.New(cfg, os.Getenv("TOOL_FUNCTION_PREFIX")),
		Publish: bus.New(eventbridge.NewFromConfig(cfg), os.Getenv("EVENT_BUS")),
		Observe: reporter.Observe,
	}), errors.Join(stackErr, agentsErr, quotasErr, principalsErr)
}

func wireTelemetry(cfg aws.Config, log *slog.Logger) *telemetry.Reporter {
	reporting := telemetry.Config{Metrics: boot.Metrics(log), Service: os.Getenv("TRACE_SERVICE"), Provider: "aws.bedrock", Now: time.Now, Log: log}
	if reporting.Service != "" {
		reporting.URL, reporting.Client = signed.Endpoint(cfg, "xray")+"/v1/traces", signed.Client(cfg, "xray")
	}
	return telemetry.New(reporting)
}
