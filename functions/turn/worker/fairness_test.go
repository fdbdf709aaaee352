package worker_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"interlock/internal/domain/run"
	"interlock/internal/state/queue"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

func sentBy(tenant, user string, n int) run.Request {
	request := rig.Request(fmt.Sprint(user, "-", n))
	request.Actor.Tenant, request.Actor.ID = tenant, user
	return request
}

func post(t *testing.T, r *rig.Rig, request run.Request) {
	r.Want(request.Actor, "POST /v1/runs", request.RequestID, testkit.Encode(t, request.Body), http.StatusAccepted, "")
}

// backlog is a queue that hands over its oldest message first, and says when that was sent.
type backlog struct {
	*rig.Rig
	messages []events.SQSMessage
}

func (b *backlog) add(bodies ...string) {
	for _, body := range bodies {
		sent := map[string]string{"SenderId": rig.Producer, "SentTimestamp": strconv.FormatInt(b.Clock.Now().UnixMilli(), 10)}
		b.messages = append(b.messages, events.SQSMessage{MessageId: "m", Body: body, Attributes: sent})
	}
}

func (b *backlog) drain(t *testing.T) (handled int) {
	for b.add(b.Queue.Take()...); handled < len(b.messages); b.add(b.Queue.Take()...) {
		_, err := b.Worker.Handle(t.Context(), events.SQSEvent{Records: b.messages[handled : handled+1]})
		testkit.Must(t, err)
		handled++
	}
	return handled
}

func TestAQuietCallerDoesNotWaitBehindABacklog(t *testing.T) {
	t.Parallel()
	const noise = 120
	for name, noisy := range map[string]func(n int) run.Request{
		"of its own tenant": func(n int) run.Request { return sentBy("quiet", "noisy", n) },
		"of many callers":   func(n int) run.Request { return sentBy("noisy", fmt.Sprint("noisy", n), 0) },
		"of many tenants":   func(n int) run.Request { return sentBy(fmt.Sprint("noisy", n%6), "noisy", n) },
	} {
		for _, path := range []string{"API", "SQS"} {
			t.Run(name+" by "+path, func(t *testing.T) {
				t.Parallel()
				b := &backlog{Rig: rig.New(t, rig.Config{Workers: 8})}
				var before int
				b.Model.Respond(func(request Request) Response {
					b.Clock.Skip(3 * time.Second)
					if strings.Contains(request.Prose(), "Request quiet") {
						before = len(b.Model.Requests())
					}
					return Say("Done.")
				})
				for n := range noise + 1 {
					request := noisy(n)
					if n == noise {
						request = sentBy("quiet", "quiet", 0)
					}
					if path == "API" {
						post(t, b.Rig, request)
					} else {
						b.add(testkit.Encode(t, request))
					}
				}
				handled := b.drain(t)
				if asked := len(b.Model.Requests()); before == 0 || before > 16 || asked != noise+1 || handled > 4*noise {
					t.Errorf("the quiet run was the model's call %d of %d, after %d messages in all", before, asked, handled)
				}
			})
		}
	}
}

func TestNoCallerAndNoTenantTakesEveryWorker(t *testing.T) {
	t.Parallel()
	r, release := rig.New(t, rig.Config{Workers: 10}), make(chan struct{})
	reached := make(chan bool, 100)
	r.Model.Respond(func(request Request) Response {
		if !strings.Contains(request.Prose(), "Request quiet") {
			reached <- true
			<-release
		}
		return Say("Done.")
	})
	var workers sync.WaitGroup
	var requests []run.Request
	occupy := func(request run.Request) (taken bool) {
		post(t, r, request)
		requests = append(requests, request)
		workers.Go(func() {
			r.Deliver(queue.WakeUp(request.RunID()))
			reached <- false
		})
		return <-reached
	}
	working := map[string]int{}
	for _, user := range []string{"a", "b", "c", "d", "e", "f"} {
		for n := range 5 {
			if occupy(sentBy("noisy", user, n)) {
				working[user]++
			}
		}
	}
	if got := fmt.Sprint(working); got != "map[a:2 b:2 c:2 d:2]" || r.View(requests[4].RunID()).Status != run.Queued {
		t.Errorf("the workers are with %s, and a run that has none is %s", got, r.View(requests[4].RunID()).Status)
	}
	r.Queue.Take()
	r.WantEnd(r.Run(sentBy("quiet", "quiet", 0)), run.FinalAnswer, "")

	close(release)
	workers.Wait()
	r.Drain() // With no sweep: each run that ends calls the next.
	for _, request := range requests {
		r.WantEnd(r.View(request.RunID()), run.FinalAnswer, "")
	}
	wantNone(t, "the store", r.Runs.Contents(), "line#")
}

func TestTheLinesMoveThroughAnyDeath(t *testing.T) {
	t.Parallel()
	rig.AtEveryDeath(t, func(t *testing.T, arm func(*rig.Rig)) {
		r := rig.New(t, rig.Config{Workers: 2})
		requests := []run.Request{sentBy("shop", "a", 0), sentBy("shop", "a", 1), sentBy("shop", "b", 0)}
		for _, request := range requests {
			post(t, r, request)
		}
		r.Queue.Take()
		arm(r)
		for _, i := range []int{2, 1, 0} {
			r.Deliver(queue.WakeUp(requests[i].RunID()))
		}
		for _, request := range requests {
			r.WantEnd(r.Settle(request.RunID()), run.FinalAnswer, "")
		}
	})
}

