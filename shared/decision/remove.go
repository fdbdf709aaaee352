package decision

import (
	"context"
	"time"

	"interlock/shared/record"
	"interlock/shared/store"
)

// Forget removes what a decision says of its subject: its reason, and an edit's arguments. Who decided what stays.
func (b *Book) Forget(ctx context.Context, approvalID string) error {
	decided, err := b.Get(ctx, approvalID)
	if err != nil || decided == nil || (decided.Reason == "" && decided.Arguments == nil) {
		return err
	}
	decided.Reason, decided.Arguments = "", nil
	return record.Replace(ctx, b.table, key(approvalID), store.Any, decided)
}

// Expire deletes the decisions whose retention is over by a time.
func (b *Book) Expire(ctx context.Context, by time.Time) error {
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
