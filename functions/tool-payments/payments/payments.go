// Package payments is the list_payments tool.
package payments

import (
	"context"
	"time"

	"github.com/stripe/stripe-go/v85"

	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/stripeclient"
	"interlock/shared/tool"
)

const pageSize = 100

// input is empty: whose payments are listed is never the model's choice.
type input struct{}

type output struct {
	Payments []payment `json:"payments"`
	HasMore  bool      `json:"has_more" jsonschema:"True if older payments were left out."`
}

type payment struct {
	ID            string `json:"payment_id"`
	AmountMinor   int64  `json:"amount_minor"`
	RefundedMinor int64  `json:"refunded_minor"`
	Currency      string `json:"currency"`
	Status        string `json:"status"`
	Description   string `json:"description"`
	Created       string `json:"created"`
}

// Tool lists the caller's PaymentIntents. It needs only a read-only key.
func Tool(source stripeclient.Source) tool.Tool {
	return tool.New(tool.Spec[input, output]{
		Name:    "list_payments",
		Version: 1,
		Description: "Lists the latest 100 payments of the customer you are talking to, newest first. " +
			"Amounts are in minor units: 1250 gbp is £12.50.",
		Risk: contract.Read,
		// Anyone who can place an order may have written a description.
		Trusted: []string{"payments.payment_id", "payments.amount_minor", "payments.currency"},
		Execute: func(ctx context.Context, call tool.Call, _ input) (output, error) {
			return list(ctx, source, call.Actor.Attributes["customer_id"])
		},
	})
}

func list(ctx context.Context, source stripeclient.Source, customer string) (output, error) {
	if customer == "" { // Stripe would list everyone's.
		return output{}, tool.Refuse(fault.Usage, "no_customer", "the caller has no customer_id attribute", "")
	}
	client, err := source(ctx)
	if err != nil {
		return output{}, err
	}
	params := &stripe.PaymentIntentListParams{Customer: &customer, ListParams: stripe.ListParams{Limit: new(int64(pageSize))}}
	params.AddExpand("data.latest_charge")
	page := client.V1PaymentIntents.List(ctx, params)
	if err := page.Err(); err != nil {
		return output{}, stripeclient.Classify(err)
	}
	out := output{Payments: []payment{}, HasMore: page.Meta().HasMore}
	for _, intent := range page.Data() {
		p := payment{
			ID: intent.ID, AmountMinor: intent.Amount, Currency: string(intent.Currency), Status: string(intent.Status),
			Description: intent.Description, Created: time.Unix(intent.Created, 0).UTC().Format(time.RFC3339),
		}
		if intent.LatestCharge != nil {
			p.RefundedMinor = intent.LatestCharge.AmountRefunded
		}
		out.Payments = append(out.Payments, p)
	}
	return out, nil
}
