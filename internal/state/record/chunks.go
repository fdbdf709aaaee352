package record

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"interlock/internal/base/digest"
	"interlock/internal/state/store"
)

const (
	chunkBytes  = 350 << 10
	chunkPrefix = "chunk#"
)

// chunkName ties a chunk to one write of one record, so that no two records share one,
// and a purge can tell a chunk whose write may still land from one that is dead.
type chunkName struct {
	// owner is the record's sort key. It is empty in format 1, whose chunks are named by their digest alone.
	owner string
	// from is the revision that the write replaces, and to the one that it makes.
	from, to string
	digest   string
}

func (n chunkName) String() string {
	return strings.Join([]string{n.owner, n.from, n.to, n.digest}, "/")
}

func parseChunkName(name string) chunkName {
	parts := strings.Split(name, "/")
	last := len(parts) - 1
	if last < 3 {
		return chunkName{digest: name}
	}
	return chunkName{owner: strings.Join(parts[:last-2], "/"), from: parts[last-2], to: parts[last-1], digest: parts[last]}
}

// Chunks share their record's partition, so they can be deleted with it.
func chunkKey(owner store.Key, name string) store.Key {
	return store.Key{Partition: owner.Partition, Sort: chunkPrefix + name}
}

// split cuts the data of a write into chunks.
func split(write store.Write, data []byte) (names []string, chunks []store.Item) {
	for part := range slices.Chunk(data, chunkBytes) {
		name := chunkName{owner: write.Sort, from: write.IfRev, to: write.Rev, digest: digest.Of(string(part))}.String()
		if !slices.Contains(names, name) { // A commit may touch an item only once.
			chunks = append(chunks, store.Item{Key: chunkKey(write.Key, name), Rev: newRev(), Value: part})
		}
		names = append(names, name)
	}
	return names, chunks
}

func join(ctx context.Context, table store.Store, owner store.Key, names []string) (data []byte, _ error) {
	for _, name := range names {
		chunk, err := table.Get(ctx, chunkKey(owner, name))
		if err != nil {
			return nil, err
		}
		if digest.Of(string(chunk.Value)) != parseChunkName(name).digest {
			return nil, Corrupt(owner)
		}
		data = append(data, chunk.Value...)
	}
	return data, nil
}

func chunkNames(record store.Item) []string {
	var env envelope[json.RawMessage]
	_ = json.Unmarshal(record.Value, &env) // A damaged record names no chunks.
	return env.Chunks
}
