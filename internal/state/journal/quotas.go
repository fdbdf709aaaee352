package journal

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"interlock/internal/domain/quota"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/actor"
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
	partition string
	shards    map[string]shard
	used      int64
}

func (j Limits) meter(ctx context.Context, q quota.Quota, caller actor.Actor, now time.Time) (meter, error) {
	m := meter{partition: "quota#" + q.Counter(caller), shards: map[string]shard{}}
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

// Room returns what a caller has left of some measures, counting use that is not yet committed.
func (j Limits) Room(ctx context.Context, caller actor.Actor, pending Metered, now time.Time, of ...quota.Measure) (quota.Room, error) {
	var room quota.Room
	for _, q := range pending.Quotas {
		if !slices.Contains(of, q.Measure) {
			continue
		}
		m, err := j.meter(ctx, q, caller, now)
		if err != nil {
			return room, err
		}
		room = room.Narrow(q, m.used+pending.Use[q.Measure], now)
	}
	return room, nil
}

// count adds use to a random shard of each quota. Work that is done is counted
// whatever is left, but a run is refused if another has just taken the last place.
func (j Limits) count(ctx context.Context, tx *transaction, caller actor.Actor, metered Metered, now time.Time) error {
	var room quota.Room
	var writes []record.Write
	for _, q := range metered.Quotas {
		use := metered.Use[q.Measure]
		if use == 0 {
			continue
		}
		m, err := j.meter(ctx, q, caller, now)
		if err != nil {
			return err
		}
		if q.Measure == quota.Runs {
			room = room.Narrow(q, m.used, now)
		}
		name := fmt.Sprintf("shard#%02d", rand.N(q.Shards()))
		s, exists := m.shards[name]
		if !exists {
			s.Start = q.Start(now)
		}
		s.Used += use
		write := encode(tx, store.Key{Partition: m.partition, Sort: name}, s.rev, s)
		write.Lapses = s.Start.Add(q.Window + 24*time.Hour)
		writes = append(writes, write)
	}
	if err := cmp.Or(tx.err, room.Refusal(now)); err != nil {
		return err
	}
	if len(writes) > 0 && len(tx.writes)+len(writes) > store.MaxWrites { // Counting twice, if the commit then fails, is the lesser harm.
		return record.Commit(ctx, j.table, writes[0], writes[1:]...)
	}
	tx.writes = append(tx.writes, writes...)
	return nil
}
