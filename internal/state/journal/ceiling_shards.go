package journal

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"slices"

	"interlock/internal/base/parallel"
	"interlock/internal/domain/ceiling"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
)

// Grants under one total are made one at a time. So a total that they race for is split: its room is counted as if it were spent, and
// given to shards. Grants then take from a shard alone, and can never take more than the total had.
// A grant that no shard can serve merges them back first, so nothing is refused while there is room, and nothing passes a limit while any is out.

const (
	maxCeilingShards = 64
	// splitAfter is how many races for a total one grant must lose. Splitting costs as much as two whole runs.
	splitAfter = 2
)

// ceilingShard is part of a total's room.
type ceilingShard struct {
	Room int64 `json:"room"`
	// Limit is the one that the room is under. Agents that share a total can have others.
	Limit int64 `json:"limit"`
	// Closed is set once it is being merged, so that a merge need not race the grants in every shard at once.
	Closed    bool `json:"closed,omitempty"`
	Inherited bool `json:"inherited,omitempty"`
}

func (s ceilingShard) covers(c ceiling.Charge) bool {
	return !s.Closed && s.Limit == c.Limit && s.Room > 0 && s.Room >= c.Amount
}

func shardKey(c ceiling.Charge, n int) store.Key {
	return store.Key{Partition: fmt.Sprintf("%s#%02d", totalKey(c).Partition, n), Sort: "room"}
}

func shardKeys(c ceiling.Charge, n int) (keys []store.Key) {
	for i := range n {
		keys = append(keys, shardKey(c, i))
	}
	return keys
}

// lot spreads effects, and each one's tries, over n choices.
func (t *tally) lot(c ceiling.Charge, n int) int {
	return int(crc32.ChecksumIEEE(fmt.Append(nil, t.tries, c.Effect)) % uint32(n))
}

// ownShard is read before the total, which is spared any request while that shard has room.
func (t *tally) ownShard(c ceiling.Charge) store.Key { return shardKey(c, t.lot(c, maxCeilingShards)) }

// shardFor returns a shard that has room for a charge, or nil if its total has none. If it splits or merges the total, it returns store.ErrConflict.
func (t *tally) shardFor(ctx context.Context, c ceiling.Charge) (*read[ceilingShard], error) {
	own, err := t.shards.get(ctx, t.ownShard(c))
	if err != nil || own.value.covers(c) {
		return own, err
	}
	sum, err := t.totals.get(ctx, totalKey(c))
	if err != nil {
		return nil, err
	}
	if sum.value.Shards == 0 {
		return nil, t.splitIfRaced(ctx, c, sum)
	}
	shards, err := parallel.Map(ctx, shardKeys(c, sum.value.Shards), t.shards.get)
	if err != nil {
		return nil, err
	}
	shards = slices.DeleteFunc(shards, func(s *read[ceilingShard]) bool { return !s.value.covers(c) })
	if len(shards) == 0 {
		return nil, cmp.Or(merge(ctx, t.table, c), store.ErrConflict)
	}
	return shards[t.lot(c, len(shards))], nil
}

func (t *tally) takeFrom(ctx context.Context, shard *read[ceilingShard], c ceiling.Charge) error {
	amount, err := t.hold(ctx, c, shard.value.Inherited, +1)
	shard.value.Room, shard.changed = shard.value.Room-amount, true
	return err
}

func (t *tally) splitIfRaced(ctx context.Context, c ceiling.Charge, sum *read[total]) error {
	if !slices.Contains(t.lost[c.Total], sum.rev) {
		t.lost[c.Total] = append(t.lost[c.Total], sum.rev)
	}
	room := c.Limit - sum.value.Counted
	n := min(maxCeilingShards, room/max(1, c.Amount))
	if len(t.lost[c.Total]) <= splitAfter || n < 2 || sum.changed {
		return nil
	}
	tx := &transaction{}
	for _, key := range shardKeys(c, int(n)) {
		put(tx, key, store.Any, ceilingShard{Room: room / n, Limit: c.Limit, Inherited: sum.value.Inherited})
	}
	split := encode(tx, totalKey(c), sum.rev, total{Counted: sum.value.Counted + room/n*n, Shards: int(n), Inherited: sum.value.Inherited})
	return cmp.Or(tx.err, record.Commit(ctx, t.table, split, tx.writes...), store.ErrConflict)
}

// merge gives a total back the room that its shards have left. If it is cut short, the next grant that finds no open shard goes on with it.
func merge(ctx context.Context, table store.Store, c ceiling.Charge) error {
	sum, rev, err := record.Get[total](ctx, table, totalKey(c))
	if err != nil || sum.Shards == 0 {
		return err
	}
	keys := shardKeys(c, sum.Shards)
	rooms, err := parallel.Map(ctx, keys, func(ctx context.Context, key store.Key) (int64, error) { return closeShard(ctx, table, key) })
	if err != nil {
		return err
	}
	var deletions []record.Write
	for i, key := range keys {
		sum.Counted, deletions = sum.Counted-rooms[i], append(deletions, record.Delete(key))
	}
	sum.Shards = 0
	merged, err := record.Put(totalKey(c), rev, sum)
	if err != nil {
		return err
	}
	return record.Commit(ctx, table, merged, deletions...)
}

// closeShard returns the room that a shard has left for good. An empty one needs no closing, since nothing can take from it.
func closeShard(ctx context.Context, table store.Store, key store.Key) (room int64, err error) {
	err = record.Contend(ctx, func() error {
		shard, rev, err := record.Get[ceilingShard](ctx, table, key)
		room = shard.Room
		if err != nil || shard.Closed || room == 0 {
			return err
		}
		shard.Closed = true
		return record.Save(ctx, table, key, rev, shard)
	})
	return room, err
}

// spent returns what has been charged to a total, which from then on this tally takes to have no shards. It is for one that is not saved.
func (t *tally) spent(ctx context.Context, c ceiling.Charge) (int64, error) {
	sum, err := t.totals.get(ctx, totalKey(c))
	if err != nil {
		return 0, err
	}
	shards, err := parallel.Map(ctx, shardKeys(c, sum.value.Shards), t.shards.get)
	if err != nil {
		return 0, err
	}
	for _, shard := range shards {
		sum.value.Counted -= shard.value.Room
	}
	sum.value.Shards = 0
	return sum.value.Counted, nil
}
