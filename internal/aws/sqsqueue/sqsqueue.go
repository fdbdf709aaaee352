// Package sqsqueue is the queue on SQS FIFO.
package sqsqueue

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"interlock/internal/state/queue"
	"interlock/shared/fault"
)

// Config names the queues.
type Config struct {
	URL string
	// DeadLetterURL is needed only by the queue's consumer.
	DeadLetterURL string
}

type fifo struct {
	client *sqs.Client
	cfg    Config
}

// New returns the queue.
func New(client *sqs.Client, cfg Config) queue.Queue { return fifo{client: client, cfg: cfg} }

func (f fifo) Wake(ctx context.Context, runID string) error {
	return f.send(ctx, f.cfg.URL, queue.WakeUp(runID), nil)
}

func (f fifo) DeadLetter(ctx context.Context, body string, cause *fault.Error) error {
	encoded, err := json.Marshal(cause)
	if err != nil {
		return err
	}
	return f.send(ctx, f.cfg.DeadLetterURL, body, map[string]types.MessageAttributeValue{
		"error": {DataType: new("String"), StringValue: new(string(encoded))},
	})
}

// send gives each message its own deduplication ID, or SQS would drop a second
// wake-up, and its own group, or one would wait behind a dead worker's message.
func (f fifo) send(ctx context.Context, url, body string, attributes map[string]types.MessageAttributeValue) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	id := rand.Text()
	_, err := f.client.SendMessage(ctx, &sqs.SendMessageInput{
		QueueUrl: &url, MessageBody: &body, MessageAttributes: attributes, MessageGroupId: &id, MessageDeduplicationId: &id,
	})
	return err
}
