package journal

import (
	"context"
	"time"

	"interlock/internal/state/store"
)

// FollowUpAt sets when an ended run next asks after its writes. Zero is never. Any other run keeps its own time.
func (j *Journal) FollowUpAt(ctx context.Context, id string, at, now time.Time) error {
	return contend(func() error {
		head, err := j.Head(ctx, id)
		if err != nil || head.Result == nil || head.Removed != "" {
			return err
		}
		head.FollowAt = at
		head.dueBy(at, now)
		return j.saveHead(ctx, &head)
	})
}

// Release gives back a holder's lease, if it has one, and makes the run due at a time. It leaves a run that another worker holds.
func (j *Journal) Release(ctx context.Context, id, holder string, due, now time.Time) error {
	return contend(func() error {
		head, err := j.Head(ctx, id)
		switch {
		case err != nil:
			return err
		case head.Lease == nil:
		case head.Lease.Holder == holder:
			head.Lease = nil
		case now.Before(head.Lease.Until):
			return nil
		}
		head.Due = due
		return j.saveHead(ctx, &head)
	})
}

// Shelve stops the sweep from waking a run whose head is damaged, and leaves the head as it is.
func (j *Journal) Shelve(ctx context.Context, id string) error {
	item, err := j.table.Get(ctx, headKey(id))
	if err != nil || item.Due.IsZero() {
		return err
	}
	write := store.Write{Item: item, IfRev: item.Rev}
	write.Rev, write.Due = item.Rev+".shelved", time.Time{}
	return j.table.Commit(ctx, write)
}
