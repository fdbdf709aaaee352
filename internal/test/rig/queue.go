package rig

import (
	"context"
	"slices"
	"sync"

	"interlock/internal/state/queue"
	"interlock/shared/fault"
)

// Queue holds messages until the test delivers them.
type Queue struct {
	mu     sync.Mutex
	bodies []string
	dead   []DeadLetter
	err    error
}

// DeadLetter is a message that was set aside.
type DeadLetter struct {
	Body  string
	Cause *fault.Error
}

// Wake queues a wake-up.
func (q *Queue) Wake(ctx context.Context, runID string) error {
	return q.send(ctx, func() { q.bodies = append(q.bodies, queue.WakeUp(runID)) })
}

// DeadLetter keeps a message for Dead.
func (q *Queue) DeadLetter(ctx context.Context, body string, cause *fault.Error) error {
	return q.send(ctx, func() { q.dead = append(q.dead, DeadLetter{body, cause}) })
}

func (q *Queue) send(ctx context.Context, add func()) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if q.err == nil {
		add()
	}
	return q.err
}

// Break makes every send fail with err, until it is called with nil.
func (q *Queue) Break(err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.err = err
}

// Take removes and returns the queued messages.
func (q *Queue) Take() (bodies []string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	bodies, q.bodies = q.bodies, nil
	return bodies
}

// Dead returns the dead letters.
func (q *Queue) Dead() []DeadLetter {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Clone(q.dead)
}
