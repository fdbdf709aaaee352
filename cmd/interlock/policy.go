package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"interlock/internal/base/terminal"
	"interlock/internal/cli/example"
	"interlock/internal/cli/shop/demo"
	"interlock/internal/domain/exposure"
	"interlock/internal/domain/origin"
	"interlock/internal/domain/policy"
	"interlock/internal/domain/run"
	"interlock/internal/local/dev"
)

type policyCommand struct {
	Check    checkCommand    `cmd:"" help:"Validate the agents folder, run each policy's examples, and name the permits that check too little."`
	Explain  explainCommand  `cmd:"" help:"Say why a call would be allowed, denied or escalated."`
	Exposure exposureCommand `cmd:"" help:"State the most that an agent can do unattended if its model is hijacked. It exits with 1 if a write is unbounded."`
}

type policyFlags struct {
	Agents string `placeholder:"DIR" help:"The agents folder (default: ./agents if it is there, or else the checkout's, or those built in)."`
}

// read prefers the checkout's files, since they are what is being edited.
func (f policyFlags) read(h host) (dev.Deployment, fs.FS, error) {
	if _, err := os.Stat("agents/models.yaml"); f.Agents == "" && err == nil {
		f.Agents = "agents"
	}
	terminal.Printf(h.stderr, "Reading %s.", cmp.Or(f.Agents, h.project.Root, "the built-in agents"))
	deployment, err := h.load(f.Agents)
	return deployment, h.agentFiles(f.Agents), err
}

type checkCommand struct {
	Agent  []string `arg:"" optional:"" help:"Run only these agents' examples."`
	Strict bool     `help:"Fail if a permit lets an unchecked recipient, link or amount through."`
	policyFlags
}

func (c checkCommand) Run(h host) error {
	deployment, files, err := c.read(h)
	if err != nil {
		return err
	}
	if len(c.Agent) == 0 {
		c.Agent = slices.Sorted(maps.Keys(deployment.Agents))
	}
	var failures []error
	loose := false
	for _, name := range c.Agent {
		a, err := deployment.Agents.Get(name)
		if err != nil {
			return err
		}
		examples, err := example.Check(files, name, a, time.Now())
		switch {
		case err != nil:
			failures = append(failures, err)
		case examples == 0:
			terminal.Printf(h.stdout, "%s: the policy is valid, and has no examples", name)
		default:
			terminal.Printf(h.stdout, "%s: the policy is valid, and its %d examples hold", name, examples)
		}
		for _, gap := range exposure.Gaps(a) {
			terminal.Printf(h.stdout, "%s/policy.cedar:%d: warning: %s", name, gap.Line, gap)
			loose = true
		}
	}
	if len(failures) > 0 {
		return fmt.Errorf("the examples do not hold:\n%w", errors.Join(failures...))
	}
	if loose && c.Strict {
		return errors.New("some permits check too little")
	}
	terminal.Printf(h.stdout, "rate limits: %d; Slack settings: %t", len(deployment.Quotas), deployment.Slack != nil)
	return nil
}

type explainCommand struct {
	Agent     string `arg:"" help:"The agent's name."`
	Tool      string `arg:"" optional:"" help:"The tool that is called."`
	Arguments string `arg:"" optional:"" default:"{}" help:"Its arguments as JSON, as the tool would normalize them."`

	Example       string                   `placeholder:"NAME" help:"Explain this example of the agent's, instead of a call given here."`
	Facts         string                   `placeholder:"JSON" help:"What the tool would find in its system of record."`
	Actor         string                   `placeholder:"JSON" help:"The caller (default: the sandbox's customer)."`
	Origin        map[string]origin.Origin `placeholder:"ARGUMENT=user|trusted" help:"Where an argument came from (default: untrusted)."`
	Mention       map[string]origin.Origin `placeholder:"TEXT=user|trusted" help:"Where a link, an address or an account number in free text came from (default: untrusted)."`
	Repeats       []string                 `placeholder:"ARGUMENT" help:"An argument that repeats untrusted text."`
	ReadUntrusted bool                     `default:"true" negatable:"" help:"Whether the model had read untrusted content."`
	Spent         map[string]int64         `placeholder:"CEILING=N" help:"What is already counted towards a ceiling (default: nothing)."`
	At            time.Time                `placeholder:"TIME" help:"When the call is made, in RFC 3339 (default: now)."`
	JSON          bool                     `help:"Print JSON."`
	policyFlags
}

func (c explainCommand) Run(h host) error {
	deployment, files, err := c.read(h)
	if err != nil {
		return err
	}
	a, err := deployment.Agents.Get(c.Agent)
	if err != nil {
		return err
	}
	call, err := c.call(files)
	if err != nil {
		return err
	}
	explained, err := call.Explain(a)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(h, explained)
	}
	describeExplanation(h, explained)
	return nil
}

func (c explainCommand) call(files fs.FS) (call example.Call, err error) {
	if (c.Tool == "") == (c.Example == "") {
		return call, errors.New("give either a tool and its arguments, or --example")
	}
	at := cmp.Or(c.At, time.Now())
	if c.Example != "" {
		return example.Find(files, c.Agent, c.Example, at)
	}
	call = example.Call{Spent: c.Spent, Repeats: c.Repeats, Question: policy.Question{Tool: c.Tool, Arguments: json.RawMessage(c.Arguments), Now: at, RequestedAt: at}}
	call.Trace = origin.Trace{Origins: c.Origin, Mentions: c.Mention, TrustedOnly: !c.ReadUntrusted}
	if c.Facts != "" {
		call.Facts = json.RawMessage(c.Facts)
	}
	call.Actor, err = parseActor("--actor", c.Actor, demo.Customer())
	return call, err
}

func describeExplanation(h host, e example.Explanation) {
	verdict := string(e.Verdict)
	if e.Verdict == run.Escalate {
		verdict = fmt.Sprintf("escalate, to %d with the role %q", e.Approvers, e.Role)
	}
	if e.Confirm {
		verdict += ", once the requester has confirmed it"
	}
	terminal.Printf(h.stdout, "%s\n%s\n", verdict, e.Reason)
	for _, f := range e.Findings {
		result := "matches"
		if f.Error != "" {
			result = fmt.Sprintf("cannot evaluate %s: %s", f.Unmet, f.Error)
		} else if f.Unmet != "" {
			result = "does not match; this is false: " + f.Unmet
		}
		terminal.Printf(h.stdout, "%s %q (line %d) %s", f.Effect, f.Rule, f.Line, strings.ReplaceAll(result, "\n", " "))
	}
	for _, c := range e.Ceilings {
		terminal.Printf(h.stdout, "ceiling %q would stand at %d of %d", c.Name, c.Total, c.Limit)
	}
	terminal.Printf(h.stdout, "policy %s", e.Policy)
}
