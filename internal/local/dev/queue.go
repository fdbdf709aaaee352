package dev

import (
	"context"
	"log/slog"
	"strconv"
	"sync"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"interlock/functions/turn/worker"
	"interlock/internal/state/queue"
	"interlock/shared/fault"
)

const redeliverAfter = 5 * time.Second

// memoryQueue holds wake-ups. Losing one is harmless, because every unfinished run has a due time.
type memoryQueue struct {
	log    *slog.Logger
	signal chan struct{}

	mu   sync.Mutex
	line []string
	// queued has when each was sent.
	queued map[string]time.Time
	// working counts the wake-ups that have been taken and not yet handled.
	working int
}

func newQueue(log *slog.Logger) *memoryQueue {
	return &memoryQueue{log: log, signal: make(chan struct{}, 1), queued: map[string]time.Time{}}
}

func (q *memoryQueue) Wake(_ context.Context, runID string) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.queued[runID].IsZero() {
		q.queued[runID], q.line = time.Now(), append(q.line, runID)
	}
	select {
	case q.signal <- struct{}{}:
	default:
	}
	return nil
}

// DeadLetter only logs: the API is the only producer here, so the body is a run's ID and no more.
func (q *memoryQueue) DeadLetter(_ context.Context, body string, cause *fault.Error) error {
	q.log.Error("dead letter", "message", body, "error", cause)
	return nil
}

func (q *memoryQueue) pop() (message events.SQSMessage, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.line) == 0 {
		return message, false
	}
	runID := q.line[0]
	sent := map[string]string{"SentTimestamp": strconv.FormatInt(q.queued[runID].UnixMilli(), 10)}
	q.line = q.line[1:]
	delete(q.queued, runID)
	q.working++
	return events.SQSMessage{MessageId: runID, Body: queue.WakeUp(runID), Attributes: sent}, true
}

func (q *memoryQueue) done() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.working--
}

func (q *memoryQueue) idle() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.line)+q.working == 0
}

// deliver feeds the SQS handler until ctx ends, then waits for it.
func (q *memoryQueue) deliver(ctx context.Context, handle func(context.Context, events.SQSEvent) (events.SQSEventResponse, error)) {
	var workers sync.WaitGroup
	defer workers.Wait()
	slots := make(chan struct{}, worker.DefaultWorkers)
	for ctx.Err() == nil {
		message, ok := q.pop()
		if !ok {
			select {
			case <-q.signal:
			case <-ctx.Done():
			}
			continue
		}
		slots <- struct{}{}
		workers.Go(func() {
			defer func() {
				<-slots
				q.done()
			}()
			response, err := handle(ctx, events.SQSEvent{Records: []events.SQSMessage{message}})
			if err != nil || len(response.BatchItemFailures) > 0 { // The handler has logged why.
				time.AfterFunc(redeliverAfter, func() { _ = q.Wake(ctx, message.MessageId) })
			}
		})
	}
}
