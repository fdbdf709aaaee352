package rig

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"interlock/internal/domain/replay"
	"interlock/internal/domain/run"
	"interlock/internal/test/testkit"
)

// Feed returns a run's events as its caller sees them.
func (r *Rig) Feed(id string) string {
	r.t.Helper()
	return string(r.Want(Customer(), "GET /v1/runs/"+id+"/events?limit=200", "", "", http.StatusOK, ""))
}

// Replay replays a run under the agent as it is deployed now, and requires every prompt to be the one that was sent.
func (r *Rig) Replay(id string) (entries []replay.Entry) {
	r.t.Helper()
	recording := testkit.Decode[run.Recording](r.t, r.Want(Operator(), "GET /v1/runs/"+id+"/journal", "", "", http.StatusOK, ""))
	_, err := replay.Run(recording, r.agents[recording.Events[0].Accepted.Agent], func(e replay.Entry) {
		entries = append(entries, e)
		if e.Prompt != nil && !e.Prompt.Faithful {
			r.t.Errorf("the prompt of event %d cannot be rebuilt", e.Seq)
		}
	})
	testkit.Must(r.t, err)
	return entries
}

// AtEveryDeath runs a test once for each time that a worker or a tool passes each point, with a death there.
// The test gets the function that arms a rig.
func AtEveryDeath(t *testing.T, test func(t *testing.T, arm func(*Rig))) {
	var mu sync.Mutex
	passes := map[Point]int{}
	test(t, func(r *Rig) {
		r.At(func(p Point) bool {
			mu.Lock()
			defer mu.Unlock()
			passes[p]++
			return false
		})
	})
	if len(passes) == 0 {
		t.Fatal("no point was passed")
	}
	for point, n := range passes {
		for nth := 1; nth <= n; nth++ {
			t.Run(fmt.Sprint(point, " ", nth), func(t *testing.T) {
				t.Parallel()
				test(t, func(r *Rig) { r.DieAt(point, nth) })
			})
		}
	}
}
