package client

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"interlock/functions/api/routes"
	"interlock/internal/domain/quota"
	"interlock/internal/domain/run"
)

// Feed reads a run's events as they happen, with those of its sub-agents in their place.
type Feed struct {
	RunID string
	// See is given each event once, and how many sub-agents down it is.
	See func(depth int, event routes.FeedEvent)
	// Held is told, at every look, of a passing failure that the run is waiting out.
	Held func(run.Hold)
	// Patient has a run that a limit holds waited for too, and Held told of it.
	Patient bool

	depth, seen int
	child       *Feed
}

// Follow reads a run's feed until it is done, or waits for anything but what the feed waits out.
func (c Client) Follow(ctx context.Context, feed *Feed) (run.View, error) {
	return c.await(ctx, feed, func(view run.View) bool { return view.Status == run.Waiting && !feed.waitsOut(view) })
}

// Retrying reports whether a run is waiting out a passing failure, and so will go on by itself.
func Retrying(view run.View) bool {
	return view.Status == run.Waiting && view.Held != nil && view.Held.Retrying
}

func (f *Feed) waitsOut(view run.View) bool {
	limited := view.Status == run.Waiting && view.Held != nil && slices.Contains([]string{quota.CodeLimited, quota.CodeTooManyApprovals}, view.Held.Code)
	return Retrying(view) || (f.Patient && limited)
}

func (c Client) await(ctx context.Context, feed *Feed, enough func(run.View) bool) (run.View, error) {
	for {
		view, err := c.Get(ctx, feed.RunID) // First, so that the events which led to it are all read.
		if err == nil && view.Removed == "" && feed.See != nil {
			err = c.read(ctx, feed)
		}
		if err != nil || view.Status == run.Done || enough(view) {
			return view, err
		}
		pause := c.PollEvery()
		if feed.waitsOut(view) {
			pause *= 10
			if feed.Held != nil {
				feed.Held(*view.Held)
			}
		}
		select {
		case <-ctx.Done():
			return view, ctx.Err()
		case <-time.After(pause):
		}
	}
}

func (c Client) read(ctx context.Context, feed *Feed) error {
	for {
		page, err := call[routes.FeedPage](ctx, c, http.MethodGet, fmt.Sprintf("/v1/runs/%s/events?cursor=%d", feed.RunID, feed.seen), "", nil)
		for _, event := range page.Events {
			if err := c.readChild(ctx, feed); err != nil {
				return err
			}
			if feed.See(feed.depth, event); event.RunID != "" {
				feed.child = &Feed{RunID: event.RunID, See: feed.See, depth: feed.depth + 1}
			} else if event.Type == "call_resolved" {
				feed.child = nil
			}
			feed.seen = event.Seq
		}
		if err != nil || len(page.Events) == 0 {
			return cmp.Or(err, c.readChild(ctx, feed))
		}
	}
}

func (c Client) readChild(ctx context.Context, feed *Feed) error {
	if feed.child == nil {
		return nil
	}
	return c.read(ctx, feed.child)
}
