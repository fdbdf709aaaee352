package main

import (
	"fmt"

	"interlock/internal/cli/shop"
	"interlock/internal/local/toolhost"
)

// These are the child processes that a local runtime starts for a shipped function.
type (
	toolCommand struct {
		Function string `arg:""`
	}
	sandboxCommand struct {
		Function string `arg:""`
		Dir      string `arg:""`
	}
)

func (c toolCommand) Run(h host) error {
	wiring := shop.Wiring(c.Function)
	if wiring == nil {
		return fmt.Errorf("this build has no tool function %q", c.Function)
	}
	return toolhost.Serve(wiring, h.getenv, h.stdin, h.stderr)
}

func (c sandboxCommand) Run(h host) error {
	return shop.ServeSandbox(c.Function, c.Dir, h.stdin, h.stdout)
}