func TestARunThatCannotGoOnLosesItsPlace(t *testing.T) {
	t.Parallel()
	r, stuck, next := rig.New(t, rig.Config{Workers: 2}), sentBy("shop", "a", 0), sentBy("shop", "a", 1)
	post(t, r, stuck)
	post(t, r, next)
	damage(t, r, stuck.RunID(), "head", "{")
	r.WantEnd(r.Settle(next.RunID()), run.FinalAnswer, "")
}

func TestACallersBacklogIsLimitedAsShipped(t *testing.T) {
	t.Parallel()
	r, noisy := limited(t, ""), sentBy("shop", "noisy", 0)
	accepted := 0
	for accepted < 1044 && r.Call(noisy.Actor, "POST /v1/runs", fmt.Sprint(accepted), hello).Code == http.StatusAccepted {
		accepted++
	}
	if refused := r.Call(noisy.Actor, "POST /v1/runs", "more", hello); accepted != 500 || refused.Header().Get("Retry-After") == "" {
		t.Fatalf("%d were accepted, and then %d %s", accepted, refused.Code, refused.Body)
	}
	post(t, r, sentBy("shop", "quiet", 0))
	r.Deliver(r.Queue.Take()[0])
	r.Want(noisy.Actor, "POST /v1/runs", "more", hello, http.StatusAccepted, "")
}

func costing(inputTokens int) Response {
	response := Say("Done.")
	response.Usage = map[string]int{"inputTokens": inputTokens, "outputTokens": 0}
	return response
}

func TestACallersSpendIsLimitedAsShipped(t *testing.T) {
	t.Parallel()
	r := limited(t, "")
	var calls atomic.Int64
	r.Model.Respond(func(Request) Response {
		calls.Add(1)
		return costing(130_000) // 39 cents.
	})
	first := r.Clock.Now().Truncate(time.Minute)
	var workers sync.WaitGroup
	for n := range 150 {
		request := sentBy("shop", "noisy", n)
		request.Input = strings.Repeat("word ", 26_000)
		workers.Go(func() { r.Send(request) })
	}
	workers.Wait()
	r.Drain()
	// The rig's clock runs, so on a busy machine the burst meets several minutes, each with a limit of its own.
	minutes := 1 + float64(r.Clock.Now().Sub(first)/time.Minute)
	if spent := float64(calls.Load()) * 0.39; spent < 1 || spent > minutes*12 {
		t.Errorf("one burst spent $%.2f in %g minutes", spent, minutes)
	}
	r.WantEnd(r.Run(sentBy("shop", "quiet", 0)), run.FinalAnswer, "")
}

func TestACallersDayOfSpendIsLimitedAsShipped(t *testing.T) {
	t.Parallel()
	r := limited(t, "")
	r.Model.Respond(func(Request) Response { return costing(1_000_000) }) // $3.
	for n := range 67 {
		r.Clock.Skip(time.Minute)
		r.WantEnd(r.Run(sentBy("shop", "noisy", n)), run.FinalAnswer, "")
	}
	r.Want(sentBy("shop", "noisy", 0).Actor, "POST /v1/runs", "more", hello, http.StatusTooManyRequests, "$200")
	r.Deploy(map[string]string{"limits.yaml": "user: [{model_usd: 500, per: 24h}]"})
	r.Want(sentBy("shop", "noisy", 0).Actor, "POST /v1/runs", "more", hello, http.StatusAccepted, "")
}

func TestACallersOpenApprovalsAreLimitedAsShipped(t *testing.T) {
	t.Parallel()
	r := limited(t, "")
	r.Model.Respond(func(request Request) Response {
		if request.Step() > 0 {
			return Say("Done.")
		}
		var calls []Block
		for n := range 25 {
			payment := fmt.Sprintf("pi_%s_%d", strings.Fields(request.Prose())[1], n)
			r.Bank.Sell(payment, 9000, "gbp")
			calls = append(calls, rig.Refund(payment, 9000))
		}
		return Call(calls...)
	})
	var workers sync.WaitGroup
	for n := range 8 {
		workers.Go(func() { r.Send(rig.Request(fmt.Sprint(n))) })
	}
	workers.Wait()
	if open := len(r.Pending()); open != 50 {
		t.Fatalf("eight requests opened %d approvals", open)
	}
	wantHeld(t, r.Run(rig.Request("9")), "too_many_approvals")
	colleague := rig.Request("colleague")
	colleague.Actor.ID = "customer-2"
	if view := r.Run(colleague); len(view.WaitingFor) != 25 {
		t.Errorf("another caller's run waits for %d, and is held by %v", len(view.WaitingFor), view.Held)
	}
}

func TestAnActionWaitsForRoomToAskAndIsNotLost(t *testing.T) {
	t.Parallel()
	r := limited(t, "user: [{open_approvals: 1}]")
	r.Model.Play(Call(rig.Refund("pi_chair", 6000)), Call(rig.Refund("pi_chair", 7000)), Call(rig.Refund("pi_mug", 100)))
	first, second := r.Run(rig.Request("a")), r.Run(rig.Request("b"))
	wantHeld(t, second, "too_many_approvals")
	r.WantEnd(r.Run(rig.Request("permitted")), run.FinalAnswer, "")

	events := func() int {
		head, err := r.Journal.Head(t.Context(), second.ID)
		testkit.Must(t, err)
		return head.Seq
	}
	before := events()
	r.Sweep(10 * time.Minute)
	r.Drain()
	if events() != before {
		t.Errorf("looking for room added %d events", events()-before)
	}
	r.Decide(r.WantWaiting(first), run.Reject)
	r.Settle(first.ID)
	r.Sweep(5 * time.Minute)
	r.Decide(r.WantWaiting(r.Settle(second.ID)), run.Approve)
	r.WantEnd(r.Settle(second.ID), run.FinalAnswer, "")
	r.WantRefunds(2, 2)
}
