// Package sweeper wakes the runs that are due: those that backed off, whose
// worker died, whose wake-up was lost, or whose time is up.
package sweeper

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"interlock/internal/state/journal"
	"interlock/internal/state/queue"
)

// indexLag is how late a run can show up among those that are due.
const indexLag = 5 * time.Second

// Sweeper remembers its last pass, so that it does not feed a backlog by waking the same runs at each.
// A new one wakes all that is due, so nothing rests on that memory.
type Sweeper struct {
	Journal *journal.Journal
	Queue   queue.Queue

	mu   sync.Mutex
	last time.Time
}

// Sweep sends a wake-up for each run that needs one by a time, and returns how many there were.
func (s *Sweeper) Sweep(ctx context.Context, by time.Time) (woken int, err error) {
	last := s.passed(time.Time{})
	due, err := s.Journal.Due(ctx, by)
	if err != nil {
		return 0, err
	}
	var group errgroup.Group
	group.SetLimit(16)
	for _, run := range due {
		if last.IsZero() || wakeUps(by.Sub(run.Since)) > wakeUps(last.Sub(run.Since)) || last.Sub(run.Since) < indexLag {
			woken++
			group.Go(func() error { return s.Queue.Wake(ctx, run.ID) })
		}
	}
	if err := group.Wait(); err != nil {
		return woken, err
	}
	s.passed(by)
	return woken, nil
}

// passed notes a whole pass, and returns the time of the latest.
func (s *Sweeper) passed(at time.Time) time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at.After(s.last) {
		s.last = at
	}
	return s.last
}

// wakeUps is how many a run has earned by being overdue: one at once, and one after 5 minutes, 20 minutes and each hour.
func wakeUps(overdue time.Duration) int {
	n := int(overdue / time.Hour)
	for _, after := range []time.Duration{0, 5 * time.Minute, 20 * time.Minute} {
		if overdue >= after {
			n++
		}
	}
	return n
}
