package bank

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/money"
	"interlock/shared/rest"
	"interlock/shared/tool"
)

type refundInput struct {
	PaymentID   string `json:"payment_id" pattern:"^[A-Za-z0-9_-]{1,255}$"`
	AmountMinor int64  `json:"amount_minor" min:"1"`
	Currency    string `json:"currency" pattern:"^[A-Za-z]{3}$" normalize:"lower"`
	Reason      string `json:"reason" max:"500"`
}

type receipt struct {
	RefundID    string `json:"refund_id"`
	PaymentID   string `json:"payment_id"`
	AmountMinor int64  `json:"amount_minor"`
	Currency    string `json:"currency"`
	Status      string `json:"status"`
}

type facts struct {
	CustomerID    string `json:"customer_id,omitempty"`
	PaidMinor     int64  `json:"paid_minor"`
	RefundedMinor int64  `json:"refunded_minor"`
}

type listing struct {
	Payments []Payment `json:"payments"`
}

type search struct {
	Query string `json:"query" max:"500"`
}

// Tools are list_payments, refund_payment and search_articles, on the bank at BANK_URL.
func Tools(env tool.Env) []tool.Tool {
	api := rest.New(env, "BANK_URL", "BANK_KEY")
	list := declare(tool.Spec[struct{}, listing]{
		Name: "list_payments", Risk: contract.Read, Forbidden: []string{"customer_id"},
		Trusted: []string{"payments.payment_id", "payments.amount_minor", "payments.currency"},
		Execute: func(ctx context.Context, call tool.Call, _ struct{}) (listing, error) {
			all, err := rest.Get[[]Payment](ctx, api, "/payments?customer=%s", cmp.Or(call.Actor.Attributes["customer_id"], "nobody"))
			return listing{slices.DeleteFunc(all, func(p Payment) bool { return p.Tenant != call.Actor.Tenant })}, err
		},
	}, contract.ByCaller, 90)
	articles := declare(tool.Spec[search, []string]{
		Name: "search_articles", Risk: contract.Read, ModelText: []string{"query"},
		Execute: func(_ context.Context, _ tool.Call, in search) ([]string, error) {
			return []string{"All about " + in.Query}, nil
		},
	}, contract.ByCaller, 30)
	return []tool.Tool{list, declare(refundSpec(api), contract.ByResource, 400), articles}
}

func declare[In, Out any](spec tool.Spec[In, Out], tenancy contract.Tenancy, retentionDays time.Duration) tool.Tool {
	spec.Version, spec.Owner, spec.System, spec.Purpose = 1, "tests", "The bank", "It is "+spec.Name+"."
	spec.Guidance = contract.Guidance{Choosing: "Use it.", Reading: "Read it."}
	spec.Access = contract.Access{Roles: []string{contract.Anyone}, Tenancy: tenancy, ActsAs: contract.AsService, Resources: "The tenant's."}
	spec.Data = tool.Data{
		Classification: contract.Confidential, Retention: retentionDays * 24 * time.Hour, Residency: "Here.", Secrets: []string{"BANK_KEY"}, Network: []string{"The bank"},
	}
	return tool.New(spec)
}

func refundSpec(api rest.API) tool.Spec[refundInput, receipt] {
	return tool.Spec[refundInput, receipt]{
		Name: "refund_payment", Risk: contract.Irreversible, ModelText: []string{"reason"}, Forbidden: []string{"metadata"}, Timeout: 8 * time.Second,
		Effect: &tool.Effect{
			KeyFields: []string{"payment_id", "amount_minor", "currency"}, Window: 24 * time.Hour,
			ResourceField: "payment_id", AmountField: "amount_minor", CurrencyField: "currency",
			DownstreamKey: 23 * time.Hour, LookUp: "Find the refund that has the key.", Settle: 2 * time.Minute, CanFailLater: true,
			Undo: contract.Undo{By: contract.Never, Note: "Only a new payment brings the money back."}, Receipt: contract.Receipt{ID: "refund_id"},
		},
		Facts:         facts{},
		Preconditions: map[string]string{"wrong_currency": "The currency is the payment's.", "amount_too_large": "That much is left."},
		Prepare: func(ctx context.Context, _ tool.Call, in refundInput) (tool.Plan, error) {
			found, err := rest.Get[[]Payment](ctx, api, "/payments?id=%s", in.PaymentID)
			if len(found) == 0 {
				return tool.Plan{}, err
			}
			return plan(in, found[0]), nil
		},
		Execute: func(ctx context.Context, call tool.Call, in refundInput) (receipt, error) {
			made, err := rest.Post[Refund](ctx, api, call.IdempotencyKey, in, "/refunds")
			switch made.Status {
			case storedError:
				return receipt{}, tool.MayFinishLater("downstream_error", "the bank answered with an error")
			case replayedError:
				return receipt{}, tool.Replayed("the bank answered with the same error")
			case "failed":
				return receipt{}, failed()
			}
			return receiptOf(in, made), err
		},
		Reconcile: func(ctx context.Context, call tool.Call, in refundInput) (finding tool.Finding[receipt], _ error) {
			found, err := rest.Get[[]Refund](ctx, api, "/refunds?key=%s", call.IdempotencyKey)
			if len(found) > 0 && found[0].Status == "failed" {
				finding.Failed = failed()
			} else if len(found) > 0 {
				finding.Happened = new(receiptOf(in, found[0]))
			}
			return finding, err
		},
		Pending: func(out receipt) bool { return out.Status == "pending" },
	}
}

func plan(in refundInput, p Payment) tool.Plan {
	amount := func(minor int64) string { return money.Format(minor, p.Currency) }
	plan := tool.Plan{
		Tenant: p.Tenant, Facts: facts{CustomerID: p.Customer, PaidMinor: p.Amount, RefundedMinor: p.Refunded},
		Preview: fmt.Sprintf("Refund %s of payment %s, of which %s was paid and %s is already refunded.", amount(in.AmountMinor), p.ID, amount(p.Amount), amount(p.Refunded)),
	}
	if in.Currency != p.Currency {
		plan.Refusal = tool.Refuse(fault.Validation, "wrong_currency", "the payment was made in "+p.Currency, "")
	} else if in.AmountMinor > p.Amount-p.Refunded {
		plan.Refusal = tool.Refuse(fault.Conflict, "amount_too_large", "only "+amount(p.Amount-p.Refunded)+" is left to refund", "")
	}
	return plan
}

func receiptOf(in refundInput, r Refund) receipt {
	return receipt{r.ID, r.Payment, r.Amount, in.Currency, r.Status}
}

func failed() *contract.Error {
	return tool.Refuse(fault.Conflict, "refund_failed", "the bank reports the refund as failed", "")
}
