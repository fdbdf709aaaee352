package journal_test

import (
	"slices"
	"strings"
	"testing"

	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/internal/state/store"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

func TestEventsAreReadBackWholeWhateverTheirSize(t *testing.T) {
	t.Parallel()
	for _, size := range []int{1, 2 * store.MaxValueBytes} {
		w := newWorld(t)
		head := w.calling("key")
		result := resolved(contract.Succeeded)
		result.Resolved.Output = []byte(`"` + strings.Repeat("é", size/2) + `"`)
		change := w.change(head, granted(), result, finished())
		w.commit(head, change)

		state, entries, err := w.Whole(t.Context(), w.head(head.ID))
		testkit.Must(t, err)
		if got, want := testkit.Encode(t, journal.EventsOf(entries[head.Seq:])), testkit.Encode(t, change.Events); got != want {
			t.Errorf("got %.500s\nwant %.500s", got, want)
		}
		if state.Status() != run.Done || len(state.Effects()) != 1 {
			t.Errorf("they fold into a run that is %s, with %d effects", state.Status(), len(state.Effects()))
		}
	}
}

func TestAPageOfEventsCanStartAnywhereAndStopsAtItsHead(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	head := w.append(w.calling("key"), granted(), resolved(contract.Succeeded)) // Its commits have 1, 3 and 2 events.
	w.append(head, finished())
	kinds := []run.EventKind{run.EventAccepted, run.EventStarted, run.EventAsked, run.EventReplied, run.EventRuled, run.EventResolved}
	for after := range len(kinds) + 1 {
		for limit := 1; limit <= len(kinds)+1; limit++ {
			entries, err := w.Events(t.Context(), head, after, limit)
			testkit.Must(t, err)
			var got []run.EventKind
			for i, entry := range entries {
				got = append(got, entry.Kind())
				if entry.Seq != after+i+1 {
					t.Errorf("entry %d after %d has the number %d", i, after, entry.Seq)
				}
			}
			if want := kinds[after:min(after+limit, len(kinds))]; !slices.Equal(got, want) {
				t.Errorf("%d after %d: got %q, want %q", limit, after, got, want)
			}
		}
	}
}

func TestAJournalWithACommitMissingIsReportedAsDamaged(t *testing.T) {
	t.Parallel()
	for missing, sound := range []int{0, 1, 4} {
		w := newWorld(t)
		w.Journal = journal.NewWithTail(w.table, 0)
		head := w.append(w.calling("key"), run.Event{Recovered: &struct{}{}})
		commits, err := w.table.Range(t.Context(), store.Query{Partition: "run#" + head.ID, Prefix: "events#"})
		testkit.Must(t, err)
		testkit.Must(t, w.table.Commit(t.Context(), store.Write{Item: commits[missing], IfRev: store.Any, Delete: true}))

		_, entries, err := w.Resume(t.Context(), head)
		if !fault.Is(err, fault.CodeRecordCorrupt) || len(entries) != sound {
			t.Errorf("without commit %d: got %d events and the error %v, want %d", missing, len(entries), err, sound)
		}
	}
}

func TestAResultIsStoredOnceThoughLaterWordArrives(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ended := w.end(w.append(w.calling("key"), granted(), resolved(contract.Succeeded)))
	bounced := contract.Reject(fault.Conflict, "bounced", "it came back", "")
	later := w.change(ended, run.Event{Call: 1, Settled: &run.Settlement{Outcome: bounced}})
	later.Actions = testkit.Actions(later.State, nil)
	w.commit(ended, later)

	want := *ended.Result
	want.Actions = later.Actions
	if got := testkit.Encode(t, w.head(ended.ID).Result); got != testkit.Encode(t, want) || got == testkit.Encode(t, ended.Result) {
		t.Errorf("got %s\nwant %s", got, testkit.Encode(t, want))
	}
}

// end finishes a run, with its actions.
func (w *world) end(from journal.Head) journal.Head {
	w.t.Helper()
	change := w.change(from, finished())
	change.Actions = testkit.Actions(change.State, nil)
	return w.commit(from, change)
}

func TestEventsReadTheSameWhereverTheTailEnds(t *testing.T) {
	t.Parallel()
	for tail := 0; tail < 1500; tail += 50 {
		w := newWorld(t)
		w.Journal = journal.NewWithTail(w.table, tail)
		earlier := w.calling("key")
		head := earlier
		for range 8 {
			head = w.append(head, run.Event{Recovered: &struct{}{}})
		}
		for _, at := range []journal.Head{earlier, head} {
			for after := range at.Seq + 1 {
				entries, err := w.Events(t.Context(), at, after, 3)
				if n := len(entries); err != nil || n != min(3, at.Seq-after) || (n > 0 && (entries[0].Seq != after+1 || entries[n-1].Seq != after+n)) {
					t.Fatalf("with a tail of %d, after %d of %d: got %+v (error %v)", tail, after, at.Seq, entries, err)
				}
			}
			if asked, err := w.Request(t.Context(), at); err != nil || asked.RequestID != "key" {
				t.Fatalf("with a tail of %d, the request is %+v (error %v)", tail, asked, err)
			}
		}
	}
}
