package journal

import (
	"context"
	"errors"

	"interlock/internal/state/record"
	"interlock/internal/state/store"
)

// expireTurns removes a conversation up to a run's last turn, with every summary and all that its memory has from those turns.
// The conversation's record is committed last, on the condition that no run has added to it meanwhile. From then on, it turns away the summaries of runs that had already started.
func (j Retention) expireTurns(ctx context.Context, head Head) error {
	if head.ConversationID == "" {
		return nil
	}
	key := conversationKey(head)
	return record.Contend(ctx, func() error {
		c, rev, err := record.Get[conversation](ctx, j.table, key)
		if record.Damaged(err) { // No run can use any of it.
			return record.Purge(ctx, j.table, key.Partition, func(sort string) bool { return sort == key.Sort })
		}
		if err != nil || head.Turn <= c.Removed {
			return err
		}
		if err := errors.Join(j.removeTurns(ctx, head), j.forgetTurns(ctx, head, c.Turns)); err != nil {
			return err
		}
		if head.Erasing || head.Turn == c.Turns { // Format 1 could leave chunks that no record names.
			if err := record.Tidy(ctx, j.table, key.Partition); err != nil {
				return err
			}
		}
		c.Removed, c.Recapped = head.Turn, 0
		return record.Save(ctx, j.table, key, rev, c)
	})
}

func (j Retention) removeTurns(ctx context.Context, head Head) error {
	partition := conversationKey(head).Partition
	return errors.Join(
		record.Remove(ctx, j.table, upTo(head, turnPrefix, head.Turn)),
		record.Remove(ctx, j.table, upTo(head, evidencePrefix, head.Turn)),
		record.Remove(ctx, j.table, store.Query{Partition: partition, Prefix: recapPrefix}),
		record.Remove(ctx, j.table, store.Query{Partition: partition, Prefix: summaryPrefix}),
	)
}

// forgetTurns leaves only the latest memory of a conversation that has n turns, less what a run's turn and those before it put there.
func (j Retention) forgetTurns(ctx context.Context, head Head, n int) error {
	items, err := j.table.Range(ctx, upTo(head, memoryPrefix, n))
	if err != nil || len(items) == 0 {
		return err
	}
	newest := items[0]
	memory, err := record.Decode[storedMemory](ctx, j.table, newest)
	switch {
	case record.Damaged(err) || numberOf(newest.Sort) <= head.Turn:
		return record.Remove(ctx, j.table, upTo(head, memoryPrefix, n))
	case err != nil:
		return err
	}
	// Its revision keeps this from bringing back what another removal has just taken out.
	if err := record.Replace(ctx, j.table, newest.Key, newest.Rev, memory.without(head.Turn)); err != nil {
		return err
	}
	return record.Remove(ctx, j.table, upTo(head, memoryPrefix, numberOf(newest.Sort)-1))
}

// upTo selects the records of a kind that a conversation's first n turns wrote.
func upTo(head Head, prefix string, n int) store.Query {
	next := numberedKey(head, prefix, n+1)
	return store.Query{Partition: next.Partition, Prefix: prefix, After: next.Sort, Reverse: true}
}
