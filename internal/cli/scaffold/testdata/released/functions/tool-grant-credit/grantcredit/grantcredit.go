// Package grantcredit is the grant_credit tool.
package grantcredit

import (
	"context"
	"time"

	"interlock/shared/contract"
	"interlock/shared/rest"
	"interlock/shared/tool"
)

type input struct {
	AccountID string `json:"account_id" pattern:"^[A-Za-z0-9_-]{1,64}$"`
	Points    int64  `json:"points" min:"1" max:"100000"`
	Note      string `json:"note" max:"200" jsonschema:"Why, in a sentence."`
}

type credit struct {
	ID string `json:"id"`
}

type account struct {
	Tenant     string `json:"tenant"`
	CustomerID string `json:"customer_id"`
}

// Tools credits an account through the company's API.
func Tools(env tool.Env) []tool.Tool {
	api := rest.New(env, "GRANT_CREDIT_API_BASE", "GRANT_CREDIT_API_KEY")
	return []tool.Tool{tool.New(tool.Spec[input, credit]{
		Name: "grant_credit", Version: 1, Owner: "platform", Risk: contract.Material, System: "The accounts API",
		Purpose:  "Adds points to a customer's account.",
		Guidance: contract.Guidance{Choosing: "Use it once for each credit that is due.", Reading: "The ID is the credit's."},
		Access: contract.Access{
			Roles: []string{contract.Anyone}, Tenancy: contract.ByResource, ActsAs: contract.AsService, Resources: "The tenant's accounts.",
		},
		Data: tool.Data{
			Classification: contract.Confidential, Retention: 90 * 24 * time.Hour, Residency: "The API's region.",
			Secrets: []string{"GRANT_CREDIT_API_KEY"}, Network: []string{"The accounts API"},
		},
		Effect: &tool.Effect{
			KeyFields: []string{"account_id", "points"}, Window: 24 * time.Hour, ResourceField: "account_id", AmountField: "points",
			LookUp: "List the credits that have the key.", Settle: time.Minute, // A credit that is not listed by then never will be.
			Undo: contract.Undo{By: contract.Never, Note: "Points cannot be taken back."}, Receipt: contract.Receipt{ID: "id"},
		},
		ModelText: []string{"note"},
		Facts:     account{},
		Prepare: func(ctx context.Context, _ tool.Call, in input) (tool.Plan, error) {
			found, err := rest.Get[account](ctx, api, "/accounts/%s", in.AccountID)
			return tool.Plan{Facts: found, Tenant: found.Tenant}, err
		},
		Execute: func(ctx context.Context, call tool.Call, in input) (credit, error) {
			return rest.Post[credit](ctx, api, call.IdempotencyKey, in, "/credits")
		},
		Reconcile: func(ctx context.Context, call tool.Call, _ input) (tool.Finding[credit], error) {
			return tool.First(rest.Get[[]credit](ctx, api, "/credits?key=%s", call.IdempotencyKey))
		},
	})}
}
