package refund

import (
	"context"
	"errors"
	"time"

	"github.com/stripe/stripe-go/v85"

	"interlock/shared/contract"
	"interlock/shared/money"
	"interlock/shared/stripeclient"
	"interlock/shared/tool"
)

// markerField holds the idempotency key on the refund itself. Stripe forgets
// keys after a day, and cannot be asked about one.
const markerField = "interlock_effect"

type account struct {
	env    tool.Env
	client stripeclient.Source
}

// payment is nil if it is not the caller's tenant's.
func (a account) payment(ctx context.Context, client *stripe.Client, call tool.Call, id string) (*stripe.PaymentIntent, error) {
	params := &stripe.PaymentIntentRetrieveParams{}
	params.AddExpand("latest_charge")
	payment, err := client.V1PaymentIntents.Retrieve(ctx, id, params)
	if err != nil {
		return nil, stripeclient.Classify(err)
	}
	if len(stripeclient.Own(a.env, call, payment)) == 0 {
		return nil, nil
	}
	return payment, nil
}

func (a account) prepare(ctx context.Context, call tool.Call, in input) (tool.Plan, error) {
	client, err := a.client(ctx)
	if err != nil {
		return tool.Plan{}, err
	}
	payment, err := a.payment(ctx, client, call, in.PaymentID)
	if payment == nil {
		return tool.Plan{}, err // A plan with no tenant is refused as not found.
	}
	r := record{payment: payment}
	r.refunds, err = a.refunds(ctx, in.PaymentID)
	if err == nil && r.disputed() {
		r.disputes, err = disputes(ctx, client, in.PaymentID)
	}
	p := plan(in, r)
	p.Tenant = call.Actor.Tenant
	return p, err
}

// disputes gives none if they cannot be listed, so that the payment counts as still in dispute. Only an outage is waited for.
func disputes(ctx context.Context, client *stripe.Client, paymentID string) ([]*stripe.Dispute, error) {
	page := client.V1Disputes.List(ctx, &stripe.DisputeListParams{PaymentIntent: &paymentID, ListParams: stripe.ListParams{Limit: new(int64(100))}})
	known, ok := errors.AsType[*contract.Error](stripeclient.Classify(page.Err()))
	if ok && known.RetryClass != contract.NonRetryable {
		return nil, known
	}
	return page.Data(), nil
}

func (a account) create(ctx context.Context, call tool.Call, in input) (output, error) {
	client, err := a.client(ctx)
	if err != nil {
		return output{}, err
	}
	// The mark or the setting may have changed since the grant, and a resend can come long after it.
	payment, err := a.payment(ctx, client, call, in.PaymentID)
	if err != nil {
		return output{}, tool.Beforehand(err)
	}
	if payment == nil {
		return output{}, tool.NotFound()
	}
	params := &stripe.RefundCreateParams{
		Params:        stripe.Params{IdempotencyKey: &call.IdempotencyKey},
		PaymentIntent: &in.PaymentID,
		Amount:        &in.AmountMinor,
		// Stripe's own reason field is not the model's to set: "fraudulent" block-lists the card.
		Metadata: map[string]string{markerField: call.IdempotencyKey, "reason": in.Reason},
	}
	// Otherwise the connected account would keep its money, and the platform would pay. No other payment has a pin.
	if route, err := tool.Pinned[routing](call); err == nil && route.ReverseTransfer {
		params.ReverseTransfer = new(true)
	}
	refund, err := client.V1Refunds.Create(ctx, params)
	if err != nil {
		return output{}, stripeclient.Classify(err)
	}
	if failed := failure(refund); failed != nil {
		return output{}, failed
	}
	return receipt(in, refund), nil
}

// find goes by the key alone, which only the tenant that made a refund has. So a refund under way is settled whoever owns its payment now.
func (a account) find(ctx context.Context, call tool.Call, in input) (tool.Finding[output], error) {
	var found tool.Finding[output]
	refunds, err := a.refunds(ctx, in.PaymentID)
	for _, refund := range refunds {
		if refund.Metadata[markerField] != call.IdempotencyKey {
			continue
		}
		found.Failed = failure(refund)
		if found.Failed == nil {
			found.Happened = new(receipt(in, refund))
			break
		}
	}
	return found, err
}

// list takes one page of the account's refunds, and keeps those that have the mark and move money.
func (a account) list(ctx context.Context, _ tool.Call, period contract.Period) (listing tool.Listing, err error) {
	client, err := a.client(ctx)
	if err != nil {
		return listing, err
	}
	params := &stripe.RefundListParams{CreatedRange: &stripe.RangeQueryParams{GreaterThanOrEqual: period.Since.Unix()}}
	params.Limit = new(int64(contract.MaxListed))
	if !period.Until.IsZero() {
		params.CreatedRange.LesserThan = period.Until.Add(time.Second - 1).Unix() // Stripe counts whole seconds.
	}
	if period.Cursor != "" {
		params.StartingAfter = &period.Cursor
	}
	page := client.V1Refunds.List(ctx, params)
	if err := page.Err(); err != nil {
		return listing, stripeclient.Classify(err)
	}
	for _, refund := range page.Data() {
		if key := refund.Metadata[markerField]; key != "" && failure(refund) == nil {
			listing.Effects = append(listing.Effects, tool.Listed{Key: key, ID: refund.ID, Amount: &contract.Amount{Minor: refund.Amount, Currency: string(refund.Currency)}})
		}
		if page.Meta().HasMore {
			listing.Next = refund.ID
		}
	}
	return listing, nil
}

// refunds pages through all of a payment's refunds, since they cannot be searched.
func (a account) refunds(ctx context.Context, paymentID string) ([]*stripe.Refund, error) {
	client, err := a.client(ctx)
	if err != nil {
		return nil, err
	}
	var all []*stripe.Refund
	params := &stripe.RefundListParams{PaymentIntent: &paymentID, ListParams: stripe.ListParams{Limit: new(int64(100))}}
	for refund, err := range client.V1Refunds.List(ctx, params).All(ctx) {
		if err != nil {
			return nil, stripeclient.Classify(err)
		}
		all = append(all, refund)
	}
	return all, nil
}

func receipt(in input, refund *stripe.Refund) output {
	return output{
		RefundID: refund.ID, PaymentID: in.PaymentID, AmountMinor: refund.Amount, Currency: in.Currency,
		Amount: money.Format(refund.Amount, in.Currency), Status: string(refund.Status),
	}
}
