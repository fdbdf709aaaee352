package journal

import (
	"context"
	"errors"
	"slices"
	"time"

	"interlock/internal/base/digest"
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

func userLine(caller actor.Actor) string   { return "line#" + digest.Of(caller.Tenant, caller.ID) }
func tenantLine(caller actor.Actor) string { return "line#" + digest.Of(caller.Tenant) }

// stand adds to a transaction the writes that give a run a standing.
func stand(tx *transaction, head *Head, standing quota.Standing, now time.Time) {
	move := func(line string, joined *time.Time, in, waiting bool) {
		switch {
		case !in && !joined.IsZero():
			tx.delete(store.Key{Partition: line, Sort: position(*joined, head.ID)})
			*joined = time.Time{}
		case in && (joined.IsZero() || standing != quota.Working):
			if joined.IsZero() {
				*joined = now
			}
			put(tx, store.Key{Partition: line, Sort: position(*joined, head.ID)}, store.Any, place{RunID: head.ID, Waiting: waiting, Since: now})
		}
	}
	if standing == quota.AsItWas {
		return
	}
	move(userLine(head.Caller), &head.Places.User, standing != quota.Out, standing == quota.BehindUser)
	move(tenantLine(head.Caller), &head.Places.Tenant, standing != quota.Out && standing != quota.BehindUser, standing == quota.BehindTenant)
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
				// If this fails, the next reader tries again.
				_ = j.table.Commit(ctx, store.Write{Item: store.Item{Key: item.Key}, IfRev: item.Rev, Delete: true})
			}
		}
		if len(items) < query.Limit {
			break
		}
	}
	return places, nil
}

// fronts returns a share's worth of each of a caller's lines. A failure to read one leaves the other.
func (j Limits) fronts(ctx context.Context, caller actor.Actor, share quota.Share, now time.Time) (user, tenant []place, _ error) {
	user, userErr := j.front(ctx, userLine(caller), share.User, now)
	tenant, err := j.front(ctx, tenantLine(caller), share.Tenant, now)
	return user, tenant, errors.Join(userErr, err)
}

// Position returns that of a run which has a place in both lines.
func (j Limits) Position(ctx context.Context, head Head, share quota.Share, now time.Time) (quota.Position, error) {
	ahead := func(places []place, joined time.Time) (n int) {
		for n < len(places) && places[n].item.Sort < position(joined, head.ID) {
			n++
		}
		return n
	}
	user, tenant, err := j.fronts(ctx, head.Caller, share, now)
	return quota.Position{User: ahead(user, head.Places.User), Tenant: ahead(tenant, head.Places.Tenant)}, err
}

// CallNext wakes the runs that wait at the front of a caller's two lines. Each is called once.
func (j Limits) CallNext(ctx context.Context, caller actor.Actor, share quota.Share, now time.Time, wake func(context.Context, string) error) error {
	user, tenant, err := j.fronts(ctx, caller, share, now)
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
