package journal_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

func refuseAll() journal.Admission {
	return journal.Admission{Check: func(run.Request) error { return fault.New(fault.Validation, fault.CodeUnknownAgent, "it is gone") }}
}

func TestARedeliveryFindsTheFirstRunWhateverHasChanged(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := w.append(w.create(request("key")), finished())
	items := w.table.Count("")

	again, created, err := w.Create(t.Context(), request("key"), w.now.Add(time.Hour), refuseAll())
	testkit.Must(t, err)
	if created || testkit.Encode(t, again) != testkit.Encode(t, first) || w.table.Count("") != items {
		t.Errorf("created is %t, with %d new items and the head %+v", created, w.table.Count("")-items, again)
	}
}

func TestDeliveriesThatRaceMakeOneRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	// Admission comes between a delivery's read and its write, so this has them all find nothing before any writes.
	const deliveries = 4
	var admitted, done sync.WaitGroup
	admitted.Add(deliveries)
	var made atomic.Int32
	for range deliveries {
		arrive := sync.OnceFunc(admitted.Done)
		together := journal.Admission{Check: func(run.Request) error {
			arrive()
			admitted.Wait()
			return nil
		}}
		done.Go(func() {
			defer arrive()
			head, created, err := w.Create(t.Context(), request("key"), w.now, together)
			if err != nil || head.ID != request("key").RunID() {
				t.Errorf("got the run %q and the error %v", head.ID, err)
			}
			if created {
				made.Add(1)
			}
		})
	}
	done.Wait()
	if made.Load() != 1 {
		t.Errorf("%d deliveries made the run", made.Load())
	}
}

func TestAKeyBelongsToOneBodyOfOneCaller(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := w.create(request("key"))

	reworded := request("key")
	reworded.Input = "Something else."
	_, _, err := w.Create(t.Context(), reworded, w.now, admitAll())
	w.wantCode(err, "idempotency_conflict")

	for _, other := range []actor.Actor{{ID: "grace", Tenant: first.Caller.Tenant}, {ID: first.Caller.ID, Tenant: "globex"}} {
		reworded.Actor = other
		if w.create(reworded).ID == first.ID {
			t.Errorf("%+v was given the same run", other)
		}
		_, err := w.HeadFor(t.Context(), other, first.ID)
		w.wantCode(err, "run_not_found")
	}
}

func TestARefusedRequestLeavesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	_, _, err := w.Create(t.Context(), request("key"), w.now, refuseAll())
	w.wantCode(err, fault.CodeUnknownAgent)
	_, _, err = w.Create(t.Context(), request(" "), w.now, admitAll())
	w.wantCode(err, "missing_idempotency_key")
	if items := w.table.Count(""); items != 0 {
		t.Errorf("the table has %d items", items)
	}
}

func TestANewRunFallsDueInCaseItsWakeUpIsLost(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.create(request("key")).ID
	if now, later := w.isDue(id, w.now), w.isDue(id, w.now.Add(time.Minute)); now || !later {
		t.Errorf("due at once is %t, and within a minute %t", now, later)
	}
}
