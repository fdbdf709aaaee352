package main

import (
	"context"
	"log/slog"

	"interlock/internal/base/terminal"
	"interlock/internal/local/dev"
	"interlock/shared/actor"
)

type devCommand struct {
	Listen   string `default:"127.0.0.1:8080" help:"A loopback address and port."`
	MCPActor string `name:"mcp-actor" placeholder:"JSON" help:"The caller of MCP requests that name none, for a client that cannot send a header."`
	runtimeFlags
}

func (c devCommand) Run(ctx context.Context, h host) (err error) {
	c.mcpCaller, err = parseActor("--mcp-actor", c.MCPActor, actor.Actor{})
	if err != nil {
		return err
	}
	if _, err := c.review(h, true); err != nil {
		return err
	}
	runtime, err := c.start(ctx, h, c.Listen, slog.LevelInfo)
	if err != nil {
		return err
	}
	terminal.Printf(h.stdout, "Serving the API on %s\nThe console is at %s/", runtime.URL, runtime.URL+dev.ConsolePath)
	<-ctx.Done()
	return runtime.Close()
}
