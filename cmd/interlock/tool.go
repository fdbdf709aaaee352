package main

import (
	"io"
	"log/slog"

	"github.com/aws/aws-lambda-go/lambda"

	"interlock/internal/local"
)

// toolCommand is the child process that a local runtime starts for a tool function.
type toolCommand struct {
	Function string `arg:""`
}

func (c toolCommand) Run(h host) error {
	function, err := local.ToolFunction(c.Function, h.getenv, slog.New(slog.NewTextHandler(h.stderr, nil)))
	if err != nil {
		return err
	}
	go lambda.Start(function.Handle)
	// Standard input ends when the parent dies, and then so must any work in progress.
	_, err = io.Copy(io.Discard, h.stdin)
	return err
}
