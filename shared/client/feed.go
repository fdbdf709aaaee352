package client

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"interlock/internal/base/retry"
	"interlock/internal/domain/run"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

// Feed reads a run's events as they happen, with those of its sub-agents in their place.
type Feed struct {
	RunID string
	// See is given each event once, and how many sub-agents down it is.
	See func(depth int, event Event)
	// Text, if it is set, is given the reply as it is written, and any taking back of it. The feed is then streamed, and not polled.
	Text func(StreamEvent)
	// Held is told, at every look, of a passing failure that the run is waiting out.
	Held func(Hold)
	// Patient has a run that a limit holds waited for too, and Held told of it.
	Patient bool

	depth, seen int
	lastEventID string
	child       *Feed
}

// Follow reads a run's feed until it is done, or waits for anything but what the feed waits out.
func (c Client) Follow(ctx context.Context, feed *Feed) (Run, error) {
	return c.await(ctx, feed, func(view Run) bool { return view.Status == Waiting && !feed.waitsOut(view) })
}

// Retrying reports whether a run is waiting out a passing failure, and so will go on by itself.
func Retrying(view Run) bool {
	return view.Status == Waiting && view.Held != nil && view.Held.Retrying
}

func (f *Feed) waitsOut(view Run) bool {
	limited := view.Status == Waiting && view.Held != nil && slices.Contains([]string{fault.CodeRateLimited, fault.CodeTooManyApprovals}, view.Held.Code)
	return Retrying(view) || (f.Patient && limited)
}

func (c Client) await(ctx context.Context, feed *Feed, enough func(Run) bool) (Run, error) {
	for {
		view, err := c.Get(ctx, feed.RunID) // First, so that the events which led to it are all read.
		streamedTo := feed.lastEventID
		if err == nil && view.Removed == "" {
			err = c.read(ctx, feed)
		}
		if err == nil && view.Status != Done && streamedTo != feed.lastEventID {
			continue // The stream has gone past that view.
		}
		if err != nil || view.Status == Done || enough(view) {
			return view, err
		}
		pause := c.PollEvery()
		if feed.waitsOut(view) {
			pause *= 10
			if feed.Held != nil {
				feed.Held(*view.Held)
			}
		}
		if err := retry.Sleep(ctx, pause); err != nil {
			return view, err
		}
	}
}

func (c Client) read(ctx context.Context, feed *Feed) error {
	if feed.Text != nil {
		return c.stream(ctx, feed)
	}
	for feed.See != nil {
		page, err := c.Routes().ListEvents(ctx, api.FeedQuery{ID: feed.RunID, Page: api.Page{Cursor: strconv.Itoa(feed.seen)}})
		for i := 0; i < len(page.Events) && err == nil; i++ {
			err = c.take(ctx, feed, page.Events[i])
		}
		if err != nil || len(page.Events) == 0 {
			return cmp.Or(err, c.readChild(ctx, feed))
		}
	}
	return nil
}

// take passes an event on, after those of any sub-agent that came before it.
func (c Client) take(ctx context.Context, feed *Feed, event Event) error {
	if err := c.readChild(ctx, feed); err != nil || feed.See == nil {
		return err
	}
	feed.See(feed.depth, event)
	if event.RunID != "" {
		feed.child = &Feed{RunID: event.RunID, See: feed.See, depth: feed.depth + 1}
	} else if event.Type == run.EventResolved {
		feed.child = nil
	}
	feed.seen = event.Seq
	return nil
}

func (c Client) readChild(ctx context.Context, feed *Feed) error {
	if feed.child == nil {
		return nil
	}
	return c.read(ctx, feed.child)
}
