package journal

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"time"

	"interlock/internal/base/parallel"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
)

// timeline is an index of the whole stack by time, spread over partitions so that none is hot.
type timeline string

const (
	everyRun  timeline = "runs#"
	held      timeline = "held#"
	unsettled timeline = "unsettled#"
	happened  timeline = "effects#"

	// timelineShards may grow but never shrink. A run keeps the number that it began with, which in format 1 was firstShards.
	timelineShards = 64
	firstShards    = 16
)

func position(at time.Time, id string) string { return fmt.Sprintf("%019d.%s", at.UnixNano(), id) }

func parsePosition(position string) (at time.Time, id string) {
	digits, id, _ := strings.Cut(position, ".")
	nanos, _ := strconv.ParseInt(digits, 10, 64) // It is a key of ours.
	return time.Unix(0, nanos).UTC(), id
}

func (t timeline) partition(shard int) string { return fmt.Sprintf("%s%02d", t, shard) }

// key is that of a run, or of one of its effects.
func (t timeline) key(head Head, at time.Time, id string) store.Key {
	return store.Key{Partition: t.partition(spread(id, cmp.Or(head.Shards, firstShards))), Sort: position(at, id)}
}

// spread gives an ID one of n places, evenly and for good.
func spread(id string, n int) int { return int(crc32.ChecksumIEEE([]byte(id)) % uint32(n)) }

// Filter selects from the whole stack. A page can be short, or empty, and still have a next.
type Filter struct {
	Page
	// Since is included and Until is not. Each of these three selects all if it is zero.
	Since, Until time.Time
	Tenant       string

	NewestFirst bool
}

// after is the position past which a page starts. Empty is the very first, or the very last.
func (f Filter) after() string {
	switch {
	case f.NewestFirst && f.Cursor == "" && !f.Until.IsZero():
		return position(f.Until, "")
	case f.NewestFirst || f.Since.IsZero():
		return f.Cursor
	default:
		return max(f.Cursor, position(f.Since, ""))
	}
}

func (f Filter) excludes(item store.Item) bool {
	return (!f.Until.IsZero() && item.Sort >= position(f.Until, "")) || (!f.Since.IsZero() && item.Sort < position(f.Since, ""))
}

func (f Filter) admits(tenant string) bool { return f.Tenant == "" || f.Tenant == tenant }

// before orders positions as a page does.
func (f Filter) before(a, b store.Item) int {
	if f.NewestFirst {
		a, b = b, a
	}
	return strings.Compare(a.Sort, b.Sort)
}

// page returns at least the items of a timeline that a page has room for, and one more.
// It asks each shard for a few times its part of those, and asks again of any that may have more than its part.
func (t timeline) page(ctx context.Context, table store.Store, f Filter) ([]store.Item, error) {
	few := min(f.Limit+1, 4+f.Limit/firstShards)
	queries := make([]store.Query, timelineShards)
	for i := range queries {
		queries[i] = store.Query{Partition: t.partition(i), After: f.after(), Reverse: f.NewestFirst, Limit: few}
	}
	shards, err := parallel.Map(ctx, queries, table.Range)
	if err != nil {
		return nil, err
	}
	items := slices.SortedFunc(slices.Values(slices.Concat(shards...)), f.before)
	var further []store.Query
	for i, shard := range shards {
		if len(shard) == few && !f.excludes(shard[few-1]) && (len(items) <= f.Limit || f.before(shard[few-1], items[f.Limit]) < 0) {
			queries[i].After, queries[i].Limit = shard[few-1].Sort, f.Limit+1
			further = append(further, queries[i])
		}
	}
	shards, err = parallel.Map(ctx, further, table.Range)
	return append(items, slices.Concat(shards...)...), err
}

// follow merges a page of some timelines. An item that has moved to a later
// one of them is read from there, since they are read in order.
func follow[T any](ctx context.Context, table store.Store, f Filter, timelines ...timeline) (found []T, next string, err error) {
	var items []store.Item
	for _, t := range timelines {
		some, err := t.page(ctx, table, f)
		if err != nil {
			return nil, "", err
		}
		items = append(some, items...)
	}
	items = slices.DeleteFunc(items, f.excludes)
	slices.SortStableFunc(items, f.before)
	items = slices.CompactFunc(items, func(a, b store.Item) bool { return a.Sort == b.Sort })
	if len(items) > f.Limit {
		items, next = items[:f.Limit], items[f.Limit-1].Sort
	}
	found = make([]T, len(items))
	for i := 0; i < len(items) && err == nil; i++ {
		found[i], err = record.Decode[T](ctx, table, items[i])
	}
	return found, next, err
}

// Accepted is a run in the index of all runs.
type Accepted struct {
	ID     string    `json:"id"`
	Tenant string    `json:"tenant"`
	At     time.Time `json:"at"`
}

// Cursor resumes a list after this run.
func (a Accepted) Cursor() string { return position(a.At, a.ID) }

// All lists every caller's runs by when they were accepted.
func (j Index) All(ctx context.Context, f Filter) (runs []Accepted, next string, err error) {
	return j.accepted(ctx, f, everyRun)
}

func (j Index) accepted(ctx context.Context, f Filter, t timeline) (runs []Accepted, next string, err error) {
	runs, next, err = follow[Accepted](ctx, j.table, f, t)
	return slices.DeleteFunc(runs, func(a Accepted) bool { return !f.admits(a.Tenant) }), next, err
}
