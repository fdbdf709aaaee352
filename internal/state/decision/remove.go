package decision

import (
	"context"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/state/record"
)

// Forget removes what a decision says of its subject: its reason, and an edit's arguments. Who decided what stays.
// Where there is no decision yet it leaves a null, so that one which is on its way is stored without them.
func (b *Table) Forget(ctx context.Context, approvalID string) error {
	return record.Contend(ctx, func() error {
		decided, rev, err := record.Get[*run.Decision](ctx, b.table, key(approvalID))
		if err != nil {
			return err
		}
		if decided != nil {
			decided = new(decided.Wordless())
		}
		return record.Replace(ctx, b.table, key(approvalID), rev, decided)
	})
}

// Expire deletes the decisions whose retention is over by a time.
func (b *Table) Expire(ctx context.Context, by time.Time) error {
	due, err := b.table.Due(ctx, by)
	for _, item := range due {
		// The item that is due goes last, so that a purge which is cut short is taken up again.
		for _, keep := range []string{item.Sort, ""} {
			if err == nil {
				err = record.Purge(ctx, b.table, item.Partition, func(sort string) bool { return sort == keep })
			}
		}
	}
	return err
}
