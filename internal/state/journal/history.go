package journal

import (
	"context"
	"errors"
	"maps"
	"slices"

	"interlock/internal/base/redact"
	"interlock/internal/domain/model"
	"interlock/internal/domain/origin"
	"interlock/internal/domain/run"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
)

// maxTurns bounds a run's reads even if no summary has been made.
func maxTurns(spec run.Spec) int { return 2 * spec.Context.CompactTurns }

// History returns a conversation as it was after n turns, with the newest whole turns that a spec has room for.
func (j Conversations) History(ctx context.Context, head Head, n int, spec run.Spec) (h run.History, err error) {
	recap, recapErr := latest[storedRecap](ctx, j, head, recapPrefix, n)
	memory, memoryErr := latest[storedMemory](ctx, j, head, memoryPrefix, n)
	h = run.History{Recap: recap.Recap, Memory: memory.Memory, Placeholders: redact.Table{}}
	maps.Copy(h.Placeholders, recap.Placeholders)
	maps.Copy(h.Placeholders, memory.Placeholders)
	room, wanted, seen := spec.Bounds.HistoryBytes, n-h.Recap.Turns, map[string]bool{}
	err = backwards(ctx, j, head, turnPrefix, n, min(wanted, maxTurns(spec)), func(number int, t storedTurn) bool {
		if !seen[t.RunID] {
			room -= model.Size(t.Messages)
			if room < 0 || number <= h.Recap.Turns {
				return false
			}
			seen[t.RunID], h.Turns = true, append(h.Turns, run.PastTurn{Number: number, Place: t.Place, Messages: t.Messages})
		}
		wanted--
		return true
	})
	slices.Reverse(h.Turns)
	h.Cut = wanted > 0
	return h, errors.Join(recapErr, memoryErr, err)
}

// latest returns the last record of a kind that the first n turns wrote. It is zero if there is none.
func latest[T any](ctx context.Context, j Conversations, head Head, prefix string, n int) (value T, err error) {
	err = backwards(ctx, j, head, prefix, n, 1, func(_ int, found T) bool {
		value = found
		return false
	})
	return value, err
}

// backwards reads up to limit records of a kind, from turn n down, until visit returns false.
// It steps over one that is damaged, which must not spoil every later turn.
func backwards[T any](ctx context.Context, j Conversations, head Head, prefix string, n, limit int, visit func(number int, value T) bool) error {
	const page = 50
	for n > 0 && limit > 0 {
		from, asked := numberedKey(head, prefix, n+1), min(page, limit)
		items, err := j.table.Range(ctx, store.Query{Partition: from.Partition, Prefix: prefix, After: from.Sort, Reverse: true, Limit: asked})
		if err != nil {
			return err
		}
		for _, item := range items {
			value, err := record.Decode[T](ctx, j.table, item)
			if err != nil && !record.Damaged(err) {
				return err
			}
			n = numberOf(item.Sort) - 1
			if err == nil && !visit(n+1, value) {
				return nil
			}
		}
		limit -= asked
		if len(items) < asked {
			return nil
		}
	}
	return nil
}

const (
	evidencePrefix = "evidence#"
	// These bound what one run reads. Anything older is untrusted again.
	minEvidenceTurns = 100
	maxEvidenceBytes = 4 << 20
)

// Evidence returns what the latest of a conversation's first n turns left to trust, newest first.
// It goes back further than the turns that a prompt can hold, and so to the summary before them.
func (j Conversations) Evidence(ctx context.Context, head Head, n int, spec run.Spec) (found []origin.Evidence, err error) {
	size, whole := 0, n == 0
	err = backwards(ctx, j, head, evidencePrefix, n, max(minEvidenceTurns, maxTurns(spec)), func(number int, e origin.Evidence) bool {
		whole = number == n-len(found)
		found, size = append(found, e), size+e.Size()
		return size <= maxEvidenceBytes
	})
	if !whole {
		found = append(found, origin.Evidence{}) // A turn that is missing may have read anything.
	}
	return found, err
}
