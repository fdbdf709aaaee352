package fault_test

import (
	"errors"
	"fmt"

	"interlock/shared/fault"
)

// A fault is found however it was wrapped. The text of any other error is withheld, so the result is always safe to show.
func ExampleFrom() {
	refused := fault.New(fault.Validation, fault.CodeUnknownAgent, "unknown agent %q", "sales")
	cause := fault.From(fmt.Errorf("starting a run: %w", refused))
	fmt.Println(cause.Category, "/", cause.Message)

	cause = fault.From(errors.New("the password for db-7 is wrong"))
	fmt.Println(cause.Category, "/", cause.Message)
	// Output:
	// validation / unknown agent "sales"
	// infrastructure / a dependency failed; try again
}

func ExampleTransient() {
	for _, err := range []error{
		errors.New("connection reset"),
		fault.New(fault.Validation, fault.CodeMissingField, `"input" is required`),
	} {
		if fault.Transient(err) {
			fmt.Println("try again:", err)
		} else {
			fmt.Println("give up:", err)
		}
	}
	// Output:
	// try again: connection reset
	// give up: missing_field: "input" is required
}
