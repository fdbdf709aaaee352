package worker

import (
	"context"
	"time"
)

// lifetime rations what is left of one invocation. It runs on the wall clock, as Lambda's deadline does.
type lifetime struct {
	deadline time.Time
	// reserve is kept back for the last commit and the wake-up.
	reserve time.Duration
	used    bool
}

func newLifetime(ctx context.Context) *lifetime {
	deadline, _ := ctx.Deadline()
	return &lifetime{deadline: deadline, reserve: min(5*time.Second, time.Until(deadline)/4)}
}

func (l *lifetime) left() time.Duration { return time.Until(l.deadline) }

func (l *lifetime) fits(need time.Duration) bool { return l.left()-l.reserve >= need }

// grant returns the time for an action, or false if the run should be handed
// over. The first action always gets what there is, since no successor would have more.
func (l *lifetime) grant(need time.Duration) (time.Duration, bool) {
	first := !l.used
	l.used = true
	granted := min(need, l.left()-l.reserve)
	return granted, granted == need || (first && granted > 0)
}
