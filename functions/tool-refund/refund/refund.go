// Package refund is the refund_payment tool.
package refund

import (
	"time"

	"interlock/shared/contract"
	"interlock/shared/stripeclient"
	"interlock/shared/tool"
)

type input struct {
	PaymentID   string `json:"payment_id" pattern:"^[A-Za-z0-9_-]{1,255}$" jsonschema:"The payment's ID, as list_payments gives it."`
	AmountMinor int64  `json:"amount_minor" min:"1" jsonschema:"How much to refund, in the units of list_payments: 1250 is £12.50, but ¥1250."`
	Currency    string `json:"currency" pattern:"^[A-Za-z]{3}$" normalize:"lower" jsonschema:"The payment's three-letter currency code."`
	// Its length is Stripe's limit for a metadata value.
	Reason string `json:"reason" max:"500" jsonschema:"Why the customer wants the refund, in a sentence."`
}

type output struct {
	RefundID    string `json:"refund_id"`
	PaymentID   string `json:"payment_id"`
	AmountMinor int64  `json:"amount_minor"`
	Currency    string `json:"currency"`
	Amount      string `json:"amount,omitempty" jsonschema:"The amount as a person would write it."`
	Status      string `json:"status" jsonschema:"succeeded, or pending or requires_action if the money has yet to move."`
}

// Tools refunds all or part of a PaymentIntent.
func Tools(env tool.Env) []tool.Tool {
	api := account{env: env, client: stripeclient.New(env, "STRIPE_API_KEY")}
	return []tool.Tool{tool.New(tool.Spec[input, output]{
		Name: "refund_payment", Version: 3, Owner: "payments", Risk: contract.Irreversible, System: "Stripe",
		Purpose: "Refunds all or part of a payment to the card that made it. This cannot be undone.",
		Guidance: contract.Guidance{
			Choosing: "Use it once for each refund that the customer asks for. Asking again for the same amount of the same payment within a day returns the first refund.",
			Reading:  "Unless the status is succeeded, the refund is under way and can still fail, so do not say that the money has moved.",
		},
		Access: contract.Access{
			Roles: []string{contract.Anyone}, Tenancy: contract.ByResource, ActsAs: contract.AsService,
			Resources: "The PaymentIntents whose metadata.interlock_tenant, or else STRIPE_TENANT, names the caller's tenant. Policy decides whose.",
		},
		Data: tool.Data{
			Classification: contract.Confidential, Retention: 400 * 24 * time.Hour, Residency: "Wherever Stripe keeps the account's data.",
			Secrets: []string{"STRIPE_API_KEY"}, Network: []string{"api.stripe.com"},
		},
		ModelText: []string{"reason"},
		Forbidden: []string{"charge", "instructions_email", "metadata", "refund_application_fee", "reverse_transfer"},
		// Short, because timing out is safe, and a dead worker's intent is left alone for this long.
		Timeout: 8 * time.Second,
		Effect: &tool.Effect{
			KeyFields: []string{"payment_id", "amount_minor", "currency"}, Window: 24 * time.Hour,
			ResourceField: "payment_id", AmountField: "amount_minor", CurrencyField: "currency",
			DownstreamKey: 23 * time.Hour, // Stripe's 24 hours, less a margin for clocks.
			LookUp:        "Among the payment's refunds, find the one whose metadata.interlock_effect is the key. Stripe can finish a refund after it has answered 500.",
			Settle:        2 * time.Minute,
			CanFailLater:  true,
			Undo:          contract.Undo{By: contract.Never, Note: "Only a new payment by the customer brings the money back."},
			Receipt:       contract.Receipt{ID: "refund_id"},
		},
		Facts: facts{},
		Preconditions: map[string]string{
			"not_paid":         "The payment has succeeded.",
			"wrong_currency":   "The currency is the payment's.",
			"no_such_amount":   "The amount exists in that currency.",
			"amount_too_large": "The amount is no more than what is left, with pending refunds counted as made.",
			"payment_disputed": "The payment has no dispute that is open or lost.",
			"refund_canceled":  "No refund of this amount has been canceled, and the amount leaves alone the money of any that has.",
		},
		Prepare: api.prepare, Execute: api.create, Reconcile: api.find, List: api.list, Pending: pending,
	})}
}
