package journal

import (
	"context"

	"interlock/internal/base/digest"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
)

func handOffPartition(tenant string) string { return "handoffs#" + digest.Of(tenant) }

func handOffKey(head Head) store.Key {
	return store.Key{Partition: handOffPartition(head.Caller.Tenant), Sort: position(head.CreatedAt, head.ID)}
}

// HandsOff reports whether it was this run that passed its conversation to a person.
func (h Head) HandsOff() bool { return h.Result != nil && h.Result.HandOff != nil }

// List lists the runs whose conversations a tenant's people have yet to hand back, oldest first.
func (j HandOffs) List(ctx context.Context, tenant string, page Page) (heads []Head, next string, err error) {
	return list(ctx, j.table, store.Query{Partition: handOffPartition(tenant)}, page, func(ctx context.Context, id string) (Head, error) {
		head, err := Runs(j).Head(ctx, id)
		if record.Unreadable(err) { // One bad run must not hide the others.
			return Head{}, nil
		}
		return head, err
	})
}

// Open reports whether a run's hand-off has yet to be handed back.
func (j HandOffs) Open(ctx context.Context, head Head) (bool, error) {
	item, err := j.table.Get(ctx, handOffKey(head))
	return item.Rev != store.Absent, err
}

// WithPerson reports whether a run's conversation is handed off.
func (j HandOffs) WithPerson(ctx context.Context, head Head) (bool, error) {
	if head.ConversationID == "" {
		return false, nil
	}
	c, _, err := record.Get[conversation](ctx, j.table, conversationKey(head))
	if record.Damaged(err) {
		return false, nil
	}
	return c.HandedOff != "", err
}

// Return gives a conversation back to its agent. It is safe to repeat, and does not end a later hand-off.
func (j HandOffs) Return(ctx context.Context, head Head) error {
	return record.Contend(ctx, func() error {
		c, rev, err := record.Get[conversation](ctx, j.table, conversationKey(head))
		if err != nil && !record.Damaged(err) {
			return err
		}
		if c.HandedOff != head.ID {
			return record.Commit(ctx, j.table, record.Delete(handOffKey(head)))
		}
		c.HandedOff = ""
		write, err := record.Put(conversationKey(head), rev, c)
		if err != nil {
			return err
		}
		return record.Commit(ctx, j.table, write, record.Delete(handOffKey(head)))
	})
}
