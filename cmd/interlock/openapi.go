package main

import (
	"interlock/internal/openapi"
)

type openAPICommand struct{}

func (openAPICommand) Run(h host) error { return printJSON(h, openapi.Describe()) }
