package record

import (
	"context"
	"slices"

	"interlock/internal/state/store"
)

// Commit applies all of the writes or none, with their chunks. Chunks that one transaction has no room for go ahead of it,
// from the first writes, and each on the fence's condition. So a writer that was overtaken, as by an erasure, leaves nothing behind.
func Commit(ctx context.Context, table store.Store, fence Write, others ...Write) error {
	var records, chunks []store.Write
	for _, write := range append([]Write{fence}, others...) {
		records = append(records, write.Write)
		for _, chunk := range write.chunks {
			chunks = append(chunks, store.Write{Item: chunk, IfRev: store.Any})
		}
	}
	for len(chunks) > 0 && store.CheckLimits(slices.Concat(records, chunks)) != nil {
		if err := sendAhead(ctx, table, fence.Write, chunks[0]); err != nil {
			return err
		}
		chunks = chunks[1:]
	}
	return table.Commit(ctx, slices.Concat(records, chunks)...)
}

// sendAhead makes its condition by writing the fence's item back as it is, which needs no further permission.
func sendAhead(ctx context.Context, table store.Store, fence, chunk store.Write) error {
	if fence.IfRev == store.Any {
		return table.Commit(ctx, chunk)
	}
	current, err := table.Get(ctx, fence.Key)
	if err != nil {
		return err
	}
	if current.Rev != fence.IfRev {
		return store.ErrConflict
	}
	return table.Commit(ctx, chunk, store.Write{Item: current, IfRev: current.Rev, Delete: current.Rev == store.Absent})
}
