package journal

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"interlock/internal/state/record"
	"interlock/internal/state/store"
)

// minNotice is how far off a due time must still be for a worker to finish with it, before it brings another.
const minNotice = 5 * time.Second

// dueBy sets the due time, which an outbox entry brings forward unless a worker has the run.
// Moving it rewrites the index. So while a worker is at the run, one that is earlier than it need be stays.
func (h *Head) dueBy(due, now time.Time) {
	due = cmp.Or(due, h.FollowAt)
	if h.Result != nil && !h.RemoveAt.IsZero() && (due.IsZero() || (len(h.Approvals) == 0 && h.RemoveAt.Before(due))) {
		due = h.RemoveAt
	}
	retry := now.Add(outboxRetry)
	delivering := len(h.Outbox) > 0 && h.Lease == nil && (due.IsZero() || retry.Before(due))
	if delivering {
		due = retry
	}
	if stays := (delivering || h.Lease != nil) && h.Due.After(now.Add(minNotice)) && h.Due.Before(due); !stays {
		h.Due = due
	}
}

// AwaitLease makes a run that has fallen due under a lease due again when that ends. It leaves the revision, so the holder is not fenced out.
func (j Runs) AwaitLease(ctx context.Context, head Head, now time.Time) error {
	if head.Due.After(now.Add(minNotice)) || !head.Due.Before(head.Lease.Until.Truncate(time.Millisecond)) {
		return nil
	}
	item, err := j.table.Get(ctx, headKey(head.ID))
	if err != nil || item.Rev != head.rev {
		return err
	}
	item.Due = head.Lease.Until
	err = j.table.Commit(ctx, store.Write{Item: item, IfRev: item.Rev})
	if errors.Is(err, store.ErrConflict) {
		return nil // The holder has moved it.
	}
	return err
}

// FollowUpAt sets when an ended run next asks after its writes. Zero is never. Any other run keeps its own time.
func (j Runs) FollowUpAt(ctx context.Context, id string, at, now time.Time) error {
	return record.Contend(ctx, func() error {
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
func (j Runs) Release(ctx context.Context, id, holder string, due, now time.Time) error {
	return record.Contend(ctx, func() error {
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
func (j Runs) Shelve(ctx context.Context, id string) error {
	item, err := j.table.Get(ctx, headKey(id))
	if err != nil || item.Due.IsZero() {
		return err
	}
	write := store.Write{Item: item, IfRev: item.Rev}
	write.Rev, write.Due = item.Rev+".shelved", time.Time{}
	return j.table.Commit(ctx, write)
}

// Due is a run, or a verification, that should be woken, and since when.
type Due struct {
	ID    string
	Since time.Time
}

// Due returns the runs that should be woken by a time.
func (j Runs) Due(ctx context.Context, by time.Time) ([]Due, error) {
	items, err := j.table.Due(ctx, by)
	var due []Due
	for _, item := range items {
		if id, ok := strings.CutPrefix(item.Partition, runPrefix); ok {
			due = append(due, Due{ID: id, Since: item.Due})
		} else if item.Partition == verificationsPartition {
			due = append(due, Due{ID: item.Sort, Since: item.Due})
		}
	}
	return due, err
}
