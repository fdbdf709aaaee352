// Package bus publishes announcements on EventBridge.
package bus

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"

	"interlock/internal/domain/views"
)

// New returns the publisher for a bus, or nil if there is none.
func New(client *eventbridge.Client, name string) views.Publisher {
	if name == "" {
		return nil
	}
	return func(ctx context.Context, item views.Announcement) error {
		detail, err := json.Marshal(item)
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
		defer cancel()
		out, err := client.PutEvents(ctx, &eventbridge.PutEventsInput{Entries: []types.PutEventsRequestEntry{{
			EventBusName: &name, Source: new(item.Source()), DetailType: new(string(item.Type)), Detail: new(string(detail)),
		}}})
		if err == nil && out.FailedEntryCount > 0 { // It arrives as HTTP 200.
			return errors.New("EventBridge refused the event: " + aws.ToString(out.Entries[0].ErrorCode))
		}
		return err
	}
}
