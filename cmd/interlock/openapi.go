package main

import (
	"interlock/internal/cli/openapi"
)

type openAPICommand struct{}

func (openAPICommand) Run(h host) error {
	document, err := openapi.Describe()
	if err != nil {
		return err
	}
	return printJSON(h, document)
}
