package contract_test

import (
	"encoding/json"
	"fmt"

	"interlock/shared/actor"
	"interlock/shared/contract"
)

// Arguments that fit the schema come back in one canonical form. Any others earn a rejection that a model can correct.
func ExampleContract_CheckInput() {
	var credit contract.Contract
	err := json.Unmarshal([]byte(`{"name": "grant_credit", "input_schema": {
		"type": "object", "required": ["account_id", "points"], "additionalProperties": false,
		"properties": {"account_id": {"type": "string"}, "points": {"type": "integer", "minimum": 1}}
	}}`), &credit)
	if err != nil {
		panic(err)
	}

	canonical, _ := credit.CheckInput([]byte(`{ "points": 1e2, "account_id": "acct_1" }`))
	fmt.Println(string(canonical))

	_, rejection := credit.CheckInput([]byte(`{"account_id": "acct_1", "points": 0}`))
	fmt.Println(rejection.Status, rejection.Error.Code)
	// Output:
	// {"account_id":"acct_1","points":100}
	// REJECTED invalid_arguments
}

// Two calls are the same action if their key fields are the same, however else they are worded.
func ExampleContract_Identify() {
	credit := contract.Contract{
		Name:   "grant_credit",
		Effect: &contract.Effect{KeyFields: []string{"account_id", "points"}, ResourceField: "account_id"},
	}
	caller := actor.Actor{ID: "ada", Tenant: "acme"}
	first := credit.Identify(caller, []byte(`{"account_id":"acct_1","points":100,"note":"Late delivery."}`))
	reworded := credit.Identify(caller, []byte(`{"account_id":"acct_1","points":100,"note":"It came late."}`))
	larger := credit.Identify(caller, []byte(`{"account_id":"acct_1","points":200,"note":"Late delivery."}`))

	fmt.Println("reworded, same action:", reworded.Key == first.Key)
	fmt.Println("larger, same action:", larger.Key == first.Key)
	fmt.Println("larger, same lock:", larger.Resource == first.Resource)
	// Output:
	// reworded, same action: true
	// larger, same action: false
	// larger, same lock: true
}
