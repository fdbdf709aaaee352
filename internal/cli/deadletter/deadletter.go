// Package deadletter reads a stack's dead-letter queue, and sends its messages back.
package deadletter

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"interlock/internal/state/queue"
	"interlock/shared/fault"
)

const (
	// maxHeld bounds one pass, whose messages are all held in memory.
	maxHeld = 500
	// holdSeconds is how long they stay hidden if this process dies.
	holdSeconds = 120
)

// Letter describes a message without its input.
type Letter struct {
	ID     string    `json:"id"`
	SentAt time.Time `json:"sent_at"`
	// Sender is the IAM ID of whoever sent it first. For one with a Cause, that is the turn function.
	Sender    string `json:"sender"`
	RunID     string `json:"run_id,omitempty"`
	RequestID string `json:"request_id,omitempty"`
	Tenant    string `json:"tenant,omitempty"`
	Agent     string `json:"agent,omitempty"`
	// Cause is why it was refused. Without one, SQS gave up after every delivery had failed.
	Cause *fault.Error `json:"error,omitempty"`
	Fate  Fate         `json:"fate"`
}

// Fate is what becomes of a letter.
type Fate string

// The fates.
const (
	Kept     Fate = "kept"
	Redriven Fate = "redriven"
	Dropped  Fate = "dropped"
)

// Report is one pass over the queue.
type Report struct {
	Letters []Letter `json:"letters"`
	// Unseen is about how many more there are. A FIFO queue hides those that are behind a kept letter of their group.
	Unseen int `json:"unseen"`
}

// Box is a dead-letter queue, and the queue that it serves.
type Box struct {
	SQS             *sqs.Client
	URL, RedriveURL string
}

// Sort gives each letter that can be seen its fate. With an error, the report has what was done until then.
func (b Box) Sort(ctx context.Context, fateOf func(Letter) Fate) (report Report, err error) {
	report.Letters = []Letter{}
	var held []*string
	defer func() { err = errors.Join(err, b.release(context.WithoutCancel(ctx), held)) }()
	for len(held) < maxHeld {
		out, err := b.SQS.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{
			QueueUrl: &b.URL, MaxNumberOfMessages: 10, VisibilityTimeout: holdSeconds, WaitTimeSeconds: 1,
			MessageAttributeNames: []string{"error", queue.FirstSender}, MessageSystemAttributeNames: []types.MessageSystemAttributeName{types.MessageSystemAttributeNameAll},
		})
		if err != nil {
			return report, err
		} else if len(out.Messages) == 0 {
			break
		}
		for _, message := range out.Messages {
			letter := describe(message)
			letter.Fate = fateOf(letter)
			if letter.Fate != Kept && err == nil {
				err = b.dispose(ctx, message, letter)
			}
			if err != nil || letter.Fate == Kept {
				letter.Fate, held = Kept, append(held, message.ReceiptHandle)
			}
			report.Letters = append(report.Letters, letter)
		}
		if err != nil {
			return report, err
		}
	}
	report.Unseen, err = b.Count(ctx)
	return report, err
}

// Count is about how many letters are waiting.
func (b Box) Count(ctx context.Context) (int, error) {
	const name = types.QueueAttributeNameApproximateNumberOfMessages
	out, err := b.SQS.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{QueueUrl: &b.URL, AttributeNames: []types.QueueAttributeName{name}})
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(out.Attributes[string(name)])
}

func describe(m types.Message) Letter {
	sent, _ := strconv.ParseInt(m.Attributes["SentTimestamp"], 10, 64)
	letter := Letter{ID: aws.ToString(m.MessageId), SentAt: time.UnixMilli(sent).UTC(), Sender: m.Attributes["SenderId"]}
	if first := m.MessageAttributes[queue.FirstSender].StringValue; first != nil {
		letter.Sender = *first
	}
	var message queue.Message
	_ = json.Unmarshal([]byte(aws.ToString(m.Body)), &message) // It keeps the fields that fit.
	letter.RunID = message.Wake
	if message.Validate() == nil {
		letter.RunID = message.RunID()
	}
	letter.RequestID, letter.Tenant, letter.Agent = message.RequestID, message.Actor.Tenant, message.Agent
	if cause, refused := m.MessageAttributes["error"]; refused {
		letter.Cause = fault.New(fault.Internal, "unreadable_cause", "its error attribute is not JSON")
		_ = json.Unmarshal([]byte(aws.ToString(cause.StringValue)), letter.Cause)
	}
	return letter
}

// dispose sends before it deletes, so nothing is lost. A second delivery finds the first one's run.
func (b Box) dispose(ctx context.Context, m types.Message, letter Letter) error {
	if letter.Fate == Redriven {
		again := &sqs.SendMessageInput{
			QueueUrl: &b.RedriveURL, MessageBody: m.Body, MessageGroupId: new(m.Attributes["MessageGroupId"]), MessageDeduplicationId: new(rand.Text()),
		}
		if letter.Cause == nil { // It goes back with the rest, unread, so nobody has vouched for it.
			again.MessageAttributes = map[string]types.MessageAttributeValue{queue.FirstSender: {DataType: new("String"), StringValue: &letter.Sender}}
		}
		if _, err := b.SQS.SendMessage(ctx, again); err != nil {
			return err
		}
	}
	_, err := b.SQS.DeleteMessage(ctx, &sqs.DeleteMessageInput{QueueUrl: &b.URL, ReceiptHandle: m.ReceiptHandle})
	return err
}

func (b Box) release(ctx context.Context, held []*string) (err error) {
	for _, receipt := range held {
		_, failure := b.SQS.ChangeMessageVisibility(ctx, &sqs.ChangeMessageVisibilityInput{QueueUrl: &b.URL, ReceiptHandle: receipt, VisibilityTimeout: 0})
		err = cmp.Or(err, failure)
	}
	return err
}
