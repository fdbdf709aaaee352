// Command tool-change-plan is a sample of a write that sets state. Its tests copy this folder into functions.
package main

import (
	"context"
	"time"

	"interlock/shared/contract"
	"interlock/shared/rest"
	"interlock/shared/tool"
	"interlock/shared/tool/serve"
)

type input struct {
	AccountID string `json:"account_id" pattern:"^[A-Za-z0-9_-]{1,64}$"`
	Plan      string `json:"plan" enum:"free,basic,pro"`
}

type change struct {
	ID   string `json:"id"`
	From string `json:"from"`
	To   string `json:"to"`
}

type account struct {
	Tenant string `json:"tenant"`
	Plan   string `json:"plan"`
	ReadAt string `json:"read_at"`
}

func main() { serve.Function(tools) }

func tools(env tool.Env) []tool.Tool {
	api := rest.New(env, "PLANS_API_BASE", "PLANS_API_KEY")
	return []tool.Tool{tool.New(tool.Spec[input, change]{
		Name: "change_plan", Version: 1, Owner: "billing", Risk: contract.Reversible, System: "The accounts API",
		Purpose:  "Puts an account on a plan.",
		Guidance: contract.Guidance{Choosing: "Use it when the customer names the plan that they want.", Reading: "It gives the old plan and the new."},
		Access: contract.Access{
			Roles: []string{contract.Anyone}, Tenancy: contract.ByResource, ActsAs: contract.AsService, Resources: "The tenant's accounts.",
		},
		Data: tool.Data{
			Classification: contract.Confidential, Retention: 90 * 24 * time.Hour, Residency: "The API's region.",
			Secrets: []string{"PLANS_API_KEY"}, Network: []string{"The accounts API"},
		},
		Timeout: 3 * time.Second,
		Effect: &tool.Effect{
			KeyFields: []string{"account_id", "plan"}, Window: 30 * 24 * time.Hour, ResourceField: "account_id",
			LookUp: "List the plan changes that have the key.", Settle: time.Minute,
			Undo:    contract.Undo{By: contract.Superseded, Note: "Change the plan again."},
			Receipt: contract.Receipt{ID: "id", OldVersion: "from", NewVersion: "to"},
		},
		Facts: account{}, Immaterial: []string{"read_at"}, // The facts hold the present plan.
		Prepare: func(ctx context.Context, _ tool.Call, in input) (tool.Plan, error) {
			found, err := rest.Get[account](ctx, api, "/accounts/%s", in.AccountID)
			return tool.Plan{Facts: found, Tenant: found.Tenant, Preview: "From " + found.Plan + " to " + in.Plan + "."}, err
		},
		Execute: func(ctx context.Context, call tool.Call, in input) (change, error) {
			return rest.Post[change](ctx, api, call.IdempotencyKey, in, "/plan-changes")
		},
		Reconcile: func(ctx context.Context, call tool.Call, _ input) (tool.Finding[change], error) {
			return tool.First(rest.Get[[]change](ctx, api, "/plan-changes?key=%s", call.IdempotencyKey))
		},
	})}
}
