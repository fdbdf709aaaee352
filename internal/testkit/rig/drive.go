package rig

import (
	"bytes"
	"context"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"interlock/functions/sweep/sweeper"
	"interlock/internal/client"
	"interlock/internal/demo"
	"interlock/internal/testkit"
	"interlock/internal/testkit/converse"
	"interlock/shared/actor"
	"interlock/shared/run"
)

// failOnPanic is a log that keeps the worker from hiding a panic from the test.
type failOnPanic struct{ t testing.TB }

func (f failOnPanic) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("msg=panic")) {
		f.t.Errorf("%s", line)
	}
	return len(line), nil
}

// Request is a request to the support agent from the sandbox's customer.
func Request(id string) run.Request {
	return run.Request{Body: run.Body{Agent: "support", Input: "Request " + id}, RequestID: id, Actor: demo.Customer()}
}

// Approver may decide the customer's approvals.
func Approver() actor.Actor {
	return actor.Actor{ID: "approver-1", Tenant: demo.Customer().Tenant, Roles: []string{"approver"}}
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
	response, err := r.Worker.Handle(ctx, events.SQSEvent{Records: []events.SQSMessage{{MessageId: "m", Body: body}}})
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

// Settle delivers wake-ups, and skips to each due time and sweeps, until the run is done or waiting.
func (r *Rig) Settle(id string) run.View {
	r.t.Helper()
	for range 1000 {
		if bodies := r.Queue.Take(); len(bodies) > 0 {
			for _, body := range bodies {
				r.Deliver(body)
			}
			continue
		}
		head, err := r.Journal.Head(r.t.Context(), id)
		testkit.Must(r.t, err)
		if head.Status == run.Done || (head.Status == run.Waiting && head.Lease == nil) {
			return r.View(id)
		}
		r.Sweep(head.Due.Sub(r.Clock.Now()))
	}
	r.t.Fatalf("the run never settled: %+v", r.View(id))
	return run.View{}
}

// Sweep skips ahead, and queues a wake-up for each run that is then due.
func (r *Rig) Sweep(after time.Duration) {
	r.Clock.Skip(after)
	_, err := sweeper.Sweep(r.t.Context(), sweeper.Config{Journal: r.Journal, Queue: &r.Queue}, r.Clock.Now())
	testkit.Must(r.t, err)
}

// View returns a run as it is now.
func (r *Rig) View(id string) run.View {
	r.t.Helper()
	head, err := r.Journal.Head(r.t.Context(), id)
	testkit.Must(r.t, err)
	view, err := r.Journal.View(r.t.Context(), head)
	testkit.Must(r.t, err)
	return view
}

// HTTP calls the API. route is a method and a path; key is the Idempotency-Key, if any.
func (r *Rig) HTTP(caller actor.Actor, route, key, body string) (status int, response []byte) {
	method, path, _ := strings.Cut(route, " ")
	request := httptest.NewRequestWithContext(r.t.Context(), method, path, strings.NewReader(body))
	request.Header.Set(client.ActorHeader, testkit.Encode(r.t, caller))
	if key != "" {
		request.Header.Set("Idempotency-Key", key)
	}
	recorder := httptest.NewRecorder()
	r.API.ServeHTTP(recorder, request)
	return recorder.Code, recorder.Body.Bytes()
}

// Decide has the approver decide through the API.
func (r *Rig) Decide(approval run.Approval, choice run.Choice) {
	r.t.Helper()
	body := fmt.Sprintf(`{"decision":%q,"digest":%q}`, choice, approval.Digest)
	if status, response := r.HTTP(Approver(), "POST /v1/approvals/"+approval.ID+"/decision", "", body); status != 200 {
		r.t.Fatalf("deciding: %d %s", status, response)
	}
}

// Cancel has the customer cancel through the API.
func (r *Rig) Cancel(id string) {
	if status, response := r.HTTP(demo.Customer(), "POST /v1/runs/"+id+"/cancel", "", ""); status >= 300 {
		r.t.Errorf("cancelling: %d %s", status, response)
	}
}

// WantEnd requires that a run ended for a reason, with the error code given or none.
func (r *Rig) WantEnd(view run.View, reason run.Reason, code string) {
	r.t.Helper()
	got := ""
	if view.Error != nil {
		got = view.Error.Code
	}
	if view.Status != run.Done || view.Reason != reason || got != code {
		r.t.Fatalf("the run is %s, reason %q, error %v; want %s %s", view.Status, view.Reason, view.Error, reason, code)
	}
}

// WantRefunds requires a number of refunds at the sandbox, and of requests to make one.
func (r *Rig) WantRefunds(refunds, requests int) {
	r.t.Helper()
	if got := r.Stripe.Refunds(); len(got) != refunds || r.Stripe.Requests() != requests {
		r.t.Fatalf("the sandbox has %d refunds from %d requests, want %d from %d: %+v", len(got), r.Stripe.Requests(), refunds, requests, got)
	}
}

// WantResults requires that the model was last sent one result for each fragment, holding it.
func (r *Rig) WantResults(fragments ...string) {
	r.t.Helper()
	results := r.Model.Last().Results()
	for i, fragment := range fragments {
		if len(results) != len(fragments) || !strings.Contains(results[i], fragment) {
			r.t.Fatalf("the model was sent %.2000q, want results holding %q", results, fragments)
		}
	}
}
