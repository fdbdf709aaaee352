package decision_test

import (
	"fmt"
	"testing"
	"time"

	"interlock/internal/domain/pause"
	"interlock/internal/local/memory"
	"interlock/internal/state/decision"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/internal/test/testkit"
)

func TestEveryRunSeesAPauseWhicheverReleaseMadeIt(t *testing.T) {
	t.Parallel()
	table, target, now := memory.New(), pause.Target{Scope: pause.Tool, Name: "refund_payment"}, time.Now()
	original, warm := store.Key{Partition: "pauses", Sort: target.Key()}, decision.New(table)
	want := func(paused bool) {
		t.Helper()
		for run := range 200 {
			if set, err := warm.PausedFor(t.Context(), fmt.Sprint(run), now); err != nil || set.Has(target) != paused {
				t.Fatalf("run %d sees %v (error %v)", run, set, err)
			}
		}
	}
	want(false)
	testkit.Must(t, decision.New(table).Pause(t.Context(), pause.Pause{Target: target}))
	want(true)
	testkit.Must(t, decision.New(table).Resume(t.Context(), target))
	want(false)

	// The last release knows only the original.
	testkit.Must(t, record.Save(t.Context(), table, original, store.Any, pause.Pause{Target: target}))
	now = now.Add(time.Minute)
	want(true)
	testkit.Must(t, decision.New(table).Pause(t.Context(), pause.Pause{Target: target}))
	testkit.Must(t, record.Commit(t.Context(), table, record.Delete(original)))
	warm = decision.New(table)
	want(false)
}
