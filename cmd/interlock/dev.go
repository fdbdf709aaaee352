package main

import (
	"context"
	"log/slog"

	"interlock/internal/base/terminal"
	"interlock/internal/local/dev"
	"interlock/shared/actor"
)

type devCommand struct {
	Listen      string   `default:"127.0.0.1:8080" help:"A loopback address and port."`
	MCPActor    string   `name:"mcp-actor" placeholder:"JSON" help:"The caller of MCP requests that name none, for a client that cannot send a header."`
	AllowOrigin []string `placeholder:"ORIGIN" help:"Let the pages of an origin, such as http://localhost:3000, call the API. They can then act as any caller."`
	runtimeFlags
}

func (c devCommand) Run(ctx context.Context, h host) (err error) {
	c.mcpCaller, err = parseActor("--mcp-actor", c.MCPActor, actor.Actor{})
	if err != nil {
		return err
	}
	c.origins = c.AllowOrigin
	if _, err := c.review(h, true); err != nil {
		return err
	}
	runtime, err := c.start(ctx, h, c.Listen, slog.LevelInfo)
	if err != nil {
		return err
	}
	terminal.Printf(h.stdout, "Serving the API on %s\nThe console is at %s/\nThe chat page is at %s/", runtime.URL, runtime.URL+dev.ConsolePath, runtime.URL+dev.ChatPath)
	<-ctx.Done()
	return runtime.Close()
}
