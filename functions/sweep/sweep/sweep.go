// Package sweep is the scheduled function. It only wakes: a worker then resumes the run,
// ends it if it is overdue, or asks its tool about an uncertain effect.
package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	"interlock/internal/domain/books"
	"interlock/internal/state/compressed"
	"interlock/internal/state/decision"
	"interlock/internal/state/journal"
	"interlock/internal/state/store"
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
	err = errors.Join(wakeErr, backlogErr, cfg.Decisions.Sweep(ctx, now, cfg.Queue.Wake))
	if err == nil {
		cfg.Metrics.Emit(now, metric.Record{Values: []metric.Value{metric.Of("Sweeps", 1), metric.Of("RunsWoken", woken), metric.Of("UncertainBacklog", len(backlog))}})
	}
	return woken, err
}

// Event is what a schedule sends. The daily one asks for the books to be verified.
type Event struct {
	Verify bool `json:"verify"`
	// Parts is how many schedules share the sweep, and Part is which this is, from zero.
	Part  int `json:"part"`
	Parts int `json:"parts"`
}

// Handle makes a pass, or else wakes the day's verification. The worker that is woken makes it, if it is not there yet.
func (cfg Config) Handle(ctx context.Context, event Event) (woken int, err error) {
	if event.Verify {
		return 1, cfg.Queue.Wake(ctx, books.DailyID(cfg.Now()))
	}
	return cfg.Run(ctx)
}

// Main serves the schedules.
func Main() { boot.Lambda(wire, "RUNS_TABLE", "DECISIONS_TABLE", "QUEUE_URL") }

func wire(cfg aws.Config, log *slog.Logger) (boot.Handler[Event, int], error) {
	db, wakeUps := dynamodb.NewFromConfig(cfg), sqsqueue.New(sqs.NewFromConfig(cfg), sqsqueue.Config{URL: os.Getenv("QUEUE_URL")})
	passes := map[Event]Config{} // Each part remembers its own last pass.
	return func(ctx context.Context, event Event) (int, error) {
		parts := cmp.Or(event.Parts, 1)
		if event.Part < 0 || event.Part >= parts {
			return 0, fmt.Errorf("the schedule's input has the part %d, which must be from 0 to one less than its parts, %d", event.Part, parts)
		}
		if _, known := passes[event]; !known {
			table := func(name string) store.Store { return dynamo.NewPart(db, os.Getenv(name), event.Part, parts) }
			passes[event] = Config{
				Sweeper:   &sweeper.Sweeper{Journal: journal.New(compressed.New(table("RUNS_TABLE"))), Queue: wakeUps},
				Decisions: decision.New(table("DECISIONS_TABLE")), Metrics: boot.Metrics(log), Now: time.Now,
			}
		}
		return passes[event].Handle(ctx, event)
	}, nil
}
