// Package sweeper wakes the runs that are due: those that backed off, whose
// worker died, whose wake-up was lost, or whose time is up.
package sweeper

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"interlock/shared/journal"
	"interlock/shared/queue"
)

// Config is every effect that a sweep has.
type Config struct {
	Journal *journal.Journal
	Queue   queue.Queue
}

// Sweep sends a wake-up for each run that is due by a time, and returns how many there were.
func Sweep(ctx context.Context, cfg Config, by time.Time) (int, error) {
	ids, err := cfg.Journal.Due(ctx, by)
	if err != nil {
		return 0, err
	}
	var group errgroup.Group
	group.SetLimit(16)
	for _, id := range ids {
		group.Go(func() error { return cfg.Queue.Wake(ctx, id) })
	}
	return len(ids), group.Wait()
}
