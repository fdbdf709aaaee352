package journal_test

import (
	"testing"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

// lease has a worker take a run, with no new event.
func (w *world) lease(from journal.Head, holder string) journal.Head {
	w.t.Helper()
	change := w.change(from)
	change.Lease = &journal.Lease{Holder: holder, Until: w.now.Add(time.Minute)}
	return w.commit(from, change)
}

func TestAWorkerThatWasOvertakenCommitsNothing(t *testing.T) {
	t.Parallel()
	for name, overtake := range map[string]func(*world, journal.Head){
		"by another's lease":  func(w *world, head journal.Head) { w.lease(head, "second") },
		"by another's events": func(w *world, head journal.Head) { w.append(head, resolved(contract.Rejected)) },
		"by a cancellation": func(w *world, head journal.Head) {
			_, err := w.Cancel(w.t.Context(), head.Caller, head.ID, "", w.now)
			testkit.Must(w.t, err)
		},
		"by an order to erase": func(w *world, head journal.Head) {
			_, err := w.Retention.OrderErasure(w.t.Context(), head.ID, w.now)
			testkit.Must(w.t, err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			stale := w.lease(w.calling("key"), "first")
			grant := w.grant(stale, charge("daily", "effect", 10))
			overtake(w, w.head(stale.ID))
			before := w.snapshot(stale.ID)

			w.wantConflict(w.try(stale, grant))
			if after := w.snapshot(stale.ID); after != before {
				t.Errorf("it changed %s\ninto %s", before, after)
			}
		})
	}
}

// snapshot is a run's head and events, and the size of the table.
func (w *world) snapshot(id string) string {
	w.t.Helper()
	head := w.head(id)
	_, entries, err := w.Whole(w.t.Context(), head)
	testkit.Must(w.t, err)
	return testkit.Encode(w.t, []any{head, entries, w.table.Count("")})
}

func TestOnlyItsHolderGivesALeaseBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.lease(w.calling("key"), "second").ID

	testkit.Must(t, w.Release(t.Context(), id, "first", w.now, w.now))
	if w.head(id).Lease == nil || w.isDue(id, w.now) {
		t.Error("another worker freed the run")
	}
	testkit.Must(t, w.Release(t.Context(), id, "second", w.now, w.now))
	if w.head(id).Lease != nil || !w.isDue(id, w.now) {
		t.Error("its holder did not free the run")
	}
}

func TestOfTwoRunsOnlyOneClaimsASubject(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first, second := w.calling("first"), w.calling("second")
	unclaimed := w.claim()
	testkit.Must(t, w.Approvals.Claim(t.Context(), w.question(first), unclaimed, nil))
	w.wantConflict(w.Approvals.Claim(t.Context(), w.question(second), unclaimed, nil))
	if claim := w.claim(); claim.RunID != first.ID || claim.Open {
		t.Errorf("before the question is put, the claim is %+v", claim)
	}
}

func TestAClaimFollowsItsQuestion(t *testing.T) {
	t.Parallel()
	type standing struct {
		claimed, open bool
		declined      run.Choice
	}
	for name, c := range map[string]struct {
		answer run.Choice
		ends   bool
		want   standing
	}{
		"open":                {want: standing{claimed: true, open: true}},
		"approved":            {answer: run.Approve},
		"rejected":            {answer: run.Reject, want: standing{claimed: true, declined: run.Reject}},
		"expired":             {answer: run.Expire, want: standing{claimed: true, declined: run.Expire}},
		"left by a run's end": {ends: true, want: standing{claimed: true, declined: run.Withdraw}},
	} {
		w := newWorld(t)
		head := w.calling("key")
		approval := w.question(head)
		testkit.Must(t, w.Approvals.Claim(t.Context(), approval, w.claim(), nil))
		head = w.append(head, escalated(approval))
		if c.answer != "" {
			w.append(head, decided(approval, c.answer))
		} else if c.ends {
			w.append(head, finished())
		}

		claim := w.claim()
		got := standing{claimed: claim.RunID == head.ID, open: claim.Open}
		if claim.Declined != nil {
			got.declined = claim.Declined.Choice
		}
		if got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestARunThatEndsBeforeItAsksLeavesNoClaim(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	head := w.calling("first")
	testkit.Must(t, w.Approvals.Claim(t.Context(), w.question(head), w.claim(), nil))
	w.append(head, finished())

	left := w.claim()
	if left.RunID != "" {
		t.Errorf("got %+v", left)
	}
	testkit.Must(t, w.Approvals.Claim(t.Context(), w.question(w.calling("second")), left, nil))
}

func (w *world) claim() run.Claim {
	w.t.Helper()
	claim, err := w.Approvals.ClaimOn(w.t.Context(), "subject")
	testkit.Must(w.t, err)
	return claim
}
