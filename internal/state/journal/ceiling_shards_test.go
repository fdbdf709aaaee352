package journal_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"

	"interlock/internal/domain/ceiling"
	"interlock/internal/state/journal"
	"interlock/internal/state/store"
	"interlock/internal/test/testkit"
	"interlock/shared/fault"
)

// crowded has something happen before each of the first commits through it.
type crowded struct {
	store.Store
	rivals    int
	meanwhile func()
}

func (c *crowded) Commit(ctx context.Context, writes ...store.Write) error {
	if c.rivals > 0 {
		c.rivals--
		c.meanwhile()
	}
	return c.Store.Commit(ctx, writes...)
}

// split has three grants of 1 race for a total, and requires that this splits it.
func (w *world) split() {
	w.t.Helper()
	head, rival := w.calling("slow"), 0
	slow := journal.New(&crowded{Store: w.table, rivals: 2, meanwhile: func() {
		rival++
		w.spend(fmt.Sprint("rival ", rival), charge("daily", fmt.Sprint("rival ", rival), 1))
	}})
	_, _, err := slow.Commit(w.t.Context(), head, w.grant(head, charge("daily", "slow", 1)))
	testkit.Must(w.t, err)
	if w.table.Count(`"room":`) < 2 {
		w.t.Fatal("the total was not split")
	}
}

func (w *world) wantSpent(want int64) {
	w.t.Helper()
	if totals, err := w.Limits.Totals(w.t.Context(), []ceiling.Charge{charge("daily", "", 0)}); err != nil || totals[0] != want {
		w.t.Fatalf("the total is %v (error %v), want %d", totals, err, want)
	}
}

func TestASplitTotalGrantsExactlyWhatAWholeOneWould(t *testing.T) {
	t.Parallel()
	for seed := range uint64(30) {
		w, dice := newWorld(t), rand.New(rand.NewPCG(seed, 0))
		w.split()
		spent := int64(3)
		for i := range 30 {
			c := charge("daily", fmt.Sprint("effect ", i), []int64{0, 1, 1, 1, 1, 1, 1, 30}[dice.IntN(8)])
			if dice.IntN(20) == 0 {
				c.Limit = limit / 10 // Another agent's, or a later release's.
			}
			head := w.calling(fmt.Sprint(i))
			change := w.grant(head, c)
			change.Reservation.Approved = dice.IntN(10) == 0
			fits := spent+c.Amount <= c.Limit
			if err := w.Limits.Fits(t.Context(), nil, []ceiling.Charge{c}); (err == nil) != fits {
				t.Fatalf("seed %d: with %d spent, Fits(%+v) = %v", seed, spent, c, err)
			}
			granted, _, err := w.Commit(t.Context(), head, change)
			switch {
			case !fits && !change.Reservation.Approved:
				w.wantCode(err, fault.CodeCeilingReached)
			case err != nil:
				t.Fatalf("seed %d: with %d spent, %+v gave %v", seed, spent, c, err)
			case dice.IntN(4) == 0:
				w.giveBack(granted, c)
			default:
				spent += c.Amount
			}
			w.wantSpent(spent)
		}
	}
}

func TestAGrantThatReadAShardCannotUseItOnceALimitIsPassed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.split()
	head := w.calling("frozen")
	frozen := journal.New(&raced{Store: w.table, meanwhile: func() {
		other := w.calling("approved")
		approved := w.grant(other, charge("daily", "approved", limit))
		approved.Reservation.Approved = true
		w.commit(other, approved)
	}})
	_, _, err := frozen.Commit(t.Context(), head, w.grant(head, charge("daily", "frozen", 1)))
	w.wantCode(err, fault.CodeCeilingReached)
	w.wantSpent(limit + 3)
}

// mortal fails the commits that touch a total.
type mortal struct{ store.Store }

func (m mortal) Commit(ctx context.Context, writes ...store.Write) error {
	if writes[0].Sort == "total" {
		return context.Canceled
	}
	return m.Store.Commit(ctx, writes...)
}

func TestAMergeThatIsCutShortLosesNoRoom(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.split()
	head := w.calling("large")
	if _, _, err := journal.New(mortal{w.table}).Commit(t.Context(), head, w.grant(head, charge("daily", "large", 50))); err == nil || w.table.Count(`"closed":true`) == 0 {
		t.Fatalf("the merge was not cut short: %v", err)
	}
	w.spend("small", charge("daily", "small", 1))
	w.wantRoom("daily", limit-4)
}

func TestATotalFromFormat1KeepsItsGrantsWhenItIsSplit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, sort := range []string{"total", "effect#old"} {
		item := store.Item{Key: store.Key{Partition: "ceiling#daily", Sort: sort}, Rev: "old", Value: []byte(`{"format":1,"data":1}`)}
		testkit.Must(t, w.table.Commit(t.Context(), store.Write{Item: item}))
	}
	w.split()
	old := charge("daily", "old", 1)
	again := w.spend("again", old)
	w.wantSpent(4)
	w.giveBack(again, old)
	w.wantSpent(4)
}
