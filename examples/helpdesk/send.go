package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
)

type request struct {
	// RequestID must be the same whenever this message is sent again.
	RequestID      string `json:"request_id"`
	ConversationID string `json:"conversation_id"`
	Agent          string `json:"agent"`
	Input          string `json:"input"`
	Actor          actor  `json:"actor"`
}

// actor is believed, within the acts_for of this sender in agents/principals.yaml.
// Take it from your own sign-in, never from the message.
type actor struct {
	ID         string            `json:"id"`
	Tenant     string            `json:"tenant"`
	Roles      []string          `json:"roles"`
	Attributes map[string]string `json:"attributes,omitempty"`
}

func send(ctx context.Context, settings aws.Config, queue string, r request) error {
	body, err := json.Marshal(r)
	if err != nil {
		return err
	}
	// SQS takes only short ASCII for these two. A group keeps one ticket's messages in order.
	group, once := fmt.Sprintf("%x", sha256.Sum256([]byte(r.Actor.Tenant+"\n"+r.ConversationID))), fmt.Sprintf("%x", sha256.Sum256(body))
	_, err = sqs.NewFromConfig(settings).SendMessage(ctx, &sqs.SendMessageInput{
		QueueUrl: &queue, MessageBody: new(string(body)), MessageGroupId: &group, MessageDeduplicationId: &once,
	})
	return err
}
