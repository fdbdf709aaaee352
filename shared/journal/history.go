package journal

import (
	"context"
	"slices"

	"interlock/shared/model"
	"interlock/shared/record"
	"interlock/shared/store"
)

// History is what came before a run in its conversation.
type History struct {
	Messages []model.Message
	// Cut is set if older turns were left out.
	Cut bool
}

// History returns the newest whole turns, of the first n, that fit in maxBytes.
func (j *Journal) History(ctx context.Context, head Head, n, maxBytes int) (History, error) {
	var history History
	var newestFirst [][]model.Message
	seen := map[string]bool{}
	for n > 0 && !history.Cut {
		from := turnKey(head, n+1)
		items, err := j.table.Range(ctx, store.Query{Partition: from.Partition, Prefix: turnPrefix, After: from.Sort, Reverse: true, Limit: 32})
		if err != nil {
			return History{}, err
		}
		if len(items) == 0 {
			return History{}, record.Corrupt(turnKey(head, n))
		}
		for _, item := range items {
			t, err := record.Decode[turn](ctx, j.table, item)
			switch {
			case record.Unreadable(err):
				history.Cut = true
				continue
			case err != nil:
				return History{}, err
			case seen[t.RunID]:
				continue
			}
			if maxBytes -= model.Size(t.Messages); maxBytes < 0 {
				history.Cut = true
				break
			}
			seen[t.RunID], newestFirst = true, append(newestFirst, t.Messages)
		}
		n -= len(items)
	}
	slices.Reverse(newestFirst)
	history.Messages = slices.Concat(newestFirst...)
	return history, nil
}
