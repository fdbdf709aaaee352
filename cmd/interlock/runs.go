package main

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"interlock/internal/base/terminal"
	"interlock/internal/cli/figure"
	"interlock/internal/domain/run"
	"interlock/shared/client"
	"interlock/shared/client/api"
)

type runsCommand struct {
	List   listRunsCommand  `cmd:"" help:"List every caller's runs, newest first."`
	Show   showRunCommand   `cmd:"" help:"Print a run's answer, and what has become of each of its actions."`
	Cancel cancelRunCommand `cmd:"" help:"Stop a run. A write that is under way is settled first, and nothing that was done is undone."`
}

type listRunsCommand struct {
	Reason       []string `placeholder:"REASON" help:"Only runs that ended for one of these reasons, such as failed,stalled."`
	Status       []string `placeholder:"STATUS" help:"Only those that are queued, running, waiting or done."`
	Tool         []string `placeholder:"NAME" help:"Only those that called one of these tools."`
	Code         []string `placeholder:"CODE" help:"Only those that met one of these errors, such as denied_by_policy."`
	Agent        []string `placeholder:"NAME" help:"Only these agents'."`
	Caller       string   `placeholder:"ID" help:"Only this caller's. With --tenant they are found at once."`
	Conversation string   `placeholder:"ID" help:"Only those of this conversation."`
	Held         bool     `help:"Only those that a pause, a limit or an outage holds."`
	Limit        uint     `default:"100" help:"The most to list; 0 is all."`
	filterFlags
}

func (c listRunsCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, operator(), func(server client.Client) error {
		query := api.ActivityQuery{
			Reasons: c.Reason, Statuses: c.Status, Tools: c.Tool, Codes: c.Code, Agents: c.Agent,
			Caller: c.Caller, Conversation: c.Conversation, Held: c.Held, Filter: c.filter(),
		}
		runs, more, err := server.Latest(ctx, query, int(c.Limit))
		if err != nil {
			return err
		}
		if more {
			defer terminal.Printf(h.stderr, "There may be more; raise --limit.")
		}
		if c.JSON {
			return printJSON(h, api.ActivityPage{Runs: runs})
		}
		if len(runs) == 0 {
			terminal.Printf(h.stderr, "There are no such runs.")
		}
		for _, r := range runs {
			usage := cmp.Or(r.Usage, &run.Usage{})
			terminal.Printf(h.stdout, "%s  %s  %-14s  %q  %q  %s  %s  %s", r.ID, r.CreatedAt.Format(time.RFC3339), cmp.Or(string(r.Reason), string(r.Status)),
				r.Tenant, r.Caller, strings.TrimSpace(r.Agent+" "+string(r.Mode)), figure.Dollars(usage.CostMicroUSD), strings.Join(slices.Concat(r.Tools, r.Codes), " "))
		}
		return nil
	})
}

type showRunCommand struct {
	RunID string `arg:"" name:"run" help:"The run's ID."`
	connectFlags
}

func (c showRunCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, operator(), func(server client.Client) error {
		view, err := server.Inspect(ctx, c.RunID)
		if err != nil {
			return err
		}
		if c.JSON {
			return printJSON(h, view)
		}
		describe(h, view)
		return nil
	})
}

type cancelRunCommand showRunCommand

// Run waits for the run to end, so that what it prints is all that the run did.
func (c cancelRunCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, operator(), func(server client.Client) error {
		view, err := server.Cancel(ctx, c.RunID)
		if err == nil && view.Status != run.Done {
			view, err = poll(ctx, server, server.Inspect, c.RunID, func(v run.View) bool { return v.Status == run.Done })
		}
		switch {
		case err != nil:
			return err
		case c.JSON:
			err = printJSON(h, view)
		default:
			describe(h, view)
		}
		if err == nil && view.Status != run.Done {
			terminal.Printf(h.stderr, "It is cancelled, but has yet to end.")
			return exitWaiting
		}
		return err
	})
}
