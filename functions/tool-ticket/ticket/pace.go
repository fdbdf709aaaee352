package ticket

import (
	"context"
	"sync"
	"time"

	"interlock/shared/tool"
)

const (
	// pause is what GitHub asks for between writes.
	pause = time.Second
	// writeTakes is the time that must be left after a pause. A write that its deadline cuts off has an unknown outcome.
	writeTakes = 3 * time.Second
)

// pacer keeps one process's writes apart. Between processes, GitHub's own limits do, and are waited out.
type pacer struct {
	mu   sync.Mutex
	next time.Time
}

// write calls send once the pause is over, or says to try later if the call would then be short of time.
func (p *pacer) write(ctx context.Context, send func() error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if wait := time.Until(p.next); wait > 0 {
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < wait+writeTakes {
			return tool.Throttled(system, pause)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return tool.Throttled(system, pause)
		}
	}
	err := send()
	p.next = time.Now().Add(pause)
	return err
}
