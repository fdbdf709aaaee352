// Package refund is the refund_payment tool.
package refund

import (
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/shared/contract"
	"interlock/shared/stripeclient"
	"interlock/shared/tool"
)

type input struct {
	PaymentID   string `json:"payment_id" jsonschema:"The payment's ID, as list_payments gives it."`
	AmountMinor int64  `json:"amount_minor" jsonschema:"How much to refund, in minor units: 1250 is £12.50."`
	Currency    string `json:"currency" jsonschema:"The payment's three-letter currency code."`
	Reason      string `json:"reason" jsonschema:"Why the customer wants the refund, in a sentence."`
}

type output struct {
	RefundID    string `json:"refund_id"`
	PaymentID   string `json:"payment_id"`
	AmountMinor int64  `json:"amount_minor"`
	Currency    string `json:"currency"`
	Status      string `json:"status" jsonschema:"succeeded, or pending or requires_action if the money has yet to move."`
}

// Tool refunds all or part of a PaymentIntent.
func Tool(source stripeclient.Source) tool.Tool {
	api := account{source}
	return tool.New(tool.Spec[input, output]{
		Name:    "refund_payment",
		Version: 1,
		Description: "Refunds all or part of a payment to the card that made it. This cannot be undone. " +
			"Asking again for the same amount of the same payment within a day returns the first refund.",
		Risk: contract.Irreversible,
		// Short, because timing out is safe, and a dead worker's intent is left alone for this long.
		Timeout: 8 * time.Second,
		Constrain: func(schema *jsonschema.Schema) {
			schema.Properties["payment_id"].Pattern = `^[A-Za-z0-9_-]{1,255}$`
			schema.Properties["amount_minor"].Minimum = new(1.0)
			schema.Properties["currency"].Pattern = `^[A-Za-z]{3}$`
			schema.Properties["reason"].MaxLength = new(500) // Stripe's limit for a metadata value.
		},
		Normalize: func(in input) input {
			in.Currency = strings.ToLower(in.Currency)
			return in
		},
		Effect: &tool.Effect{
			KeyFields:     []string{"payment_id", "amount_minor", "currency"},
			ResourceField: "payment_id",
			AmountField:   "amount_minor",
			CurrencyField: "currency",
			Window:        24 * time.Hour,
			Settle:        2 * time.Minute,
			DownstreamKey: 23 * time.Hour, // Stripe's 24 hours, less a margin for clocks.
		},
		Facts:     facts{},
		Prepare:   api.prepare,
		Execute:   api.create,
		Reconcile: api.find,
	})
}
