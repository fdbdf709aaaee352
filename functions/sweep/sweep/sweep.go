// Package sweep is the scheduled function. It only wakes: a worker then resumes the run,
// ends it if it is overdue, or asks its tool about an uncertain effect.
package sweep

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"interlock/internal/aws/boot"
	"interlock/internal/aws/dynamo"
	"interlock/internal/aws/sqsqueue"
	"interlock/internal/base/metric"
	"interlock/internal/state/decision"
	"interlock/internal/state/journal"
	"interlock/internal/state/sweeper"
	"interlock/shared/contract"
)

const (
	// backlogAge is far longer than a write takes, so an effect that is still unsettled by then needs attention.
	backlogAge = 15 * time.Minute
	maxBacklog = 1000
)

// Config is every effect that a pass has.
type Config struct {
	*sweeper.Sweeper
	Decisions *decision.Table
	Metrics   metric.Sink
	Now       func() time.Time
}

// Run wakes what is due, deletes expired decisions, and returns how many runs it woke.
// Only a pass that does it all is counted, so a failing sweep is a silent one.
func (cfg Config) Run(ctx context.Context) (woken int, err error) {
	now := cfg.Now()
	woken, wakeErr := cfg.Sweep(ctx, now)
	backlog, _, backlogErr := cfg.Journal.Index.Effects(ctx, journal.Filter{Page: journal.Page{Limit: maxBacklog}, Until: now.Add(-backlogAge)}, contract.Uncertain)
	err = errors.Join(wakeErr, backlogErr, cfg.Decisions.Expire(ctx, now))
	if err == nil {
		cfg.Metrics.Emit(now, metric.Record{Values: []metric.Value{metric.Of("Sweeps", 1), metric.Of("RunsWoken", woken), metric.Of("UncertainBacklog", len(backlog))}})
	}
	return woken, err
}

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
