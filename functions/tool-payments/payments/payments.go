// Package payments is the list_payments tool.
package payments

import (
	"context"
	"time"

	"github.com/stripe/stripe-go/v85"

	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/money"
	"interlock/shared/stripeclient"
	"interlock/shared/tool"
)

const (
	pageSize = 100
	// maxPages bounds the search for a tenant's payments among those that the customer has with others.
	maxPages = 10
)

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
	Amount        string `json:"amount" jsonschema:"What was paid, as a person would write it."`
	Status        string `json:"status"`
	Description   string `json:"description"`
	Created       string `json:"created"`
}

// Tools lists the caller's PaymentIntents. It needs only a read-only key, and on AWS is given no other.
func Tools(env tool.Env) []tool.Tool {
	secrets := []string{"STRIPE_READ_API_KEY", "STRIPE_API_KEY"}
	source := stripeclient.New(env, secrets...)
	return []tool.Tool{tool.New(tool.Spec[input, output]{
		Name: "list_payments", Version: 2, Owner: "payments", Risk: contract.Read, System: "Stripe",
		Purpose: "Lists the latest 100 payments of the customer you are talking to, newest first.",
		Guidance: contract.Guidance{
			Choosing: "Use it before any refund, to find the payment's ID and currency.",
			Reading:  "Minor units depend on the currency: 1250 is £12.50, but ¥1250. Compare amount_minor with amount.",
		},
		Access: contract.Access{
			Roles: []string{contract.Anyone}, Tenancy: contract.ByCaller, ActsAs: contract.AsService,
			Resources: "The PaymentIntents of the caller's customer_id whose metadata.interlock_tenant, or else STRIPE_TENANT, names the caller's tenant.",
		},
		Data: tool.Data{
			Classification: contract.Confidential, Retention: 90 * 24 * time.Hour, Residency: "Wherever Stripe keeps the account's data.",
			Secrets: secrets, Network: []string{"api.stripe.com"},
		},
		Forbidden: []string{"customer", "customer_id"},
		// Anyone who can place an order may have written a description.
		Trusted: []string{"payments.payment_id", "payments.amount_minor", "payments.currency"},
		Execute: func(ctx context.Context, call tool.Call, _ input) (output, error) {
			return list(ctx, env, source, call)
		},
	})}
}

func list(ctx context.Context, env tool.Env, source stripeclient.Source, call tool.Call) (output, error) {
	customer := call.Actor.Attributes["customer_id"]
	if customer == "" { // Stripe would list everyone's.
		return output{}, tool.Refuse(fault.Usage, "no_customer", "the caller has no customer_id attribute", "")
	}
	client, err := source(ctx)
	if err != nil {
		return output{}, err
	}
	params := &stripe.PaymentIntentListParams{Customer: &customer, ListParams: stripe.ListParams{Limit: new(int64(pageSize))}}
	params.AddExpand("data.latest_charge")
	var own []*stripe.PaymentIntent
	more := true
	for pages := 0; more && len(own) <= pageSize && pages < maxPages; pages++ {
		page := client.V1PaymentIntents.List(ctx, params)
		if err := page.Err(); err != nil {
			return output{}, stripeclient.Classify(err)
		}
		intents := page.Data()
		own = append(own, stripeclient.Own(env, call, intents...)...)
		more = page.Meta().HasMore && len(intents) > 0
		if more {
			params.StartingAfter = &intents[len(intents)-1].ID
		}
	}
	out := output{Payments: []payment{}, HasMore: more || len(own) > pageSize}
	for _, intent := range own[:min(len(own), pageSize)] {
		out.Payments = append(out.Payments, describe(intent))
	}
	return out, nil
}

func describe(intent *stripe.PaymentIntent) payment {
	paid := stripeclient.Paid(intent)
	p := payment{
		Amount: money.Format(paid, string(intent.Currency)),
		ID:     intent.ID, AmountMinor: paid, Currency: string(intent.Currency), Status: string(intent.Status),
		Description: intent.Description, Created: time.Unix(intent.Created, 0).UTC().Format(time.RFC3339),
	}
	if intent.LatestCharge != nil {
		p.RefundedMinor = intent.LatestCharge.AmountRefunded
	}
	return p
}
