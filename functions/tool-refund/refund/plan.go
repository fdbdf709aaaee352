package refund

import (
	"fmt"

	"github.com/stripe/stripe-go/v85"

	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/money"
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
		"Refund %s of payment %s, of which %s was paid and %s is already refunded.",
		money.Format(in.AmountMinor, in.Currency), payment.ID, money.Format(known.PaidMinor, in.Currency), money.Format(known.RefundedMinor, in.Currency))}

	switch left := known.PaidMinor - known.RefundedMinor; {
	case payment.Status != stripe.PaymentIntentStatusSucceeded:
		p.Refusal = tool.Refuse(fault.Conflict, "not_paid", fmt.Sprintf("the payment's status is %s", payment.Status), "")
	case string(payment.Currency) != in.Currency:
		p.Refusal = tool.Refuse(fault.Validation, "wrong_currency",
			fmt.Sprintf("the payment was made in %s", payment.Currency), "Use the payment's currency.")
	case in.AmountMinor%money.Step(in.Currency) != 0:
		p.Refusal = tool.Refuse(fault.Validation, "no_such_amount",
			fmt.Sprintf("amounts in %s are multiples of %d", in.Currency, money.Step(in.Currency)), "Multiply the ordinary amount by that.")
	case in.AmountMinor > left:
		p.Refusal = tool.Refuse(fault.Conflict, "amount_too_large",
			fmt.Sprintf("only %s (%d minor units) is left to refund", money.Format(left, in.Currency), left), "Tell the customer what is left.")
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
