package actor_test

import (
	"fmt"

	"interlock/shared/actor"
)

func ExampleActor_Validate() {
	caller := actor.Actor{ID: "ada", Roles: []string{"customer"}}
	fmt.Println(caller.Validate())

	caller.Tenant = "acme"
	fmt.Println(caller.Validate())
	// Output:
	// invalid_actor: the actor needs an "id" and a "tenant"
	// <nil>
}

// A caller is an ID within a tenant. Their roles can change.
func ExampleActor_Is() {
	ada := actor.Actor{ID: "ada", Tenant: "acme"}
	fmt.Println(ada.Is(actor.Actor{ID: "ada", Tenant: "acme", Roles: []string{"approver"}}))
	fmt.Println(ada.Is(actor.Actor{ID: "ada", Tenant: "globex"}))
	// Output:
	// true
	// false
}
