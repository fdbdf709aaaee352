package journal_test

import (
	"testing"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/journal"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// served makes a run that has ended, after a write that a person approved.
func (w *world) served(key string) journal.Head {
	w.t.Helper()
	head := w.calling(key)
	approval := w.question(head)
	head = w.append(head, escalated(approval))
	head = w.end(w.append(head, decided(approval, run.Approve), granted(), resolved(contract.Succeeded)))
	testkit.Must(w.t, w.Delivered(w.t.Context(), head, head.Outbox, time.Time{}, w.now))
	return w.head(head.ID)
}

func (w *world) tombstone(id string) journal.Tombstone {
	w.t.Helper()
	tombstone, err := w.Retention.Tombstone(w.t.Context(), w.head(id), nil)
	testkit.Must(w.t, err)
	return tombstone
}

func (w *world) expire(id string) journal.Head {
	w.t.Helper()
	head, err := w.Retention.Expire(w.t.Context(), w.head(id), w.tombstone(id))
	testkit.Must(w.t, err)
	return head
}

func (w *world) wantRedeliveryToFind(key string, removal run.Removal) {
	w.t.Helper()
	head, created, err := w.Create(w.t.Context(), request(key), w.now, admitAll())
	testkit.Must(w.t, err)
	if created || head.Removed != removal {
		w.t.Fatalf("a redelivery got %+v, and created is %t", head, created)
	}
	if result := head.Result; result.Reason != run.FinalAnswer || len(result.Actions) != 1 || result.Actions[0].Status != actions.Succeeded {
		w.t.Errorf("a redelivery got the result %+v", result)
	}
}

func TestARunIsRemovableOnlyOnceItIsOldAndOwesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	old := w.now.Add(retention)
	served := w.served("served")
	if served.Removable(old.Add(-time.Second)) || !served.Removable(old) || !w.isDue(served.ID, old) {
		t.Errorf("it is to be removed at %s, and is due at %s", served.RemoveAt, served.Due)
	}

	inDoubt := w.calling("in doubt")
	inDoubt = w.end(w.append(inDoubt, granted(), resolved(contract.Uncertain), run.Event{Call: 1, Referred: new(w.question(inDoubt))}))
	testkit.Must(t, w.Delivered(t.Context(), inDoubt, inDoubt.Outbox, time.Time{}, w.now))
	working, err := w.Retention.OrderErasure(t.Context(), w.calling("working").ID, w.now)
	testkit.Must(t, err)
	for name, head := range map[string]journal.Head{
		"has not ended":           working,
		"has an open question":    w.head(inDoubt.ID),
		"has yet to be announced": w.announce(w.calling("unannounced"), views.RunFinished, finished()),
	} {
		if head.Removable(old) {
			t.Errorf("a run that %s is removable", name)
		}
	}
}

func TestExpiryLeavesATombstoneInPlaceOfTheJournal(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.served("key").ID
	want := w.tombstone(id)
	if len(want.Audit) != 1 || len(want.Writes) != 1 || len(want.Approvals) != 1 {
		t.Fatalf("the tombstone would be %+v", want)
	}

	for range 2 { // It is safe to repeat.
		_, err := w.Load(t.Context(), w.expire(id))
		w.wantCode(err, fault.CodeRunRemoved)
		if got := testkit.Encode(t, w.tombstone(id)); got != testkit.Encode(t, want) {
			t.Errorf("got %s\nwant %s", got, testkit.Encode(t, want))
		}
		if items := w.table.Count(private); items != 1 {
			t.Errorf("%d items have the run's content, and only the tombstone's write should", items)
		}
		w.wantRedeliveryToFind("key", run.Expired)
	}
}

func TestErasureLeavesNothingOfTheCallerAndStillStopsARedelivery(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	served := w.served("key")
	_, err := w.Retention.Erase(t.Context(), w.expire(served.ID), w.tombstone(served.ID))
	testkit.Must(t, err)

	for _, text := range []string{private, served.Caller.ID} {
		if items := w.table.Count(text); items > 0 {
			t.Errorf("%d items still have %q", items, text)
		}
	}
	if audit := w.tombstone(served.ID).Audit; len(audit) != 1 {
		t.Errorf("the audit is %+v", audit)
	}
	if w.isDue(served.ID, w.now.AddDate(100, 0, 0)) {
		t.Error("the run is still due")
	}
	w.wantRedeliveryToFind("key", run.Erased)
}
