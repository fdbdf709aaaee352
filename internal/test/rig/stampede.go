package rig

import (
	"sync"
	"testing"

	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/internal/test/converse"
	"interlock/internal/test/testkit"
)

// Stampede delivers one request 64 times at once, and requires one run, one
// answer and one refund. It is here so that every store is put to it.
func Stampede(t *testing.T, cfg Config) {
	r := New(t, cfg)
	r.Model.Follow(converse.Call(Refund("pi_kettle", 1000)))
	request := Request("a")
	body, start := testkit.Encode(t, request), make(chan struct{})
	var group sync.WaitGroup
	for range 64 {
		group.Go(func() {
			<-start
			if !r.Deliver(body) {
				t.Error("a delivery failed")
			}
		})
	}
	close(start)
	group.Wait()

	r.WantEnd(r.View(request.RunID()), run.FinalAnswer, "")
	r.WantRefunds(1, 1)
	runs, _, err := r.Journal.Index.OfCaller(t.Context(), request.Actor, journal.Page{Limit: 10})
	if calls := len(r.Model.Requests()); err != nil || len(runs) != 1 || calls != 2 {
		t.Fatalf("%d runs made %d model calls, want 1 and 2 (error %v)", len(runs), calls, err)
	}
}
