// Command helpdesk sends a customer's message to the support agent, as a helpdesk would. It needs
// the stack's ProducerPolicy, and imports nothing of Interlock's. docs/helpdesk.md explains it.
package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"log"

	"github.com/aws/aws-sdk-go-v2/config"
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

// actor is believed as it is. Take it from your own sign-in, never from the message.
type actor struct {
	ID         string            `json:"id"`
	Tenant     string            `json:"tenant"`
	Roles      []string          `json:"roles"`
	Attributes map[string]string `json:"attributes"`
}

func main() {
	r := request{Agent: "support", Actor: actor{Roles: []string{"customer"}}}
	queue := flag.String("queue", "", "the stack's QueueUrl")
	customer := flag.String("stripe-customer", "", "the customer's ID in Stripe")
	flag.StringVar(&r.RequestID, "message", "", "the message's ID in the helpdesk")
	flag.StringVar(&r.ConversationID, "ticket", "", "the ticket's ID")
	flag.StringVar(&r.Actor.ID, "user", "", "the signed-in customer")
	flag.StringVar(&r.Actor.Tenant, "tenant", "", "their tenant")
	flag.StringVar(&r.Input, "text", "", "what they wrote")
	flag.Parse()
	r.Actor.Attributes = map[string]string{"customer_id": *customer}
	if err := send(context.Background(), *queue, r); err != nil {
		log.Fatal(err)
	}
}

func send(ctx context.Context, queue string, r request) error {
	settings, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		return err
	}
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
