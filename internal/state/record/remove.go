package record

import (
	"context"
	"slices"
	"strings"

	"interlock/internal/state/store"
)

// No removal is atomic, and each is safe to repeat.

// Remove deletes the records that a query selects, and all of their chunks. It reads no more of the partition than that, unless one is in format 1's chunks.
func Remove(ctx context.Context, table store.Store, query store.Query) error {
	records, err := table.Range(ctx, query)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(records, sharesChunks) {
		return Purge(ctx, table, query.Partition, func(sort string) bool {
			return !slices.ContainsFunc(records, func(record store.Item) bool { return record.Sort == sort })
		})
	}
	query.Prefix = chunkPrefix + query.Prefix
	if query.After != "" {
		query.After = chunkPrefix + query.After
	}
	chunks, err := table.Range(ctx, query)
	if err != nil {
		return err
	}
	return remove(ctx, table, slices.Concat(chunks, records))
}

func sharesChunks(record store.Item) bool {
	return slices.ContainsFunc(chunkNames(record), func(name string) bool { return parseChunkName(name).owner == "" })
}

// Purge deletes all of a partition but the records whose sort keys are kept, and the chunks that those have or may be about to have.
func Purge(ctx context.Context, table store.Store, partition string, keep func(sort string) bool) error {
	items, err := table.Range(ctx, store.Query{Partition: partition})
	if err != nil {
		return err
	}
	var chunks, records []store.Item
	named := map[string]bool{}
	for _, item := range items {
		switch {
		case strings.HasPrefix(item.Sort, chunkPrefix):
			chunks = append(chunks, item)
		case keep(item.Sort):
			for _, name := range chunkNames(item) {
				named[chunkPrefix+name] = true
			}
		default:
			records = append(records, item)
		}
	}
	var dead []store.Item
	for _, chunk := range chunks {
		live := named[chunk.Sort]
		if !live {
			live, err = awaited(ctx, table, chunk, keep)
		}
		if err != nil {
			return err
		}
		if !live {
			dead = append(dead, chunk)
		}
	}
	return remove(ctx, table, slices.Concat(dead, records))
}

// awaited reports whether a chunk belongs to a write of a kept record that has just landed, or still can.
func awaited(ctx context.Context, table store.Store, chunk store.Item, keep func(sort string) bool) (bool, error) {
	name := parseChunkName(strings.TrimPrefix(chunk.Sort, chunkPrefix))
	if name.owner == "" || !keep(name.owner) {
		return false, nil
	}
	owner, err := table.Get(ctx, store.Key{Partition: chunk.Partition, Sort: name.owner})
	return owner.Rev == name.to || owner.Rev == name.from || owner.Rev == store.Absent, err
}

// Replace is Save for a value whose old content must not linger in chunks.
func Replace[T any](ctx context.Context, table store.Store, key store.Key, ifRev string, value T) error {
	if err := Save(ctx, table, key, ifRev, value); err != nil {
		return err
	}
	return Tidy(ctx, table, key.Partition)
}

// Tidy deletes the chunks of a partition that no record needs. It finishes a Replace that was cut short.
func Tidy(ctx context.Context, table store.Store, partition string) error {
	chunks, err := table.Range(ctx, store.Query{Partition: partition, Prefix: chunkPrefix, Limit: 1})
	if err != nil || len(chunks) == 0 {
		return err
	}
	return Purge(ctx, table, partition, func(string) bool { return true })
}

func remove(ctx context.Context, table store.Store, items []store.Item) error {
	const perCommit = 8 // A transaction's size counts the items that it deletes.
	for some := range slices.Chunk(items, perCommit) {
		var writes []store.Write
		for _, item := range some {
			writes = append(writes, Delete(item.Key).Write)
		}
		if err := table.Commit(ctx, writes...); err != nil {
			return err
		}
	}
	return nil
}
