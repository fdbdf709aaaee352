package rig

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"interlock/functions/sweep/sweep"
	"interlock/internal/domain/run"
	"interlock/internal/state/sweeper"
	"interlock/internal/test/converse"
	"interlock/internal/test/testkit"
)

// Logs keeps what is logged, and keeps the worker from hiding a panic from the test.
type Logs struct {
	t    testing.TB
	mu   sync.Mutex
	text strings.Builder
}

func (l *Logs) Write(line []byte) (int, error) {
	if l.t != nil && bytes.Contains(line, []byte("msg=panic")) {
		l.t.Errorf("%s", line)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *Logs) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// Request is a request to the support agent from the sandbox's customer.
func Request(id string) run.Request {
	return run.Request{Body: run.Body{Agent: "support", Input: "Request " + id}, RequestID: id, Actor: Customer()}
}

// Refund is a call to refund_payment in GBP.
func Refund(payment string, amount int) converse.Block {
	return converse.Use("refund_payment", fmt.Sprintf(`{"payment_id":%q,"amount_minor":%d,"currency":"gbp","reason":"damaged"}`, payment, amount))
}

// Support changes the support agent: its tools, as a YAML list, and any further settings. Its policy permits everything.
func Support(tools, settings string) map[string]string {
	return map[string]string{
		"support/agent.yaml":   "model: global.anthropic.claude-sonnet-4-6\nprompt_version: 1\ntools: " + tools + "\n" + settings,
		"support/policy.cedar": "permit (principal, action, resource);",
	}
}

// Deliver hands one message to a new invocation, and reports whether it was acknowledged.
func (r *Rig) Deliver(body string) bool { return r.DeliverWithin(r.t.Context(), body) }

// DeliverWithin is Deliver under a deadline of the test's.
func (r *Rig) DeliverWithin(ctx context.Context, body string) bool {
	ctx, kill := mortal(ctx)
	defer kill()
	defer r.reporter.Flush(r.t.Context())
	message := events.SQSMessage{MessageId: "m", Body: body, Attributes: map[string]string{"SenderId": Producer}}
	response, err := r.Worker.Handle(ctx, events.SQSEvent{Records: []events.SQSMessage{message}})
	return err == nil && ctx.Err() == nil && len(response.BatchItemFailures) == 0
}

// Send delivers a request as a producer's message, once, and returns its run's ID.
func (r *Rig) Send(request run.Request) string {
	r.Deliver(testkit.Encode(r.t, request))
	return request.RunID()
}

// Run delivers a request until it is acknowledged, as SQS would, and settles its run.
func (r *Rig) Run(request run.Request) run.View {
	r.t.Helper()
	for receives := 1; !r.Deliver(testkit.Encode(r.t, request)); receives++ {
		if receives == 10 {
			r.t.Fatal("the message would be in the dead-letter queue")
		}
	}
	return r.Settle(request.RunID())
}

// Settle delivers wake-ups, and skips to each due time and sweeps, until the run is done, or waits for more than an outage.
func (r *Rig) Settle(id string) run.View {
	r.t.Helper()
	outage := 0
	for range 1000 {
		r.Drain()
		r.ShowCards()
		head, err := r.Journal.Head(r.t.Context(), id)
		testkit.Must(r.t, err)
		if head.Status == run.Done || (head.Status == run.Waiting && head.Lease == nil) {
			if view := r.View(id); view.Held == nil || !view.Held.Retrying {
				return view
			}
			outage++
			if outage > 40 { // That is over 15 minutes. From here the sweep comes later and later, to reach a limit of days.
				r.Clock.Skip(time.Minute << min(outage-40, 9))
			}
		}
		r.Sweep(head.Due.Sub(r.Clock.Now()))
	}
	r.t.Fatalf("the run never settled: %+v", r.View(id))
	return run.View{}
}

// Sweep skips ahead, and queues a wake-up for each run that is then due.
func (r *Rig) Sweep(after time.Duration) {
	r.Clock.Skip(after)
	_, err := r.Round().Run(r.t.Context())
	testkit.Must(r.t, err)
}

// Round is the work of a sweep function that has just started.
func (r *Rig) Round() sweep.Config {
	return sweep.Config{Sweeper: &sweeper.Sweeper{Journal: r.Journal, Queue: &r.Queue}, Decisions: r.decisions, Metrics: r.metrics, Now: r.Clock.Now}
}

// Drain delivers wake-ups until there are none.
func (r *Rig) Drain() {
	for bodies := r.Queue.Take(); len(bodies) > 0; bodies = r.Queue.Take() {
		for _, body := range bodies {
			r.Deliver(body)
		}
	}
}

// View returns a run as it is now.
func (r *Rig) View(id string) run.View {
	r.t.Helper()
	head, err := r.Journal.Head(r.t.Context(), id)
	testkit.Must(r.t, err)
	view, err := r.Approve.Viewer().View(r.t.Context(), head)
	testkit.Must(r.t, err)
	return view
}
