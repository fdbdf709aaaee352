package client

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"interlock/functions/api/routes"
	"interlock/shared/run"
)

// Feed reads a run's events as they happen, with those of its sub-agents in their place.
type Feed struct {
	RunID string
	// See is given each event once, and how many sub-agents down it is.
	See func(depth int, event routes.FeedEvent)

	depth, seen int
	child       *Feed
}

// Follow is Await for a run that is done or waiting, and meanwhile reads its feed.
func (c Client) Follow(ctx context.Context, feed *Feed) (run.View, error) {
	return c.await(ctx, feed, run.Waiting)
}

func (c Client) await(ctx context.Context, feed *Feed, or ...run.Status) (run.View, error) {
	for {
		view, err := c.Get(ctx, feed.RunID) // First, so that the events which led to it are all read.
		if err == nil && view.Removed == "" && feed.See != nil {
			err = c.read(ctx, feed)
		}
		if err != nil || view.Status == run.Done || slices.Contains(or, view.Status) {
			return view, err
		}
		time.Sleep(c.PollEvery())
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
