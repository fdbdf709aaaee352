// Command helpdesk sends a customer's message to the support agent, and turns what the stack announces into a note for
// the ticket. It needs the stack's ProducerPolicy, and imports nothing of Interlock's. docs/helpdesk.md explains it.
package main

import (
	"context"
	"flag"
	"log"
	"os"

	"github.com/aws/aws-sdk-go-v2/config"
)

func main() {
	r := request{Agent: "support", Actor: actor{Roles: []string{"customer"}}}
	queue := flag.String("queue", "", "the stack's QueueUrl")
	api := flag.String("api", "", "the stack's IamApiUrl: read one of its events from standard input, and print a note for the ticket")
	customer := flag.String("stripe-customer", "", "the customer's ID in Stripe")
	flag.StringVar(&r.RequestID, "message", "", "the message's ID in the helpdesk")
	flag.StringVar(&r.ConversationID, "ticket", "", "the ticket's ID")
	flag.StringVar(&r.Actor.ID, "user", "", "the signed-in customer")
	flag.StringVar(&r.Actor.Tenant, "tenant", "", "their tenant")
	flag.StringVar(&r.Input, "text", "", "what they wrote")
	flag.Parse()
	r.Actor.Attributes = map[string]string{"customer_id": *customer}

	ctx := context.Background()
	settings, err := config.LoadDefaultConfig(ctx)
	switch {
	case err != nil:
	case *api != "":
		err = hear(ctx, settings, *api, os.Stdin, os.Stdout)
	default:
		err = send(ctx, settings, *queue, r)
	}
	if err != nil {
		log.Fatal(err)
	}
}
