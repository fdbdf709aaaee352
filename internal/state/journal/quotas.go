package journal

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"interlock/internal/base/digest"
	"interlock/internal/base/parallel"
	"interlock/internal/domain/quota"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
)

// Metered is use to count towards quotas.
type Metered struct {
	Quotas quota.Set
	Use    quota.Use
}

// shard is part of a count. Each window overwrites the last, and an idle caller's lapses.
type shard struct {
	Start time.Time `json:"start"`
	Used  int64     `json:"used"`

	rev string
}

// meter is one count as it was read.
type meter struct {
	quota     quota.Quota
	partition string
	shards    map[string]shard
	used      int64
}

// meter reads the count that a run's use goes into.
func (j Limits) meter(ctx context.Context, q quota.Quota, head Head, now time.Time) (meter, error) {
	m := meter{quota: q, partition: inLane("quota#"+q.Counter(head.Caller), spread(head.ID, q.Lanes())), shards: map[string]shard{}}
	items, err := j.table.Range(ctx, store.Query{Partition: m.partition})
	for _, item := range items {
		// A count is not worth failing runs for, so one that is unreadable starts again.
		s, err := record.Decode[shard](ctx, j.table, item)
		if err != nil || s.Start.Before(q.Start(now)) {
			s = shard{Start: q.Start(now)}
		}
		s.rev = item.Rev
		m.shards[item.Sort], m.used = s, m.used+s.Used
	}
	return m, err
}

func (j Limits) meters(ctx context.Context, quotas quota.Set, head Head, now time.Time) ([]meter, error) {
	return parallel.Map(ctx, quotas, func(ctx context.Context, q quota.Quota) (meter, error) { return j.meter(ctx, q, head, now) })
}

// with returns the write that adds a run's use to a shard. The choice goes by the count too, so runs that collide then part.
func (m meter) with(runID string, use int64, now time.Time) (record.Write, error) {
	name := fmt.Sprintf("shard#%02d", spread(digest.Of(runID, strconv.FormatInt(m.used, 10)), m.quota.Shards()))
	s, exists := m.shards[name]
	if !exists {
		s.Start = m.quota.Start(now)
	}
	s.Used += use
	write, err := record.Put(store.Key{Partition: m.partition, Sort: name}, s.rev, s)
	write.Lapses = s.Start.Add(m.quota.Window + 24*time.Hour)
	return write, err
}

// Room returns what a run's caller has left of some measures, counting use that is not yet committed.
func (j Limits) Room(ctx context.Context, head Head, pending Metered, now time.Time, of ...quota.Measure) (room quota.Room, _ error) {
	quotas := slices.DeleteFunc(slices.Clone(pending.Quotas), func(q quota.Quota) bool { return !slices.Contains(of, q.Measure) })
	meters, err := j.meters(ctx, quotas, head, now)
	if err != nil {
		return room, err
	}
	for _, m := range meters {
		room = room.Narrow(m.quota, m.used+pending.Use[m.quota.Measure], now)
	}
	return room, nil
}

// count adds use to each quota: in the transaction, or after it where the use is negligible.
// Work that is done is counted whatever is left, but a run is refused if another has just taken the last place.
func (j Limits) count(ctx context.Context, tx *transaction, head Head, metered Metered, now time.Time) error {
	var telling quota.Set
	for _, q := range metered.Quotas {
		switch use := metered.Use[q.Measure]; {
		case use == 0:
		case q.Negligible(use):
			tx.after = append(tx.after, func(ctx context.Context) error { return j.countAlone(ctx, q, head, use, now) })
		default:
			telling = append(telling, q)
		}
	}
	meters, err := j.meters(ctx, telling, head, now)
	if err != nil {
		return err
	}
	var room quota.Room
	writes := make([]record.Write, len(meters))
	for i, m := range meters {
		if m.quota.Measure == quota.Runs {
			room = room.Narrow(m.quota, m.used, now)
		}
		writes[i], err = m.with(head.ID, metered.Use[m.quota.Measure], now)
		if err := cmp.Or(err, room.Refusal(now)); err != nil {
			return err
		}
	}
	if len(writes) > 0 && len(tx.writes)+len(writes) > store.MaxWrites { // Counting twice, if the commit then fails, is the lesser harm.
		return record.Commit(ctx, j.table, writes[0], writes[1:]...)
	}
	tx.writes = append(tx.writes, writes...)
	return nil
}

func (j Limits) countAlone(ctx context.Context, q quota.Quota, head Head, use int64, now time.Time) error {
	return record.Contend(ctx, func() error {
		m, err := j.meter(ctx, q, head, now)
		if err != nil {
			return err
		}
		write, err := m.with(head.ID, use, now)
		if err != nil {
			return err
		}
		return record.Commit(ctx, j.table, write)
	})
}
