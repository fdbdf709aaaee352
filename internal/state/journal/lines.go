package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"interlock/internal/base/digest"
	"interlock/internal/base/parallel"
	"interlock/internal/domain/quota"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/actor"
)

// Runs that want a worker stand in two lines, their user's and then their tenant's, and only those at the front of both may ask a model.
// So a backlog waits here and not in the queue, where everyone else's messages would be behind it.
// Each place is an item of its own, which no other run's commit touches. Nothing but fairness rests on them.

// placeLife is how long a run that is not waiting keeps its place, so that one which cannot go on blocks nobody for good.
const placeLife = 15 * time.Minute

// place is a run in a line.
type place struct {
	RunID   string    `json:"run_id"`
	Waiting bool      `json:"waiting,omitempty"`
	Since   time.Time `json:"since"`

	item store.Item
}

func userLine(caller actor.Actor) string { return "line#" + digest.Of(caller.Tenant, caller.ID) }

func tenantLine(head Head) string { return inLane("line#"+digest.Of(head.Caller.Tenant), head.Lane) }

// inLane names one of the partitions among which a busy one is divided. The first has its name.
func inLane(partition string, lane int) string {
	if lane == 0 {
		return partition
	}
	return fmt.Sprintf("%s#%d", partition, lane)
}

// stand adds to a transaction the writes that give a run a standing. A place is given up before it and taken after it, so that
// no crash leaves one behind. Only a place to wait in is part of it, since a run that had none would not be called.
func stand(tx *transaction, head *Head, standing quota.Standing, now time.Time) {
	move := func(line string, joined *time.Time, in, waiting bool) {
		switch {
		case !in && !joined.IsZero():
			tx.before = append(tx.before, tx.alone(record.Delete(store.Key{Partition: line, Sort: position(*joined, head.ID)})))
			*joined = time.Time{}
		case in && (joined.IsZero() || standing != quota.Working):
			if joined.IsZero() {
				*joined = now
			}
			write := encode(tx, store.Key{Partition: line, Sort: position(*joined, head.ID)}, store.Any, place{RunID: head.ID, Waiting: waiting, Since: now})
			if waiting {
				tx.add(write)
			} else {
				tx.after = append(tx.after, tx.alone(write))
			}
		}
	}
	if standing == quota.AsItWas {
		return
	}
	move(userLine(head.Caller), &head.Places.User, standing != quota.Out, standing == quota.BehindUser)
	move(tenantLine(*head), &head.Places.Tenant, standing != quota.Out && standing != quota.BehindUser, standing == quota.BehindTenant)
	head.Places.Waited = standing != quota.Out && (head.Places.Waited || standing != quota.Working)
}

// front returns the first n places of a line, and clears away those among them that no longer count.
func (j Limits) front(ctx context.Context, line string, n int, now time.Time) (places []place, _ error) {
	query := store.Query{Partition: line}
	for len(places) < n {
		query.Limit = n - len(places)
		items, err := j.table.Range(ctx, query)
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			p, err := record.Decode[place](ctx, j.table, item)
			p.item, query.After = item, item.Sort
			switch {
			case record.TooNew(err): // So is its run, which cannot go on.
			case err == nil && (p.Waiting || now.Sub(p.Since) < placeLife):
				places = append(places, p)
			default:
				j.vacate(ctx, item)
			}
		}
		if len(items) < query.Limit {
			break
		}
		if len(places) == n && j.abandoned(ctx, places[0]) {
			j.vacate(ctx, places[0].item)
			places = places[1:]
		}
	}
	return places, nil
}

// abandoned reports whether a place was stored only after its run had left the line. Such a place soon comes first, where it is looked for once the line is full.
func (j Limits) abandoned(ctx context.Context, p place) bool {
	head, err := Runs(j).Head(ctx, p.RunID)
	return err == nil && p.item.Sort != position(head.Places.User, head.ID) && p.item.Sort != position(head.Places.Tenant, head.ID)
}

// vacate may fail, since the next reader tries again.
func (j Limits) vacate(ctx context.Context, place store.Item) {
	_ = j.table.Commit(ctx, store.Write{Item: store.Item{Key: place.Key}, IfRev: place.Rev, Delete: true})
}

// fronts returns a share's worth of each of a run's lines. A failure to read one leaves the other.
func (j Limits) fronts(ctx context.Context, head Head, share quota.Share, now time.Time) (user, tenant []place, _ error) {
	err := parallel.Do(ctx,
		func(ctx context.Context) (err error) {
			user, err = j.front(ctx, userLine(head.Caller), share.User, now)
			return err
		},
		func(ctx context.Context) (err error) {
			tenant, err = j.front(ctx, tenantLine(head), share.Tenant, now)
			return err
		})
	return user, tenant, err
}

// Position returns that of a run which has a place in both lines.
func (j Limits) Position(ctx context.Context, head Head, share quota.Share, now time.Time) (quota.Position, error) {
	ahead := func(places []place, joined time.Time) (n int) {
		for n < len(places) && places[n].item.Sort < position(joined, head.ID) {
			n++
		}
		return n
	}
	user, tenant, err := j.fronts(ctx, head, share, now)
	return quota.Position{User: ahead(user, head.Places.User), Tenant: ahead(tenant, head.Places.Tenant)}, err
}

// CallNext wakes the runs that wait at the front of a run's two lines. Each is called once.
func (j Limits) CallNext(ctx context.Context, head Head, share quota.Share, now time.Time, wake func(context.Context, string) error) error {
	user, tenant, err := j.fronts(ctx, head, share, now)
	for _, p := range slices.Concat(user, tenant) {
		if p.Waiting {
			err = errors.Join(err, j.call(ctx, p, now, wake))
		}
	}
	return err
}

func (j Limits) call(ctx context.Context, p place, now time.Time, wake func(context.Context, string) error) error {
	if err := wake(ctx, p.RunID); err != nil {
		return err
	}
	err := record.Save(ctx, j.table, p.item.Key, p.item.Rev, place{RunID: p.RunID, Since: now})
	if errors.Is(err, store.ErrConflict) {
		return nil // The run has moved on, or waits anew.
	}
	return err
}

// checkBacklog refuses a new run from a user whose line is as long as a quota allows.
func (j Limits) checkBacklog(ctx context.Context, caller actor.Actor, quotas quota.Set, now time.Time) error {
	q, limited := quotas.Of(quota.QueuedRuns)
	if !limited {
		return nil
	}
	places, err := j.front(ctx, userLine(caller), int(q.Limit), now)
	if err == nil && len(places) == int(q.Limit) {
		return quota.Backlogged(q)
	}
	return err
}
