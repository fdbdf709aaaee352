// Package serve is the main of a tool function. Built with the tag "local", the
// same function takes its ledger and secrets from a local runtime instead of AWS.
package serve

import (
	"fmt"
	"os"

	"interlock/shared/tool"
)

// Function serves a wiring's tools. Given the argument "contract", it prints their contract.json instead.
func Function(wiring tool.Wiring) {
	if len(os.Args) != 2 || os.Args[1] != "contract" {
		host(wiring)
		return
	}
	published, err := wiring.Publish()
	if err == nil {
		_, err = os.Stdout.Write(published)
	}
	exitOn(err)
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
