package client

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/tmaxmax/go-sse"

	"interlock/internal/base/retry"
	"interlock/internal/domain/views"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

const (
	// maxEventBytes holds the largest output.
	maxEventBytes = 16 << 20
	// maxReconnects is how often in a row a stream may break with nothing read. The waits add up to 25 seconds.
	maxReconnects = 8
)

// stream reads a run's stream until it closes, and resumes it if it breaks.
func (c Client) stream(ctx context.Context, feed *Feed) error {
	breaks, readTo := 0, feed.lastEventID
	return retry.Do(ctx, func(_ int, err error) (time.Duration, bool) {
		if readTo != feed.lastEventID {
			breaks, readTo = 0, feed.lastEventID
		}
		breaks++
		return 50 * time.Millisecond << breaks, breaks <= maxReconnects && fault.Transient(err)
	}, func() error {
		events, err := c.Routes().StreamRun(ctx, api.StreamQuery{ID: feed.RunID, LastEventID: feed.lastEventID})
		if err != nil {
			return err
		}
		for event, err := range events {
			if err == nil && event.FeedEvent != nil {
				err = c.take(ctx, feed, *event.FeedEvent)
			} else if err == nil {
				feed.Text(event)
			}
			if err != nil {
				return err
			}
			feed.lastEventID = event.ID
		}
		return c.readChild(ctx, feed)
	})
}

func readStream(body io.ReadCloser) api.Stream {
	return func(yield func(StreamEvent, error) bool) {
		defer body.Close()
		for sent, err := range sse.Read(body, &sse.ReadConfig{MaxEventSize: maxEventBytes}) {
			event := StreamEvent{ID: sent.LastEventID}
			if err == nil && sent.Type == string(views.StreamError) {
				cause := &fault.Error{}
				err = cmp.Or[error](json.Unmarshal([]byte(sent.Data), cause), cause)
			} else if err == nil {
				err = json.Unmarshal([]byte(sent.Data), &event)
			}
			if event.FeedEvent != nil {
				event.FeedEvent.Type = event.Type // The outer field hides it from JSON.
			}
			if !yield(event, err) || err != nil {
				return
			}
		}
	}
}
