package routes

import (
	"context"
	"slices"
	"time"

	"interlock/internal/base/retry"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/draft"
	"interlock/internal/state/journal"
	"interlock/shared/client/api"
)

const (
	// keepAlive is well inside the idle limits of common proxies.
	keepAlive = 15 * time.Second
	// eventsAtOnce bounds what a stream holds while it catches up with a long journal.
	eventsAtOnce = 200
)

func (h *handler) streamRun(ctx context.Context, in api.StreamQuery) (api.Stream, error) {
	cursor, err := views.ParseCursor(in.LastEventID)
	if err != nil {
		return nil, err
	}
	head, err := h.ownRun(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	if cursor.Seq > head.Seq {
		return nil, errBadCursor()
	}
	return h.follow(ctx, head, cursor), head.Readable()
}

// follow gives a run's events from a cursor, until the run ends or waits, or the request's time is up.
func (h *handler) follow(ctx context.Context, head journal.Head, cursor views.Cursor) api.Stream {
	return func(yield func(views.StreamEvent, error) bool) {
		f := follower{handler: h, head: head, cursor: cursor}
		for sentAt := time.Now(); ; {
			events, more, err := f.poll(ctx)
			if len(events) == 0 && time.Since(sentAt) > keepAlive {
				events = []views.StreamEvent{{}}
			}
			for _, event := range events {
				if !yield(event, nil) {
					return
				}
				sentAt = time.Now()
			}
			if err != nil {
				yield(views.StreamEvent{}, err)
			}
			if err != nil || !more || time.Since(h.began) >= h.patience() {
				return
			}
			if f.cursor.Seq == f.head.Seq && retry.Sleep(ctx, h.Drafts.Pace) != nil {
				return
			}
		}
	}
}

// follower is one client's place in one run.
type follower struct {
	*handler
	head     journal.Head
	cursor   views.Cursor
	watching bool
}

// poll reads the draft before the head, so that a draft which the head makes void is never shown.
func (f *follower) poll(ctx context.Context) (events []views.StreamEvent, more bool, err error) {
	var latest draft.Draft
	if f.watching {
		latest, _ = f.Drafts.Get(ctx, f.head.ID) // Without it the reply still comes, when it is committed.
	}
	f.head, err = f.Journal.Head(ctx, f.head.ID)
	if err == nil && f.cursor.Seq < f.head.Seq {
		events, err = f.catchUp(ctx)
	}
	if err != nil || f.cursor.Seq < f.head.Seq {
		return events, true, err
	}
	if latest.Seq == f.head.Seq {
		events = append(events, f.cursor.Show(latest.Text)...)
	}
	resting, err := f.resting(ctx, f.head)
	if !resting && !f.watching && f.Streams {
		f.watching = f.Drafts.Watch(ctx, f.head.ID, f.Now().Add(f.patience())) == nil
	}
	return events, !resting, err
}

func (f *follower) catchUp(ctx context.Context) (events []views.StreamEvent, err error) {
	entries, err := f.Journal.Events(ctx, f.head, f.cursor.Seq, eventsAtOnce)
	for _, entry := range entries {
		events = append(events, f.cursor.Follow(entry.Seq, entry.Event)...)
	}
	if err == nil && len(entries) == 0 { // The rest were given up as damaged.
		f.cursor.Seq = f.head.Seq
	}
	if f.head.Mode == run.Shadow { // A client shows text as it comes.
		events = slices.DeleteFunc(events, func(e views.StreamEvent) bool { return e.FeedEvent == nil })
	}
	return events, err
}
