package journal

import (
	"context"
	"errors"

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

func totalKey(c ceiling.Charge) store.Key {
	return store.Key{Partition: "ceiling#" + c.Total, Sort: "total"}
}

// holdersKey counts the grants of one effect, which is in the total once while there are any.
func holdersKey(c ceiling.Charge) store.Key {
	return store.Key{Partition: totalKey(c).Partition, Sort: "effect#" + c.Effect}
}

// counts is the numbers that one commit reads and changes.
type counts struct {
	table  store.Store
	values map[store.Key]int64
	revs   map[store.Key]string
}

func countsIn(table store.Store) counts {
	return counts{table: table, values: map[store.Key]int64{}, revs: map[store.Key]string{}}
}

func (c counts) add(ctx context.Context, key store.Key, delta int64) (_ int64, err error) {
	if _, read := c.revs[key]; !read {
		c.values[key], c.revs[key], err = record.Get[int64](ctx, c.table, key)
	}
	if err != nil {
		delete(c.values, key)
		delete(c.revs, key)
		return 0, err
	}
	c.values[key] += delta
	return c.values[key], nil
}

// hold adds or removes one holder of a charge, and returns the total.
func (c counts) hold(ctx context.Context, charge ceiling.Charge, delta int64) (int64, error) {
	holders, err := c.add(ctx, holdersKey(charge), delta)
	if err != nil {
		return 0, err
	}
	var change int64
	if holders == 0 || holders == delta {
		change = delta * charge.Amount
	}
	return c.add(ctx, totalKey(charge), change)
}

func (c counts) take(ctx context.Context, charges []ceiling.Charge, approved bool) error {
	for _, charge := range charges {
		total, err := c.hold(ctx, charge, +1)
		if err != nil {
			return err
		}
		if total > charge.Limit && !approved {
			return c.breach(ctx, charge)
		}
	}
	return nil
}

// Totals returns what stands in the total of each charge.
func (j Limits) Totals(ctx context.Context, charges []ceiling.Charge) ([]int64, error) {
	return lookUpAll(ctx, charges, func(ctx context.Context, charge ceiling.Charge) (int64, error) {
		total, _, err := record.Get[int64](ctx, j.table, totalKey(charge))
		return total, err
	})
}

// Fits returns the error that a grant's charges would meet after some earlier ones, and reserves nothing.
func (j Limits) Fits(ctx context.Context, earlier, charges []ceiling.Charge) error {
	c := countsIn(j.table)
	if err := c.take(ctx, earlier, true); err != nil {
		return err
	}
	err := c.take(ctx, charges, false)
	if errors.Is(err, store.ErrConflict) {
		return j.Fits(ctx, earlier, charges)
	}
	return err
}

func reserve(ctx context.Context, tx *transaction, r Reservation) error {
	c := countsIn(tx.table)
	for _, charge := range r.Release {
		if _, err := c.hold(ctx, charge, -1); err != nil && !record.Damaged(err) { // A damaged total must not keep a write from being settled.
			return err
		}
	}
	if err := c.take(ctx, r.Take, r.Approved); err != nil {
		return err
	}
	for key, value := range c.values {
		put(tx, key, c.revs[key], value)
	}
	return nil
}

// breach allows for another grant of the same effect having landed between the two
// reads, which would have counted it twice and troubled a person for nothing.
func (c counts) breach(ctx context.Context, charge ceiling.Charge) error {
	holders, err := c.table.Get(ctx, holdersKey(charge))
	if err != nil {
		return err
	}
	if holders.Rev != c.revs[holdersKey(charge)] {
		return store.ErrConflict
	}
	return fault.New(fault.Conflict, fault.CodeCeilingReached, "%s", charge.Ceiling)
}
