package journal_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/journal"
	"interlock/internal/test/testkit"
)

func (w *world) announce(from journal.Head, kind views.AnnouncementType, events ...run.Event) journal.Head {
	w.t.Helper()
	change := w.change(from, events...)
	change.Announcements = []views.Announcement{{Type: kind}}
	return w.commit(from, change)
}

func (w *world) wantOutbox(id string, want ...journal.OutboxEntry) {
	w.t.Helper()
	if diff := cmp.Diff(want, w.head(id).Outbox); diff != "" {
		w.t.Errorf("(-want +got):\n%s", diff)
	}
}

func announcement(kind views.AnnouncementType) journal.OutboxEntry {
	return journal.OutboxEntry{Announcement: &views.Announcement{Type: kind}}
}

func TestAnEntryKeepsItsRunDueUntilItIsDelivered(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	head := w.calling("key")
	approval := w.question(head)
	w.announce(head, views.RunWaiting, escalated(approval), run.Event{Parked: &struct{}{}})
	soon, expiry := w.now.Add(time.Minute), w.now.Add(time.Hour)
	w.wantOutbox(head.ID, announcement(views.RunWaiting), journal.OutboxEntry{ApprovalID: approval.ID})

	head = w.head(head.ID)
	testkit.Must(t, w.Delivered(t.Context(), head, head.Outbox[:1], expiry, w.now))
	w.wantOutbox(head.ID, journal.OutboxEntry{ApprovalID: approval.ID})
	if !w.isDue(head.ID, soon) {
		t.Error("with an entry left, the run is not due soon")
	}

	head = w.head(head.ID)
	testkit.Must(t, w.Delivered(t.Context(), head, head.Outbox, expiry, w.now))
	w.wantOutbox(head.ID)
	if w.isDue(head.ID, soon) || !w.isDue(head.ID, expiry) {
		t.Errorf("with none left, the run is due at %s", w.head(head.ID).Due)
	}
}

func TestALaterEntryReplacesOneAboutTheSameThingButNotTheEnding(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	head := w.calling("key")
	approval := w.question(head)
	head = w.announce(head, views.RunWaiting, escalated(approval))
	head = w.announce(head, views.RunFinished, finished())
	head = w.announce(head, views.RunUpdated)
	head = w.announce(head, views.RunUpdated)
	w.wantOutbox(head.ID, announcement(views.RunFinished), journal.OutboxEntry{ApprovalID: approval.ID, Closed: true}, announcement(views.RunUpdated))
}

func TestASlowDeliveryDoesNotRemoveALaterEntry(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	stale := w.announce(w.calling("key"), views.RunWaiting, run.Event{Held: &run.Hold{Code: "paused"}})
	w.announce(stale, views.RunFinished, finished())
	w.wantConflict(w.Delivered(t.Context(), stale, stale.Outbox, time.Time{}, w.now))
	w.wantOutbox(stale.ID, announcement(views.RunFinished))
}
