// Command interlock runs agents on this machine, and operates a deployed stack.
package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"interlock/internal/base/terminal"
	"interlock/internal/cli/shop"
	"interlock/internal/local/project"
)

// A command that is pinned runs or writes a project's code, so it is handed to that project's own CLI.
type commands struct {
	Dev          devCommand          `cmd:"" pinned:"" help:"Serve the API and run agents, on an embedded store."`
	Run          runCommand          `cmd:"" pinned:"" help:"Send a request, or a file of them, to an agent and print its answer."`
	Chat         chatCommand         `cmd:"" pinned:"" help:"Hold a conversation with an agent."`
	MCP          mcpCommand          `cmd:"" name:"mcp" pinned:"" help:"Serve an agent's tools to an MCP client, on standard input and output."`
	Runs         runsCommand         `cmd:"" help:"Find runs, such as those behind an alarm, and cancel them."`
	Trace        traceCommand        `cmd:"" help:"Print a run as a tree."`
	Console      consoleCommand      `cmd:"" help:"Serve the web console on this machine."`
	Doctor       doctorCommand       `cmd:"" help:"Check credentials, model access, secrets and Slack, and say how to mend each."`
	DLQ          dlqCommand          `cmd:"" name:"dlq" help:"See a stack's dead letters, and send them back."`
	ImportTables importTablesCommand `cmd:"" help:"Start a new stack from the tables that a deleted one of that name left."`
	OpenAPI      openAPICommand      `cmd:"" name:"openapi" help:"Print the API's OpenAPI file."`
	Eval         evalCommand         `cmd:"" pinned:"" help:"Run an agent's cases, and attest a live model's pass."`
	Gate         gateCommand         `cmd:"" pinned:"" help:"Say whether a prod deploy would be let through, and if not what has changed."`
	Agents       agentsCommand       `cmd:"" help:"Check the agents' folders, and record their prompt versions."`
	Replay       replayCommand       `cmd:"" help:"Rebuild a run's prompts and decisions, or judge a whole period by another policy. It calls no model and has no effect."`
	Subject      subjectCommand      `cmd:"" help:"Export or erase one caller's data."`
	Fingerprint  fingerprintCommand  `cmd:"" help:"Read a secret from standard input, and print the fingerprint that keeps it out of prompts."`
	Approvals    approvalsCommand    `cmd:"" help:"See and decide what is waiting for a person."`
	HandOffs     handOffsCommand     `cmd:"" name:"handoffs" help:"See the conversations that agents have passed to people, and hand them back."`
	Pause        pauseCommand        `cmd:"" help:"Stop a tool, an agent or a tenant. With no arguments, list what is paused."`
	Resume       resumeCommand       `cmd:"" help:"Lift a pause."`
	Policy       policyCommand       `cmd:"" help:"Check policies, and explain what they say of a call."`
	Effects      effectsCommand      `cmd:"" help:"See what agents have done, verify it downstream, settle what is uncertain, and undo."`
	Audit        auditCommand        `cmd:"" help:"Print one line of JSON for each tool call."`
	Tools        toolsCommand        `cmd:"" help:"Show, generate and test the tools' contracts."`
	Crashtest    crashtestCommand    `cmd:"" pinned:"" help:"Crash a tool at every boundary, and count its effects at a sandbox."`
	Init         initCommand         `cmd:"" help:"Make an app of your own, which has Interlock as a dependency."`
	New          newCommand          `cmd:"" pinned:"" help:"Add a new tool or agent to this project."`
	Add          addCommand          `cmd:"" pinned:"" help:"Add one of the shipped tools to this app."`
	Remove       removeCommand       `cmd:"" pinned:"" help:"Take a tool out of this project and its stack."`
	Generate     generateAllCommand  `cmd:"" pinned:"" help:"Write the contracts, the prompt versions and template.yaml. make generate does this."`
	Version      versionCommand      `cmd:"" help:"Print this command's version, and that of the project's Interlock."`
	Demo         demoCommand         `cmd:"" help:"Show a refund, an approval, and recovery from kill -9."`
	Tool         toolCommand         `cmd:"" hidden:""`
	Sandbox      sandboxCommand      `cmd:"" hidden:""`
}

// host is what the commands need of their process.
type host struct {
	executable     string
	project        project.Project
	getenv         func(string) string
	stdin          io.Reader
	stdout, stderr io.Writer
}

func (h host) usage(format string, args ...any) error {
	terminal.Printf(h.stderr, "interlock: "+format, args...)
	return exitUsage
}

func main() {
	err := execute()
	code, explained := errors.AsType[exitCode](err)
	if err != nil && !explained {
		terminal.Printf(os.Stderr, "interlock: %v", err)
		code = exitCodeOf(err)
	}
	os.Exit(int(code))
}

func execute() error {
	parser := kong.Must(&commands{}, kong.Name("interlock"), kong.Description("A harness for LLM agents that take real actions."))
	command, err := parser.Parse(os.Args[1:])
	if err != nil {
		terminal.Printf(os.Stderr, "interlock: %v; see interlock --help", err)
		return exitUsage
	}
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	here, err := project.Find(".", os.Environ())
	if err != nil {
		return err
	}
	here.BuiltIn = shop.BuiltIn(executable)
	if err := handOver(command, here, executable); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	command.BindTo(ctx, (*context.Context)(nil))
	return command.Run(host{executable: executable, project: here, getenv: os.Getenv, stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr})
}
