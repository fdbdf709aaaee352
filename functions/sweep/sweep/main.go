package sweep

import (
	"context"
	"log/slog"
	"os"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"interlock/internal/aws/boot"
	"interlock/internal/aws/dynamo"
	"interlock/internal/aws/sqsqueue"
	"interlock/internal/state/decision"
	"interlock/internal/state/journal"
	"interlock/internal/state/sweeper"
)

// Main serves the schedule.
func Main() { boot.Lambda(wire, "RUNS_TABLE", "DECISIONS_TABLE", "QUEUE_URL") }

func wire(cfg aws.Config, log *slog.Logger) (boot.Handler[struct{}, int], error) {
	db := dynamodb.NewFromConfig(cfg)
	sweep := Config{
		Sweeper: &sweeper.Sweeper{
			Journal: journal.New(dynamo.New(db, os.Getenv("RUNS_TABLE"))),
			Queue:   sqsqueue.New(sqs.NewFromConfig(cfg), sqsqueue.Config{URL: os.Getenv("QUEUE_URL")}),
		},
		Decisions: decision.New(dynamo.New(db, os.Getenv("DECISIONS_TABLE"))),
		Metrics:   boot.Metrics(log),
		Now:       time.Now,
	}
	return func(ctx context.Context, _ struct{}) (int, error) { return sweep.Run(ctx) }, nil
}
