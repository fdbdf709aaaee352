package refund

import (
	"fmt"
	"slices"

	"github.com/stripe/stripe-go/v85"

	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/money"
	"interlock/shared/stripeclient"
	"interlock/shared/tool"
)

const personsJob = "Do not try another amount. A person must deal with this in Stripe."

// record is what Stripe knows of a payment.
type record struct {
	payment *stripe.PaymentIntent
	refunds []*stripe.Refund
	// disputes is empty if there are none, or if they cannot be read.
	disputes []*stripe.Dispute
}

// facts is what policy may rely on. Those that are omitempty are left out where they do not apply.
type facts struct {
	CustomerID    string `json:"customer_id,omitempty"`
	PaidMinor     int64  `json:"paid_minor"`
	RefundedMinor int64  `json:"refunded_minor"`
	CanceledMinor int64  `json:"canceled_minor,omitempty"`
	// Disputed stays true after the dispute has closed.
	Disputed           bool   `json:"disputed,omitempty"`
	DestinationAccount string `json:"destination_account,omitempty"`
}

// routing is pinned for a destination charge, so that every attempt has the same parameters.
type routing struct {
	ReverseTransfer bool `json:"reverse_transfer"`
}

func plan(in input, r record) tool.Plan {
	known := r.facts()
	p := tool.Plan{Facts: known, Preview: preview(in, known), Refusal: r.refusal(in, known)}
	if known.DestinationAccount != "" {
		p.Pinned = routing{ReverseTransfer: true}
	} else if r.payment.TransferGroup != "" {
		p.Preview += " No separate transfer is reversed, so the platform's balance bears it."
	}
	return p
}

func (r record) disputed() bool {
	return r.payment.LatestCharge != nil && r.payment.LatestCharge.Disputed
}

// disputesWon reports whether the money is known to have stayed with the seller for good.
func (r record) disputesWon() bool {
	return len(r.disputes) > 0 && !slices.ContainsFunc(r.disputes, func(d *stripe.Dispute) bool {
		return d.Status != stripe.DisputeStatusWon && d.Status != stripe.DisputeStatusWarningClosed
	})
}

func (r record) facts() facts {
	known := facts{PaidMinor: stripeclient.Paid(r.payment), Disputed: r.disputed()}
	if r.payment.Customer != nil {
		known.CustomerID = r.payment.Customer.ID
	}
	if transfer := r.payment.TransferData; transfer != nil && transfer.Destination != nil {
		known.DestinationAccount = transfer.Destination.ID
	}
	for _, refund := range r.refunds {
		switch {
		case canceled(refund):
			known.CanceledMinor += refund.Amount
		case failure(refund) == nil:
			known.RefundedMinor += refund.Amount
		}
	}
	return known
}

func preview(in input, known facts) string {
	text := fmt.Sprintf("Refund %s of payment %s, of which %s was paid and %s is already refunded.",
		money.Format(in.AmountMinor, in.Currency), in.PaymentID, money.Format(known.PaidMinor, in.Currency), money.Format(known.RefundedMinor, in.Currency))
	if known.CanceledMinor > 0 {
		text += fmt.Sprintf(" A person has canceled %s of earlier refunds.", money.Format(known.CanceledMinor, in.Currency))
	}
	if known.Disputed {
		text += " The payment has been disputed."
	}
	if known.DestinationAccount != "" {
		text += fmt.Sprintf(" The transfer to the connected account %s is reversed in proportion, and any application fee is kept.", known.DestinationAccount)
	}
	return text
}

func (r record) refusal(in input, known facts) *contract.Error {
	left := known.PaidMinor - known.RefundedMinor
	sameCanceled := slices.ContainsFunc(r.refunds, func(refund *stripe.Refund) bool { return canceled(refund) && refund.Amount == in.AmountMinor })
	switch {
	case r.payment.Status != stripe.PaymentIntentStatusSucceeded:
		return tool.Refuse(fault.Conflict, "not_paid", fmt.Sprintf("the payment's status is %s", r.payment.Status), "")
	case known.Disputed && !r.disputesWon():
		return tool.Refuse(fault.Conflict, "payment_disputed", "the payment is disputed, so the bank may pay the money back too", personsJob)
	case string(r.payment.Currency) != in.Currency:
		return tool.Refuse(fault.Validation, "wrong_currency",
			fmt.Sprintf("the payment was made in %s", r.payment.Currency), "Use the payment's currency.")
	case in.AmountMinor%money.Step(in.Currency) != 0:
		return tool.Refuse(fault.Validation, "no_such_amount",
			fmt.Sprintf("amounts in %s are multiples of %d", in.Currency, money.Step(in.Currency)), "Multiply the ordinary amount by that.")
	case in.AmountMinor > left:
		return tool.Refuse(fault.Conflict, "amount_too_large",
			fmt.Sprintf("only %s (%d minor units) is left to refund", money.Format(left, in.Currency), left), "Tell the customer what is left.")
	case sameCanceled, in.AmountMinor > left-known.CanceledMinor:
		return canceledByPerson()
	default:
		return nil
	}
}

func canceled(refund *stripe.Refund) bool { return refund.Status == stripe.RefundStatusCanceled }

func canceledByPerson() *contract.Error {
	return tool.Refuse(fault.Conflict, "refund_canceled", "a person has canceled the refund of this money", personsJob)
}

// failure is set for a refund that exists but will move no money.
func failure(refund *stripe.Refund) *contract.Error {
	switch {
	case canceled(refund):
		return canceledByPerson()
	case refund.Status == stripe.RefundStatusFailed:
		return tool.Refuse(fault.Conflict, "refund_failed", "Stripe reports the refund as failed", "")
	default:
		return nil
	}
}

// pending reports whether a refund's money has yet to move.
func pending(out output) bool {
	status := stripe.RefundStatus(out.Status)
	return status == stripe.RefundStatusPending || status == stripe.RefundStatusRequiresAction
}
