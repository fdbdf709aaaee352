package journal_test

import (
	"context"
	"testing"

	"interlock/internal/domain/ceiling"
	"interlock/internal/state/journal"
	"interlock/internal/state/store"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

const limit = 100

func charge(name, effect string, amount int64) ceiling.Charge {
	return ceiling.Charge{Ceiling: name, Total: name, Effect: effect, Amount: amount, Limit: limit}
}

func (w *world) grant(from journal.Head, charges ...ceiling.Charge) journal.Change {
	w.t.Helper()
	change := w.change(from, granted(charges...))
	change.Reservation.Take = charges
	return change
}

// spend has a new run granted a write.
func (w *world) spend(key string, charges ...ceiling.Charge) journal.Head {
	w.t.Helper()
	head := w.calling(key)
	return w.commit(head, w.grant(head, charges...))
}

func (w *world) giveBack(from journal.Head, charges ...ceiling.Charge) {
	w.t.Helper()
	change := w.change(from, resolved(contract.Rejected))
	change.Reservation.Release = charges
	w.commit(from, change)
}

// wantRoom requires that a ceiling has room for exactly so much, and leaves it so.
func (w *world) wantRoom(name string, room int64) {
	w.t.Helper()
	head := w.calling("probe " + w.now.String())
	w.now = w.now.Add(1)
	w.wantCode(w.try(head, w.grant(head, charge(name, "too much", room+1))), fault.CodeCeilingReached)
	rest := charge(name, "the rest", room)
	w.giveBack(w.commit(head, w.grant(head, rest)), rest)
}

func TestAGrantThatPassesACeilingStoresNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.spend("first", charge("per-user", "first", 60))
	head := w.calling("second")
	before := w.snapshot(head.ID)

	err := w.try(head, w.grant(head, charge("per-tenant", "second", 41), charge("per-user", "second", 41)))
	w.wantCode(err, fault.CodeCeilingReached)
	if name := fault.From(err).Message; name != "per-user" {
		t.Errorf("the error names %q", name)
	}
	if after := w.snapshot(head.ID); after != before {
		t.Errorf("it changed %s\ninto %s", before, after)
	}
	w.wantRoom("per-tenant", limit)
	w.wantRoom("per-user", 40)
}

func TestAnEffectIsChargedOnceWhileAnyGrantHoldsIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	same := charge("daily", "effect", 60)
	first, second := w.spend("first", same), w.spend("second", same)
	w.wantRoom("daily", 40)
	w.giveBack(first, same)
	w.wantRoom("daily", 40)
	w.giveBack(second, same)
	w.wantRoom("daily", limit)
}

func TestAnApprovedGrantPassesACeilingAndCountsTowardsIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	small := charge("daily", "small", 60)
	first, second := w.spend("first", small), w.calling("second")
	approved := w.grant(second, charge("daily", "approved", 70))
	approved.Reservation.Approved = true
	w.commit(second, approved)
	w.giveBack(first, small)
	w.wantRoom("daily", 30)
}

// raced lets something happen between a commit's reads and its first write.
type raced struct {
	store.Store
	meanwhile func()
}

func (r *raced) Commit(ctx context.Context, writes ...store.Write) error {
	if meanwhile := r.meanwhile; meanwhile != nil {
		r.meanwhile = nil
		meanwhile()
	}
	return r.Store.Commit(ctx, writes...)
}

func TestAGrantThatLosesARaceIsHeldToTheNewTotal(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		rival, room int64
		fits        bool
	}{{rival: 30, room: 10, fits: true}, {rival: 50, room: 50}} {
		w := newWorld(t)
		head := w.calling("slow")
		slow := journal.New(&raced{Store: w.table, meanwhile: func() { w.spend("quick", charge("daily", "quick", c.rival)) }})
		_, _, err := slow.Commit(t.Context(), head, w.grant(head, charge("daily", "slow", 60)))
		if (err == nil) != c.fits || (err != nil && !fault.Is(err, fault.CodeCeilingReached)) {
			t.Errorf("after a rival's %d: got %v", c.rival, err)
		}
		w.wantRoom("daily", c.room)
	}
}
