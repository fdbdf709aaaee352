package main

import (
	"errors"

	"interlock/internal/cli/review"
	"interlock/internal/domain/exposure"
)

type exposureCommand struct {
	Agent   string `arg:"" help:"The agent's name."`
	Workers int    `default:"50" placeholder:"N" help:"The stack's MaxConcurrentRuns (default: 50)."`
	JSON    bool   `help:"Print JSON."`
	policyFlags
}

func (c exposureCommand) Run(h host) error {
	if c.Workers < 1 {
		return errors.New("--workers must be at least 1")
	}
	deployment, _, err := c.read(h)
	if err != nil {
		return err
	}
	a, err := deployment.Agents.Get(c.Agent)
	if err != nil {
		return err
	}
	statement := exposure.Of(c.Agent, a, deployment.Quotas, c.Workers)
	if c.JSON {
		err = printJSON(h, statement)
	} else {
		review.Exposure(h.stdout, statement)
	}
	if err == nil && !statement.Bounded {
		return exitError
	}
	return err
}
