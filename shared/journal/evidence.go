package journal

import (
	"context"
	"fmt"

	"interlock/shared/origin"
	"interlock/shared/record"
	"interlock/shared/store"
)

const (
	evidencePrefix = "evidence#"
	// maxEvidenceBytes bounds what one run reads. Anything older is untrusted again.
	maxEvidenceBytes = 4 << 20
)

func evidenceKey(head Head, turn int) store.Key {
	return store.Key{Partition: conversationKey(head).Partition, Sort: fmt.Sprintf("%s%010d", evidencePrefix, turn)}
}

// Evidence returns what the first n turns of a run's conversation left to trust, newest first.
func (j *Journal) Evidence(ctx context.Context, head Head, n int) (found []origin.Evidence, err error) {
	const page = 64
	from := evidenceKey(head, n+1)
	query := store.Query{Partition: from.Partition, Prefix: evidencePrefix, After: from.Sort, Reverse: true, Limit: page}
	for size, more := 0, n > 0; more; {
		items, err := j.table.Range(ctx, query)
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			e, err := record.Decode[origin.Evidence](ctx, j.table, item)
			if err != nil && !record.Unreadable(err) {
				return nil, err
			}
			if err == nil {
				found = append(found, e)
			}
			if size += e.Size(); size > maxEvidenceBytes {
				return found, nil
			}
			query.After = item.Sort
		}
		more = len(items) == page
	}
	return found, nil
}
