package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/schollz/progressbar/v3"

	"interlock/internal/base/terminal"
	"interlock/internal/cli/review"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/backtest"
	"interlock/internal/domain/views"
	"interlock/shared/client"
)

// backtest prints each finding as it comes, and then the totals.
func (c replayCommand) backtest(ctx context.Context, h host) error {
	cfg, err := c.trial(h)
	if err != nil {
		return err
	}
	return c.connect(ctx, h, operator(), func(server client.Client) (printErr error) {
		var bar *progressbar.ProgressBar
		cfg.See = func(change backtest.Change) {
			switch {
			case c.JSON:
				printErr = cmp.Or(printErr, printLine(h, change))
			case change.Rejection != nil:
				_ = bar.Clear() // There is nowhere to report a broken terminal.
				review.Rejection(h.stdout, change)
			}
		}
		test := backtest.New(cfg)
		covered, err := c.eachRuling(ctx, h, server, cfg.From(), func(shown *progressbar.ProgressBar, call views.Ruled) {
			bar = shown
			test.Add(call)
		})
		if err != nil {
			return err
		}
		reports := test.Finish()
		return cmp.Or(printErr, c.conclude(h, covered, reports))
	})
}

func (c replayCommand) conclude(h host, covered coverage, reports map[string]*backtest.Report) error {
	if c.JSON {
		return printLine(h, struct {
			coverage
			Agents map[string]*backtest.Report `json:"agents"`
		}{covered, reports})
	}
	for _, name := range slices.Sorted(maps.Keys(reports)) {
		review.Backtest(h.stdout, name, *reports[name])
	}
	covered.print(h)
	if len(reports) == 0 {
		terminal.Printf(h.stderr, "There were no calls to judge.")
	}
	return nil
}

// trial gives the new policy to the agent that is named, or in whose folder it is, or else to each agent whose tools it fits.
func (c replayCommand) trial(h host) (cfg backtest.Config, err error) {
	deployment, err := h.load(c.Agents)
	if err != nil {
		return cfg, err
	}
	cfg = backtest.Config{Agents: deployment.Agents, Judged: deployment.Agents.Names(), Since: c.Since.Time}
	if name := cmp.Or(c.Agent, c.policyOwner(deployment.Agents)); name != "" {
		if _, err := deployment.Agents.Get(name); err != nil {
			return cfg, err
		}
		cfg.Judged = []string{name}
	}
	if c.Policy == "" {
		return cfg, nil
	}
	var misfits error
	cfg.Judged = slices.DeleteFunc(cfg.Judged, func(name string) bool {
		tried, err := agent.Open(withPolicy{h.agentFiles(c.Agents), name + "/policy.cedar", c.Policy}, deployment.Tools)
		var a agent.Agent
		if err == nil {
			a, err = tried.Get(name)
		}
		if err == nil {
			cfg.Agents[name] = a
		}
		misfits = errors.Join(misfits, err)
		return err != nil
	})
	if len(cfg.Judged) == 0 {
		return cfg, fmt.Errorf("%s does not load as any agent's policy:\n%w", c.Policy, misfits)
	} else if len(cfg.Judged) > 1 {
		terminal.Printf(h.stderr, "The policy fits the agents %q, and each is judged by it. --agent chooses one.", cfg.Judged)
	}
	return cfg, nil
}

func (c replayCommand) policyOwner(agents agent.Set) string {
	folder := filepath.Dir(c.Policy)
	_, isAgent := agents[filepath.Base(folder)]
	if _, err := os.Stat(filepath.Join(folder, "agent.yaml")); err != nil || !isAgent {
		return ""
	}
	return filepath.Base(folder)
}

// withPolicy is an agents folder in which one file is another.
type withPolicy struct {
	fs.FS
	name, replacement string
}

func (w withPolicy) Open(name string) (fs.File, error) {
	if name == w.name && w.replacement != "" {
		return os.Open(w.replacement)
	}
	return w.FS.Open(name)
}
