package main

import (
	"interlock/internal/cli/openapi"
)

type openAPICommand struct{}

func (openAPICommand) Run(h host) error { return printJSON(h, openapi.Describe()) }
