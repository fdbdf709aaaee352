package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"interlock/internal/base/terminal"
	"interlock/internal/cli/eval"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/attest"
)

type evalCommand struct {
	Agent string `arg:"" help:"The agent's name."`

	Repeats  uint8         `short:"k" help:"How often to run each case (default: the agent's evals.repeats)."`
	Case     []string      `placeholder:"ID" help:"Run only these cases. That cannot attest."`
	NoJudge  bool          `help:"Skip what a model must judge. That cannot attest."`
	Jobs     uint8         `default:"4" help:"How many trials to run at once."`
	Patience time.Duration `default:"1m" help:"How long a trial waits through an outage before the eval stops (default: ${default})."`
	JSON     bool          `help:"Print JSON."`
	agentsFlag
	modelFlags
}

func (c evalCommand) Run(ctx context.Context, h host) error {
	files := h.agentFiles(c.Agents)
	cfg, err := h.configure(c.Agents, slog.LevelError)
	if err != nil {
		return err
	}
	deployed, err := cfg.Agents.Get(c.Agent)
	if err != nil {
		return err
	}
	suite := eval.Suite{
		Agent: c.Agent, Caller: defaultCaller(cfg.Deployment, c.Agent), Repeats: cmp.Or(int(c.Repeats), deployed.Evals.Repeats),
		Jobs: max(1, int(c.Jobs)), Patience: c.Patience, NoJudge: c.NoJudge || c.Model == attest.Scripted,
	}
	suite.Cases, err = c.cases(files, deployed)
	if err != nil {
		return err
	}
	if all := len(suite.Cases); c.Model == attest.Scripted && c.Case == nil {
		suite.Cases = slices.DeleteFunc(suite.Cases, func(known eval.Case) bool { return known.NeedsModel })
		if len(suite.Cases) == 0 {
			return errors.New("every case needs a real model; pass --model bedrock or --model openai")
		} else if len(suite.Cases) < all {
			terminal.Printf(h.stderr, "%d of the %d cases need a real model, and are left out.", all-len(suite.Cases), all)
		}
	}
	report := eval.Report{Result: attest.Attestation{Agent: c.Agent, Provider: c.Model}, PassMark: deployed.Evals.PassMark}
	report.Result.Endpoint, err = c.wire(ctx, h, &cfg)
	if err != nil {
		return err
	}
	cfg.Sandbox = true
	cfg.Commands, err = cfg.Build(ctx)
	if err != nil {
		return err
	}
	// Before the run, so that a file which is edited meanwhile is not taken as tested.
	suite.Runtime, report.Result.Model = cfg, cfg.Agents[c.Agent].Spec.Model
	report.Result.Hashes, err = attest.HashesOf(files, c.Agent, cfg.Agents[c.Agent])
	if err != nil {
		return err
	}
	report.Accepted, err = attest.Read(files, c.Agent)
	if err != nil {
		terminal.Printf(h.stderr, "The last result cannot be compared with: %v", err)
	}

	terminal.Printf(h.stderr, "Every downstream is a sandbox on this machine.")
	total := len(cfg.Agents[c.Agent].Spec.Models()) * len(suite.Cases) * suite.Repeats
	if err := suite.Fill(ctx, &report, progressBar(h.stderr, c.Agent, total)); err != nil {
		return err
	}
	report.Result.At = time.Now().UTC().Truncate(time.Second)
	report.Withheld = c.withhold(h, report, deployed.Evals)
	return c.conclude(h, report)
}

func (c evalCommand) cases(files fs.FS, a agent.Agent) ([]eval.Case, error) {
	cases, err := eval.Load(files, c.Agent, a)
	for _, id := range c.Case {
		if err == nil && !slices.ContainsFunc(cases, func(known eval.Case) bool { return known.ID == id }) {
			err = fmt.Errorf("%s has no case %q", c.Agent, id)
		}
	}
	return slices.DeleteFunc(cases, func(known eval.Case) bool { return c.Case != nil && !slices.Contains(c.Case, known.ID) }), err
}

// withhold says why a result is not to be written as an attestation. It is empty if it is.
func (c evalCommand) withhold(h host, r eval.Report, standard agent.Evals) string {
	switch {
	case r.Result.Shortfall(standard) != "":
		return r.Result.Shortfall(standard)
	case !r.Passed():
		return "the harness broke one of its promises"
	case c.Case != nil || slices.ContainsFunc(r.AllTrials(), func(t eval.Trial) bool { return t.Unjudged }):
		return "not all of its cases were run and judged"
	case r.Accepted != nil && r.Accepted.Provider == "bedrock" && c.Model != "bedrock":
		return "a stand-in's result does not replace the pinned model's"
	case h.agentsDir(c.Agents) == "":
		return "the agent is built in; work in a checkout, or give --agents"
	default:
		return ""
	}
}

func (c evalCommand) conclude(h host, report eval.Report) (err error) {
	if c.JSON {
		err = printJSON(h, report)
	} else {
		report.Print(h.stdout)
	}
	if report.Withheld != "" {
		terminal.Printf(h.stderr, "Not attested: %s.", report.Withheld)
		if err == nil && !report.Passed() {
			err = exitError
		}
		return err
	}
	file := filepath.Join(h.agentsDir(c.Agents), c.Agent, attest.File)
	encoded, encodeErr := report.Result.Encode()
	err = errors.Join(err, encodeErr)
	if err == nil {
		err = os.WriteFile(file, encoded, 0o644)
	}
	if err == nil {
		terminal.Printf(h.stderr, "Attested for %s. Commit %s with the change.", report.Result.Model, file)
	}
	return err
}
