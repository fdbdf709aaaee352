package journal

import (
	"context"
	"slices"
	"time"

	"interlock/internal/domain/views"
)

// outboxRetry is how soon a run falls due while its head has an outbox entry.
const outboxRetry = 30 * time.Second

// OutboxEntry is an announcement for producers, or says that an approval has opened or closed. It is
// committed with that change and stays in the head until it is delivered, so none is lost.
type OutboxEntry struct {
	ApprovalID   string              `json:"approval_id,omitempty"`
	Closed       bool                `json:"closed,omitempty"`
	Announcement *views.Announcement `json:"news,omitempty"`
}

// enqueue replaces an earlier entry of the same thing. An update or a hand-off leaves the announcement that the run has ended.
func (h *Head) enqueue(entry OutboxEntry) {
	h.Outbox = slices.DeleteFunc(slices.Clone(h.Outbox), func(n OutboxEntry) bool { return n.ApprovalID == entry.ApprovalID && n.topic() == entry.topic() })
	h.Outbox = append(h.Outbox, entry)
}

// topic is the same for announcements of which only the latest matters.
func (n OutboxEntry) topic() views.AnnouncementType {
	if n.Announcement == nil || n.Announcement.Type == views.RunWaiting {
		return views.RunFinished
	}
	return n.Announcement.Type
}

// Delivered takes entries out of a head that no worker holds, and sets when it is otherwise due.
func (j Runs) Delivered(ctx context.Context, head Head, entries []OutboxEntry, due, now time.Time) error {
	head.Outbox = slices.DeleteFunc(slices.Clone(head.Outbox), func(n OutboxEntry) bool { return slices.Contains(entries, n) })
	head.dueBy(due, now)
	return j.saveHead(ctx, &head)
}
