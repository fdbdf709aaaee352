package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"interlock/internal/base/terminal"
	"interlock/internal/cli/eval"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/model"
	"interlock/internal/domain/replay"
	"interlock/internal/domain/run"
	"interlock/internal/local/dev"
	"interlock/shared/client"
)

type replayCommand struct {
	RunID   string `arg:"" optional:"" name:"run" help:"The run's ID. Leave it out, and give --since, to judge a whole period."`
	Policy  string `type:"existingfile" placeholder:"FILE" help:"Decide by this policy (default: the agent's, as it is now)."`
	Prompts bool   `help:"Print each prompt in full."`
	Case    bool   `help:"Print the run as a line for evals.jsonl instead."`
	Agent   string `placeholder:"NAME" help:"Judge only this agent's calls in the period."`
	filterFlags
}

func (c replayCommand) Run(ctx context.Context, h host) error {
	switch {
	case c.RunID == "" && !c.Since.IsZero() && !c.Prompts && !c.Case:
		return c.backtest(ctx, h)
	case c.RunID == "" || c.periodFlags != periodFlags{} || c.Agent != "":
		return h.usage("give either a run's ID, or --since for a period; --prompts and --case go with a run, and --agent, --tenant and --until with a period")
	}
	var recording run.Recording
	if err := c.connect(ctx, h, operator(), func(server client.Client) (err error) {
		recording, err = server.Recording(ctx, c.RunID)
		return err
	}); err != nil {
		return err
	}
	name := recording.Events[0].Accepted.Agent
	deployment, err := dev.LoadProject(h.project, withPolicy{h.agentFiles(c.Agents), name + "/policy.cedar", c.Policy})
	if err != nil {
		return err
	}
	now, err := deployment.Agents.Get(name)
	if err != nil {
		return err
	}
	if !c.Case {
		return c.print(h, recording, now)
	}
	state, err := replay.Run(recording, now, func(replay.Entry) {})
	if err != nil {
		return err
	}
	exported, err := eval.FromRun(recording, state, deployment.Tools)
	if err != nil {
		return err
	}
	return printLine(h, exported)
}

func (c replayCommand) print(h host, recording run.Recording, now agent.Agent) error {
	var prompts, unfaithful, decisions, differing int
	var printErr error
	state, err := replay.Run(recording, now, func(e replay.Entry) {
		if e.Prompt != nil {
			prompts++
			if !e.Prompt.Faithful {
				unfaithful++
			}
		} else {
			decisions++
			if e.Decision.Differs {
				differing++
			}
		}
		if c.JSON {
			printErr = cmp.Or(printErr, printLine(h, e))
		} else {
			c.describe(h, e)
		}
	})
	err = cmp.Or(err, printErr)
	if err != nil {
		return err
	}
	for call := range state.AllCalls() {
		if call.Child != "" {
			terminal.Printf(h.stderr, "A sub-agent's run is replayed by itself: interlock replay %s", call.Child)
		}
	}
	made := cmp.Or(state.Start, &run.Start{}).Provenance
	terminal.Printf(h.stderr, "%s, prompt version %s: %d prompts rebuilt; %d of %d decisions would differ.", made.ModelID, made.PromptVersion, prompts, differing, decisions)
	if used := state.FallbackUse; used.FallbackCalls > 0 {
		terminal.Printf(h.stderr, "The fallback model, %s, answered %d of its calls.", used.FallbackModelID, used.FallbackCalls)
	}
	if unfaithful > 0 {
		return fmt.Errorf("%d prompts are not those that were sent: earlier turns have been removed, or another release made the run", unfaithful)
	}
	return nil
}

func (c replayCommand) describe(h host, e replay.Entry) {
	if d := e.Decision; d != nil {
		verdict := verdictOf(d.Was)
		if d.Differs {
			verdict = fmt.Sprintf("DIFFERS: was %s, would be %s", verdict, verdictOf(d.Now))
		}
		terminal.Printf(h.stdout, "%4d decision  %s %s: %s", e.Seq, d.Tool, d.Arguments, verdict)
		return
	}
	p := e.Prompt
	terminal.Printf(h.stdout, "%4d prompt    %d messages, %d bytes: %s", e.Seq, len(p.Messages), len(p.System)+model.Size(p.Messages),
		map[bool]string{true: "as it was sent", false: "NOT as it was sent"}[p.Faithful])
	if c.Prompts {
		whole, _ := json.MarshalIndent(p, "     ", "  ") // It is a plain struct.
		terminal.Printf(h.stdout, "     %s", whole)
	}
}

func verdictOf(a replay.Answer) string {
	verdict := string(a.Verdict)
	if a.Approvers > 0 {
		verdict += fmt.Sprintf(" to %d", a.Approvers)
	}
	if a.Confirm {
		verdict += ", with confirmation"
	}
	if a.Approved {
		verdict += ", approved"
	}
	return strings.TrimSuffix(fmt.Sprintf("%s %q", verdict, a.Rules), " []")
}
