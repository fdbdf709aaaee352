package tool_test

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"interlock/shared/actor"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

// A read needs a declaration and one function. Its schemas come from the Go types, and every call is held to them.
func ExampleNew() {
	type query struct {
		SKU string `json:"sku" pattern:"^[A-Z0-9-]{1,20}$" jsonschema:"The product's code."`
	}
	type stock struct {
		Units int `json:"units"`
	}
	checkStock := tool.New(tool.Spec[query, stock]{
		Name: "check_stock", Version: 1, Owner: "warehouse", Risk: contract.Read, System: "The warehouse",
		Purpose:  "Says how many units of a product are in stock.",
		Guidance: contract.Guidance{Choosing: "Use it before you promise a delivery.", Reading: "Zero means sold out."},
		Access:   contract.Access{Roles: []string{contract.Anyone}, Tenancy: contract.ByCaller, ActsAs: contract.AsService, Resources: "The tenant's stock."},
		Data:     tool.Data{Classification: contract.Internal, Retention: 30 * 24 * time.Hour, Residency: "The stack's region.", Network: []string{"none"}},
		Execute: func(_ context.Context, call tool.Call, in query) (stock, error) {
			if call.Actor.Tenant != "acme" || in.SKU != "MUG-1" {
				return stock{}, tool.NotFound()
			}
			return stock{Units: 12}, nil
		},
	})

	// In a deployed tool, serve.Function does this.
	function, err := tool.NewFunction(tool.Config{}, checkStock)
	if err != nil {
		panic(err)
	}
	for _, arguments := range []string{`{"sku": "MUG-1"}`, `{"sku": "MUG-2"}`, `{"sku": "a mug"}`} {
		response, err := function.Handle(context.Background(), contract.Request{
			Format: contract.Format, Op: contract.Execute, Tool: "check_stock",
			Actor: actor.Actor{ID: "ada", Tenant: "acme"}, Arguments: []byte(arguments),
		})
		switch {
		case err != nil:
			panic(err)
		case response.Error != nil:
			fmt.Println(response.Status, response.Error.Code)
		default:
			fmt.Println(response.Status, string(response.Output))
		}
	}
	// Output:
	// SUCCEEDED {"units":12}
	// REJECTED not_found
	// REJECTED invalid_arguments
}

// A write also declares which calls are the same action. This one has no Reconcile, so an attempt whose answer is lost goes to a person.
func ExampleEffect() {
	type credit struct {
		AccountID string `json:"account_id" pattern:"^[a-z0-9_]{1,64}$"`
		Points    int64  `json:"points" min:"1" max:"100000"`
		Note      string `json:"note" max:"200"`
	}
	type receipt struct {
		ID string `json:"id"`
	}
	published, err := tool.Publish(tool.New(tool.Spec[credit, receipt]{
		Name: "grant_credit", Version: 1, Owner: "loyalty", Risk: contract.Material, System: "The accounts API",
		Purpose:   "Adds points to a customer's account.",
		Guidance:  contract.Guidance{Choosing: "Use it once for each credit that is due.", Reading: "The ID is the credit's."},
		Access:    contract.Access{Roles: []string{"support"}, Tenancy: contract.ByCaller, ActsAs: contract.AsService, Resources: "The tenant's accounts."},
		Data:      tool.Data{Classification: contract.Confidential, Retention: 90 * 24 * time.Hour, Residency: "The API's region.", Network: []string{"The accounts API"}},
		ModelText: []string{"note"},
		Effect: &tool.Effect{
			KeyFields: []string{"account_id", "points"}, Window: 24 * time.Hour, ResourceField: "account_id",
			LookUp: "Look at the account's statement.", Receipt: contract.Receipt{ID: "id"},
			Undo: contract.Undo{By: contract.Never, Note: "Points cannot be taken back."},
		},
		Execute: func(context.Context, tool.Call, credit) (receipt, error) {
			return receipt{ID: "cr_1"}, nil // Call your API here, once, with the call's IdempotencyKey.
		},
	}))
	if err != nil {
		panic(err)
	}

	var file contract.File
	if err := json.Unmarshal(published, &file); err != nil {
		panic(err)
	}
	effect := file.Tools[0].Effect
	fmt.Println("the same action:", effect.KeyFields, "in one", effect.Scope)
	fmt.Println("can be looked up:", effect.Reconciles)
	// Output:
	// the same action: [account_id points] in one tenant
	// can be looked up: false
}
