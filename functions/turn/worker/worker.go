// Package worker is the turn function: it takes messages from the queue and
// drives their runs.
package worker

import (
	"cmp"
	"context"
	"errors"
	"runtime/debug"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"interlock/internal/domain/agent"
	"interlock/internal/domain/books"
	"interlock/internal/domain/model"
	"interlock/internal/domain/principal"
	"interlock/internal/domain/quota"
	"interlock/internal/domain/views"
	"interlock/internal/domain/views/trace"
	"interlock/internal/state/backend"
	"interlock/internal/state/journal"
	"interlock/internal/state/queue"
	"interlock/internal/state/record"
	"interlock/shared/fault"
)

const (
	// DefaultWorkers is how many a local runtime has.
	DefaultWorkers = 256
	// defaultLifetime stands in for Lambda's deadline when the context has none.
	defaultLifetime = 5 * time.Minute
)

// Invoker sends a payload to the tool function of that folder name, in one
// attempt. After an error, the function may or may not have run.
type Invoker func(ctx context.Context, function string, payload []byte) ([]byte, error)

// Config is every effect that a worker has.
type Config struct {
	backend.Backend
	Agents agent.Source
	Quotas quota.Set
	// Principals says whom the queue's senders may name. Without it, only wake-ups are taken.
	Principals Senders
	Model      model.Model
	// Without a Guard, a run that has a guardrail fails at its first result.
	Guard  model.Guard
	Invoke Invoker
	// After is time.After, on the backend's clock.
	After func(time.Duration) <-chan time.Time
	// Publish and Observe may be nil. Observe is given spans as they end, and must not block.
	Publish views.Publisher
	Observe func([]trace.Span)
	// Boot names this start of a local runtime, and voids the leases of any other. On Lambda it is empty.
	Boot string
}

// Worker handles queue messages. It is safe for concurrent use.
type Worker struct{ Config }

// New returns a worker.
func New(cfg Config) *Worker {
	if cfg.Guard == nil {
		cfg.Guard = noGuard
	}
	if cfg.Principals == nil {
		cfg.Principals = principal.Set{}
	}
	cfg.Workers = cmp.Or(cfg.Workers, DefaultWorkers)
	return &Worker{cfg}
}

// Handle is the SQS handler. A message that fails takes the rest of its FIFO
// group in the batch with it, to keep their order; other groups go on.
func (w *Worker) Handle(ctx context.Context, batch events.SQSEvent) (events.SQSEventResponse, error) {
	if len(batch.Records) == 0 || batch.Records[0].MessageId == "" {
		return events.SQSEventResponse{}, fault.New(fault.Usage, "not_sqs", "this function takes only SQS events")
	}
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, defaultLifetime)
		defer cancel()
	}
	life := newLifetime(ctx)
	response := events.SQSEventResponse{BatchItemFailures: []events.SQSBatchItemFailure{}}
	failedGroups := map[string]bool{}
	for _, message := range batch.Records {
		group := message.Attributes["MessageGroupId"]
		if failedGroups[group] || !w.handle(ctx, life, message) {
			failedGroups[group] = group != ""
			response.BatchItemFailures = append(response.BatchItemFailures, events.SQSBatchItemFailure{ItemIdentifier: message.MessageId})
		}
	}
	return response, nil
}

// handle reports whether the queue may forget the message. A run that is put
// off is not a failure: it has a due time, and uses up none of the message's receives.
func (w *Worker) handle(ctx context.Context, life *lifetime, delivery events.SQSMessage) (handled bool) {
	defer func() {
		if cause := recover(); cause != nil { // One run's bug must not take the batch, or a local runtime, with it.
			w.Log.Error("panic", "message_id", delivery.MessageId, "cause", cause, "stack", string(debug.Stack()))
		}
	}()
	var head journal.Head
	message, err := queue.Parse(delivery.Body)
	verifies := books.IsID(message.Wake)
	if verifies {
		err = w.verify(ctx, life, message.Wake)
	} else if err == nil {
		head, err = w.admit(ctx, message, delivery)
	}
	if err == nil && !verifies {
		err = w.advance(ctx, life, head, w.Now().Sub(sentAt(delivery)))
	} else if err != nil && !fault.Transient(err) {
		err = w.refuse(ctx, delivery, fault.From(err))
	}
	if record.TooNew(err) {
		return w.awaitRelease(ctx, cmp.Or(message.Wake, message.RunID()), err)
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		w.Log.Error("message failed", "message_id", delivery.MessageId, "run_id", head.ID, "error", err)
	}
	// A request that failed would hold up its conversation's group. A wake-up holds up nothing, and if it keeps failing it raises the dead-letter alarm.
	return err == nil || (message.Wake == "" && errors.Is(err, errGivenBack))
}

// awaitRelease raises the alarm for a run that needs a later release. One that is stored stays due, so its message can be forgotten.
func (w *Worker) awaitRelease(ctx context.Context, id string, cause error) (stored bool) {
	w.Log.Error("a run waits for the release that wrote its records", "run_id", id, "error", cause)
	w.Metrics.Count(w.Now(), id, "RecordsTooNew")
	_, err := w.Journal.Head(ctx, id)
	return err == nil || record.TooNew(err)
}
