package main

import (
	"context"
	"strings"

	"interlock/internal/base/terminal"
	"interlock/internal/cli/scaffold"
)

type newCommand struct {
	Tool  newToolCommand  `cmd:"" help:"Add a tool: in Go with its sandbox and tests, or with no Go from an OpenAPI operation or an MCP server."`
	Agent newAgentCommand `cmd:"" help:"Add an agent, with a policy and its examples."`
}

type newToolCommand struct {
	Name      string `arg:"" help:"Its name, such as grant_credit."`
	OpenAPI   string `name:"openapi" xor:"kind" placeholder:"FILE" help:"Declare it from an operation in this specification."`
	MCP       string `name:"mcp" xor:"kind" placeholder:"URL" help:"Declare it from a tool of this MCP server. A command in quotes starts one on this machine."`
	Operation string `placeholder:"ID" help:"That operation or tool."`
	Read      bool   `xor:"kind" help:"Write a read in Go."`
	SetsState bool   `xor:"kind" help:"Write, in Go, a write that a later one replaces."`
	VPC       bool   `name:"vpc" help:"Put its function in a VPC."`
}

func (c newToolCommand) Run(ctx context.Context, h host) (err error) {
	var made scaffold.Made
	switch {
	case (c.OpenAPI+c.MCP == "") != (c.Operation == ""):
		return h.usage("--operation goes with --openapi or --mcp, and each of those needs it")
	case c.OpenAPI != "":
		made, err = scaffold.FromOpenAPI(h.project, c.Name, c.OpenAPI, c.Operation, c.VPC)
	case c.MCP != "":
		made, err = scaffold.FromMCP(ctx, h.project, c.Name, c.MCP, c.Operation, c.VPC)
	case c.Read:
		made, err = scaffold.Tool(ctx, h.project, c.Name, scaffold.Read, c.VPC)
	case c.SetsState:
		made, err = scaffold.Tool(ctx, h.project, c.Name, scaffold.SetsState, c.VPC)
	default:
		made, err = scaffold.Tool(ctx, h.project, c.Name, scaffold.Write, c.VPC)
	}
	return report(h, made, err)
}

type newAgentCommand struct {
	Name  string   `arg:"" help:"Its name."`
	Tools []string `name:"tool" aliases:"tools" placeholder:"NAME" help:"A tool for it (default: those that no agent has yet)."`
}

func (c newAgentCommand) Run(h host) error {
	deployment, err := h.load("")
	if err != nil {
		return err
	}
	made, err := scaffold.Agent(deployment, c.Name, c.Tools)
	return report(h, made, err)
}

func report(h host, made scaffold.Made, err error) error {
	if err == nil {
		printWritten(h, made.Files)
		if made.Notes != nil {
			terminal.Printf(h.stdout, "\n%s", strings.Join(made.Notes, "\n"))
		}
		terminal.Printf(h.stdout, "\nNext:\n  %s", strings.Join(made.Next, "\n  "))
	}
	return err
}
