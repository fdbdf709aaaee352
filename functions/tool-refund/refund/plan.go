package refund

import (
	"fmt"

	"github.com/stripe/stripe-go/v85"

	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/tool"
)

// facts is what policy may rely on.
type facts struct {
	// CustomerID is left out for a payment that belongs to no customer.
	CustomerID    string `json:"customer_id,omitempty"`
	PaidMinor     int64  `json:"paid_minor"`
	RefundedMinor int64  `json:"refunded_minor"`
}

func plan(in input, payment *stripe.PaymentIntent, refunds []*stripe.Refund) tool.Plan {
	known := facts{PaidMinor: payment.Amount}
	if payment.Customer != nil {
		known.CustomerID = payment.Customer.ID
	}
	for _, refund := range refunds {
		if failure(refund) == nil {
			known.RefundedMinor += refund.Amount
		}
	}
	p := tool.Plan{Facts: known, Preview: fmt.Sprintf(
		"Refund %d minor units of %s on payment %s, of which %d were paid and %d are already refunded.",
		in.AmountMinor, in.Currency, payment.ID, known.PaidMinor, known.RefundedMinor)}

	switch left := known.PaidMinor - known.RefundedMinor; {
	case payment.Status != stripe.PaymentIntentStatusSucceeded:
		p.Refusal = tool.Refuse(fault.Conflict, "not_paid", fmt.Sprintf("the payment's status is %s", payment.Status), "")
	case string(payment.Currency) != in.Currency:
		p.Refusal = tool.Refuse(fault.Validation, "wrong_currency",
			fmt.Sprintf("the payment was made in %s", payment.Currency), "Use the payment's currency.")
	case in.AmountMinor > left:
		p.Refusal = tool.Refuse(fault.Conflict, "amount_too_large",
			fmt.Sprintf("only %d minor units are left to refund", left), "Tell the customer what is left.")
	}
	return p
}

// failure is set for a refund that exists but will move no money.
func failure(refund *stripe.Refund) *contract.Error {
	if refund.Status != stripe.RefundStatusFailed && refund.Status != stripe.RefundStatusCanceled {
		return nil
	}
	return tool.Refuse(fault.Conflict, "refund_failed", fmt.Sprintf("Stripe reports the refund as %s", refund.Status), "")
}
