package main

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"interlock/internal/base/terminal"
	"interlock/internal/cli/review"
	"interlock/internal/cli/scaffold"
	"interlock/internal/local/project"
	"interlock/internal/prove/suite"
	"interlock/internal/prove/workbench"
	"interlock/shared/contract"
)

type toolsCommand struct {
	List     listToolsCommand  `cmd:"" help:"List the tools."`
	Show     showToolsCommand  `cmd:"" help:"Render contracts for a reviewer."`
	Generate generateCommand   `cmd:"" pinned:"" help:"Write each function's contract.json from its declaration."`
	Check    checkToolsCommand `cmd:"" pinned:"" help:"Fail if a contract is incomplete or out of date. Every build does this."`
	Pin      pinCommand        `cmd:"" pinned:"" help:"Fetch the definitions of the MCP tools that a tool.yaml calls, for you to review and commit."`
	Test     testToolsCommand  `cmd:"" pinned:"" help:"Run the contract suite against sandboxes."`
}

type toolNames struct {
	Names []string `arg:"" optional:"" name:"tool" help:"Tools, or functions such as tool-refund (default: all)."`
}

func (n toolNames) contracts(h host) ([]contract.Contract, error) {
	tools, err := h.project.Tools()
	if err != nil {
		return nil, err
	}
	return project.Select(tools, n.Names...)
}

// onBench builds from the checkout, if there is one, so that what is tested is the code as it stands.
func (n toolNames) onBench(ctx context.Context, h host, use func([]workbench.Subject) error) error {
	dir, err := os.MkdirTemp("", "interlock-build-")
	if err != nil {
		return err
	}
	subjects, err := workbench.Subjects(ctx, project.Builder{Project: h.project, Dir: dir}, n.Names...)
	if err == nil {
		terminal.Printf(h.stderr, "The tools are real processes. The model is scripted, and each downstream is a sandbox on this machine%s.", exceptions(subjects))
		err = use(subjects)
	}
	return errors.Join(err, os.RemoveAll(dir))
}

func exceptions(subjects []workbench.Subject) (text string) {
	for _, subject := range subjects {
		if where := subject.Where(); where != "" && !subject.Tool.IsCompensation() {
			text += ", but " + subject.Tool.Name + " uses the test server " + where
		}
	}
	return text
}

type (
	listToolsCommand struct{ toolNames }
	showToolsCommand struct {
		toolNames
		JSON bool `help:"Print JSON."`
	}
	generateCommand   struct{}
	checkToolsCommand struct{}
	testToolsCommand  struct{ toolNames }
)

func (c listToolsCommand) Run(h host) error {
	tools, err := c.contracts(h)
	if err == nil {
		review.List(h.stdout, tools)
	}
	return err
}

func (c showToolsCommand) Run(h host) error {
	tools, err := c.contracts(h)
	if err == nil && c.JSON {
		return printJSON(h, contract.File{Format: contract.Format, Tools: tools})
	}
	for _, tool := range tools {
		review.Show(h.stdout, tool)
	}
	return err
}

func (generateCommand) Run(ctx context.Context, h host) error {
	return eachGenerated(h, func(function string) error {
		changed, err := h.project.Generate(ctx, function)
		if changed {
			terminal.Printf(h.stdout, "wrote functions/%s/contract.json", function)
		}
		return err
	})
}

func (checkToolsCommand) Run(ctx context.Context, h host) error {
	return eachGenerated(h, func(function string) error { return h.project.Check(ctx, function) })
}

// eachGenerated then loads all contracts together, those of other languages too.
func eachGenerated(h host, do func(function string) error) error {
	functions, err := h.project.Generated()
	if err != nil {
		return err
	}
	for _, function := range functions {
		err = errors.Join(err, do(function))
	}
	if err == nil {
		_, err = h.project.Tools()
	}
	return err
}

type pinCommand struct {
	Name string `arg:"" name:"tool" help:"The tool, or its function."`
	MCP  string `name:"mcp" placeholder:"URL" help:"Its server (default: the tool's setting, or its command)."`
}

func (c pinCommand) Run(ctx context.Context, h host) error {
	function := "tool-" + strings.ReplaceAll(strings.TrimPrefix(c.Name, "tool-"), "_", "-")
	if !slices.Contains(h.project.DeclaredFunctions(), function) {
		return h.usage("there is no functions/%s/tool.yaml", function)
	}
	changed, err := scaffold.Pin(ctx, h.project, function, c.MCP)
	if err == nil && len(changed) == 0 {
		terminal.Printf(h.stdout, "Nothing has changed.")
	} else if err == nil {
		terminal.Printf(h.stdout, "wrote functions/%s/mcp.lock.json\nReview what is new in it before you commit: %s", function, strings.Join(changed, ", "))
	}
	return err
}

func (c testToolsCommand) Run(ctx context.Context, h host) error {
	return c.onBench(ctx, h, func(subjects []workbench.Subject) (verdict error) {
		for _, result := range suite.Run(ctx, subjects...) {
			switch {
			case ctx.Err() != nil:
				return ctx.Err()
			case result.Err == nil:
				terminal.Printf(h.stdout, "ok    %s: %s", result.Tool, result.Check)
			default:
				terminal.Printf(h.stdout, "FAIL  %s: %s\n%v", result.Tool, result.Check, result.Err)
				verdict = exitError
			}
		}
		return verdict
	})
}
