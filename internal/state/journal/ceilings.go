package journal

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"interlock/internal/base/parallel"
	"interlock/internal/domain/ceiling"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/fault"
)

// Reservation changes ceiling totals, in the same commit as the events that cause it.
// So the fence makes each change happen once, and a total is exact.
type Reservation struct {
	// Take is for a grant. If it would pass a ceiling, the commit fails with fault.CodeCeilingReached, whose message is the ceiling's name.
	// A charge that is never released is spent, so success needs no write.
	Take []ceiling.Charge
	// Approved lets Take pass a limit.
	Approved bool
	Release  []ceiling.Charge
}

// total is what has been charged to a ceiling.
type total struct {
	// Counted includes the room that its shards still have.
	Counted int64 `json:"counted"`
	Shards  int   `json:"shards,omitempty"`
	// Inherited is set if format 1 began it, and so may have counted grants in its partition.
	Inherited bool `json:"inherited,omitempty"`
}

// UnmarshalJSON also reads format 1's, which is a number.
func (t *total) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &t.Counted) == nil {
		t.Inherited = true
		return nil
	}
	type plain total
	return json.Unmarshal(data, (*plain)(t))
}

// grants counts those of one effect, by total. The effect is in a total once while it has any there.
type grants map[string]int64

func totalKey(c ceiling.Charge) store.Key {
	return store.Key{Partition: "ceiling#" + c.Total, Sort: "total"}
}

func grantsKey(c ceiling.Charge) store.Key {
	return store.Key{Partition: "charged#" + c.Effect, Sort: "grants"}
}

// tally is one try at a reservation.
type tally struct {
	table  store.Store
	totals *readSet[total]
	shards *readSet[ceilingShard]
	grants *readSet[grants]
	// tries is how many came before it. lost has, for each total, the revisions that those found.
	tries int
	lost  map[string][]string
}

func newTally(table store.Store) *tally {
	return (&tally{table: table, tries: -1, lost: map[string][]string{}}).again()
}

// again is the next try, which reads everything afresh.
func (t *tally) again() *tally {
	return &tally{
		table: t.table, totals: newReadSet[total](t.table), shards: newReadSet[ceilingShard](t.table), grants: newReadSet[grants](t.table),
		tries: t.tries + 1, lost: t.lost,
	}
}

// reserve adds a reservation to a transaction. It returns store.ErrConflict if it has to be tried again.
func (t *tally) reserve(ctx context.Context, tx *transaction, r Reservation) error {
	if len(r.Take)+len(r.Release) == 0 {
		return nil
	}
	if err := t.fetch(ctx, r.Take); err != nil {
		return err
	}
	for _, charge := range r.Release {
		if _, err := t.add(ctx, charge, -1); err != nil && !record.Damaged(err) { // A damaged total must not keep a write from being settled.
			return err
		}
	}
	for _, charge := range r.Take {
		shard, err := t.shardFor(ctx, charge)
		if err == nil && shard != nil {
			err = t.takeFrom(ctx, shard, charge)
		} else if err == nil {
			err = t.take(ctx, charge, r.Approved)
		}
		if err != nil {
			return err
		}
	}
	t.totals.save(tx)
	t.shards.save(tx)
	t.grants.save(tx)
	return nil
}

// fetch makes the reads that most charges need, in two rounds.
func (t *tally) fetch(ctx context.Context, charges []ceiling.Charge) error {
	var effects, shards, totals []store.Key
	for _, charge := range charges {
		shards = append(shards, t.ownShard(charge))
		if !slices.Contains(effects, grantsKey(charge)) {
			effects = append(effects, grantsKey(charge))
		}
	}
	if err := parallel.Do(ctx, t.grants.fetch(effects), t.shards.fetch(shards)); err != nil {
		return err
	}
	for i, charge := range charges {
		if !t.shards.reads[shards[i]].value.covers(charge) {
			totals = append(totals, totalKey(charge))
		}
	}
	return t.totals.fetch(totals)(ctx)
}

// hold adds or removes one grant of an effect, and returns what that adds to the total.
func (t *tally) hold(ctx context.Context, charge ceiling.Charge, inherited bool, delta int64) (int64, error) {
	all, err := t.grants.get(ctx, grantsKey(charge))
	if err != nil {
		return 0, err
	}
	n, known := all.value[charge.Total]
	if !known && inherited {
		n, _, err = record.Get[int64](ctx, t.table, store.Key{Partition: totalKey(charge).Partition, Sort: "effect#" + charge.Effect})
	}
	if err != nil {
		return 0, err
	}
	if all.value == nil {
		all.value = grants{}
	}
	all.value[charge.Total], all.changed = n+delta, true
	if n == 0 || n+delta == 0 {
		return delta * charge.Amount, nil
	}
	return 0, nil
}

func (t *tally) add(ctx context.Context, charge ceiling.Charge, delta int64) (counted int64, _ error) {
	sum, err := t.totals.get(ctx, totalKey(charge))
	if err != nil {
		return 0, err
	}
	change, err := t.hold(ctx, charge, sum.value.Inherited, delta)
	sum.value.Counted, sum.changed = sum.value.Counted+change, true
	return sum.value.Counted, err
}

// take is for a total that has no shards.
func (t *tally) take(ctx context.Context, charge ceiling.Charge, approved bool) error {
	counted, err := t.add(ctx, charge, +1)
	if err != nil || counted <= charge.Limit || approved {
		return err
	}
	// Another grant of the same effect can have landed between two reads, which would count it twice and trouble a person for nothing.
	was, _ := t.grants.get(ctx, grantsKey(charge)) // It has been read.
	now, err := t.table.Get(ctx, grantsKey(charge))
	switch {
	case err != nil:
		return err
	case now.Rev != was.rev:
		return store.ErrConflict
	default:
		return fault.New(fault.Conflict, fault.CodeCeilingReached, "%s", charge.Ceiling)
	}
}

// Totals returns what stands in the total of each charge.
func (j Limits) Totals(ctx context.Context, charges []ceiling.Charge) ([]int64, error) {
	return parallel.Map(ctx, charges, func(ctx context.Context, charge ceiling.Charge) (int64, error) {
		return newTally(j.table).spent(ctx, charge)
	})
}

// Fits returns the error that a grant's charges would meet after some earlier ones, and reserves nothing.
func (j Limits) Fits(ctx context.Context, earlier, charges []ceiling.Charge) error {
	t := newTally(j.table)
	for i, charge := range slices.Concat(earlier, charges) {
		_, err := t.spent(ctx, charge)
		if err == nil {
			err = t.take(ctx, charge, i < len(earlier))
		}
		if errors.Is(err, store.ErrConflict) {
			return j.Fits(ctx, earlier, charges)
		} else if err != nil {
			return err
		}
	}
	return nil
}
