package simulation

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"interlock/internal/state/decision"
	"interlock/internal/state/journal"
	"interlock/internal/state/queue"
	"interlock/internal/state/sweeper"
	"interlock/shared/fault"
)

const (
	sweepEvery = time.Minute
	// horizon is long after the last fault and every run's age limit, and long before any retention ends.
	horizon = 6 * time.Hour
)

// mail is the queue port. It keeps no order, and drops no duplicate.
type mail struct{}

func (mail) Wake(ctx context.Context, runID string) error {
	label := "wakes " + runID
	_, err := together(ctx, label, func() (struct{}, error) {
		return struct{}{}, send(ctx, label, func(p *process) error { return p.sendWake(runID) })
	})
	return err
}

func (p *process) sendWake(runID string) error {
	if !p.strikes(lostMessage) {
		p.wake(p.errandOf(runID))
	}
	if p.strikes(failedSend) {
		return errNoReply
	}
	return nil
}

func (mail) DeadLetter(ctx context.Context, _ string, cause *fault.Error) error {
	return send(ctx, "sets a message aside", func(p *process) error {
		if cause.Code != "idempotency_conflict" {
			p.broke("P5", "a sound message was set aside: %v", cause)
		}
		return nil
	})
}

type message struct {
	errand *errand
	body   string
	sentAt time.Time
}

func (w *world) wake(e *errand) {
	w.enqueue(message{errand: e, body: queue.WakeUp(e.id), sentAt: time.Now()})
}

func (w *world) enqueue(m message) {
	wait := w.upTo(time.Second)
	if w.strikes(slowMessage) {
		wait = w.upTo(2 * lifetime)
	}
	w.after(wait, func() { w.deliver(m) })
	if w.strikes(doubleMessage) {
		w.after(w.upTo(pick(w, time.Second, 2*lifetime)), func() { w.enqueue(m) })
	}
}

// deliver gives a message to a new worker, and to another unless that one acknowledges it.
func (w *world) deliver(m message) {
	e, release, instance := m.errand, w.harness, w.worker()
	delivery := events.SQSMessage{MessageId: "m", Body: m.body, Attributes: map[string]string{"SenderId": producer, "SentTimestamp": fmt.Sprint(m.sentAt.UnixMilli())}}
	w.mayDamage(e)
	e.workers++
	w.spawn(process{name: "turn", errand: e, release: release, afterAnswer: e.answer != nil, sentAt: m.sentAt}, func(ctx context.Context) error {
		response, err := instance.Handle(ctx, events.SQSEvent{Records: []events.SQSMessage{delivery}})
		if len(response.BatchItemFailures) > 0 {
			return errors.New("the message failed")
		}
		return err
	}, func(err error) {
		e.workers--
		w.look(e)
		if err != nil && time.Since(w.start) < horizon {
			w.after(w.upTo(2*lifetime), func() { w.deliver(m) })
		}
	})
}

func newSweeper() *sweeper.Sweeper {
	return &sweeper.Sweeper{Journal: journal.New(storage(runsTable)), Queue: mail{}}
}

// sweep is the schedule. It skips a minute with nothing due, and stops once nothing more can be.
func (w *world) sweep() {
	due := func(table string, by time.Time) bool {
		items, _ := w.tables[table].Due(context.Background(), by) // A Table never fails a read.
		return len(items) > 0
	}
	now := w.stack.clock(sweepClock)
	if sweeper := w.sweeper; due(runsTable, now()) {
		w.spawn(process{name: "sweep"}, func(ctx context.Context) error {
			_, err := sweeper.Sweep(ctx, now())
			return err
		}, func(error) {})
	}
	if due(decisionsTable, now()) {
		w.spawn(process{name: "sweep"}, func(ctx context.Context) error {
			return decision.New(storage(decisionsTable)).Sweep(ctx, now(), mail{}.Wake)
		}, func(error) {})
	}
	if end := w.start.Add(horizon); time.Now().Before(end) && (w.alive+len(w.agenda) > 0 || due(runsTable, end) || due(decisionsTable, end)) {
		w.after(sweepEvery, w.sweep)
	}
}
