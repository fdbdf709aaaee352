package journal

import (
	"cmp"
	"context"
	"slices"
	"time"

	"interlock/internal/domain/view/news"
)

// noticeRetry is how soon a run falls due while its head holds a notice.
const noticeRetry = 30 * time.Second

// Notice is news for producers, or says that an approval has opened or closed. It is
// committed with that change and stays in the head until it is delivered, so none is lost.
type Notice struct {
	ApprovalID string     `json:"approval_id,omitempty"`
	Closed     bool       `json:"closed,omitempty"`
	News       *news.Item `json:"news,omitempty"`
}

// notify replaces an earlier notice of the same thing. An update leaves the news that the run has ended.
func (h *Head) notify(notice Notice) {
	h.Notices = slices.DeleteFunc(slices.Clone(h.Notices), func(n Notice) bool { return n.ApprovalID == notice.ApprovalID && n.updates() == notice.updates() })
	h.Notices = append(h.Notices, notice)
}

func (n Notice) updates() bool { return n.News != nil && n.News.Type == news.Updated }

// dueBy sets the due time, which a notice brings forward unless a worker has the run.
func (h *Head) dueBy(due, now time.Time) {
	due = cmp.Or(due, h.FollowAt)
	if h.Result != nil && !h.RemoveAt.IsZero() && (due.IsZero() || (len(h.Approvals) == 0 && h.RemoveAt.Before(due))) {
		due = h.RemoveAt
	}
	h.Due = due
	if retry := now.Add(noticeRetry); len(h.Notices) > 0 && h.Lease == nil && (due.IsZero() || retry.Before(due)) {
		h.Due = retry
	}
}

// Delivered takes notices out of a head that no worker holds, and sets when it is otherwise due.
func (j *Journal) Delivered(ctx context.Context, head Head, notices []Notice, due, now time.Time) error {
	head.Notices = slices.DeleteFunc(slices.Clone(head.Notices), func(n Notice) bool { return slices.Contains(notices, n) })
	head.dueBy(due, now)
	return j.saveHead(ctx, &head)
}
