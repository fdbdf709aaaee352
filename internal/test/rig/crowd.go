package rig

import (
	"fmt"
	"regexp"
	"strconv"
	"sync"
	"testing"

	"interlock/internal/domain/run"
	"interlock/internal/test/converse"
	"interlock/internal/test/testkit"
)

// Crowd has one customer ask, in 50 conversations at once, for 1000 of each of 50 payments.
// It requires exactly the daily ceiling at the sandbox. It is here so that every store is put to it.
func Crowd(t *testing.T, cfg Config) {
	const conversations, each, ceiling = 50, 1000, 10_000
	r := New(t, cfg)
	var arrived, group sync.WaitGroup
	var firstAsk [conversations]sync.Once
	arrived.Add(conversations)
	r.Model.Respond(func(request converse.Request) converse.Response {
		if request.Step() > 0 {
			return converse.Say("Done.")
		}
		n, _ := strconv.Atoi(regexp.MustCompile(`\d+`).FindString(request.Prose()))
		firstAsk[n].Do(arrived.Done)
		arrived.Wait() // So that all 50 reach the gate together.
		return converse.Call(Refund(fmt.Sprint("pi_", n), each))
	})
	requests := make([]run.Request, conversations)
	for n := range requests {
		r.Bank.Sell(fmt.Sprint("pi_", n), each, "gbp")
		requests[n] = Request(fmt.Sprint(n))
		requests[n].ConversationID, requests[n].Actor.ID = fmt.Sprint(n), fmt.Sprint("login-", n%5)
	}
	for _, request := range requests {
		body := testkit.Encode(t, request)
		group.Go(func() { r.Deliver(body) })
	}
	group.Wait()

	waiting, refunded := 0, int64(0)
	for _, request := range requests {
		waiting += len(r.Settle(request.RunID()).WaitingFor)
	}
	for _, refund := range r.Bank.Refunds() {
		refunded += refund.Amount
	}
	t.Logf("%d refunded, %d waiting", refunded, waiting)
	if refunded != ceiling || waiting != conversations-ceiling/each {
		t.Fatalf("want %d refunded and the rest waiting", ceiling)
	}
}
