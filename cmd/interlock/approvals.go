package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"interlock/functions/api/routes"
	"interlock/internal/client"
	"interlock/internal/demo"
	"interlock/internal/terminal"
	"interlock/shared/desk"
	"interlock/shared/run"
)

type approvalsCommand struct {
	List    listCommand    `cmd:"" help:"List what is waiting for you."`
	Show    showCommand    `cmd:"" help:"Show one approval in full."`
	Approve approveCommand `cmd:"" help:"Approve an action."`
	Reject  rejectCommand  `cmd:"" help:"Reject an action."`
	Edit    editCommand    `cmd:"" help:"Reject an action, and propose other arguments."`
	Settle  settleCommand  `cmd:"" help:"Say whether an uncertain effect happened."`
}

type listCommand struct{ connectFlags }

func (c listCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, demo.Approver(), func(api client.Client) error {
		cases, err := api.Approvals(ctx)
		switch {
		case err != nil:
			return err
		case c.JSON:
			return printJSON(h, routes.ApprovalPage{Approvals: cases})
		case len(cases) == 0:
			caller, err := api.Caller(ctx)
			if err == nil {
				terminal.Printf(h.stderr, "Nothing in the tenant %q is waiting for the roles %q.", caller.Tenant, caller.Roles)
			}
			return err
		}
		for _, a := range cases {
			terminal.Printf(h.stdout, "%s  %s  %q  %s %s", a.ID, a.Kind, a.Requester.ID, a.Tool, a.Arguments)
		}
		return nil
	})
}

type showCommand struct {
	ID string `arg:"" help:"The approval's ID."`
	connectFlags
}

func (c showCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, demo.Approver(), func(api client.Client) error {
		found, err := api.Approval(ctx, c.ID)
		if err != nil {
			return err
		}
		if c.JSON {
			return printJSON(h, found)
		}
		describeCase(h, found)
		return nil
	})
}

// describeCase quotes whatever others wrote, so that each fact keeps to its line.
func describeCase(h host, c desk.Case) {
	line := terminal.Labelled(h.stdout, 11)
	line("status", true, "%s", c.Status)
	line("question", c.Kind == run.Outcome, "Did this happen?")
	line("action", true, "%s %s", c.Tool, c.Arguments)
	line("untrusted", len(c.Untrusted) > 0, "%q", c.Untrusted)
	line("preview", c.Preview != "", "%q", c.Preview)
	line("why", true, "%s", c.Reason)
	line("asked by", true, "%q, through the agent %q, in %s", c.Requester.ID, c.Agent, c.RunID)
	line("edited by", len(c.Editors) > 0, "%q", c.Editors)
	line("needs", true, "%d with the role %q", c.Approvers, c.ApproverRole)
	line("but not", len(c.Barred) > 0, "%q", c.Barred)
	line("approved", len(c.ApprovedBy) > 0, "%q", c.ApprovedBy)
	line("expires", !c.ExpiresAt.IsZero(), "%s", c.ExpiresAt.Format(time.RFC3339))
	line("digest", true, "%s", c.Digest)
	if d := c.Decision; d != nil {
		line("decision", true, "%s by %q at %s %s", d.Choice, d.By, d.At.Format(time.RFC3339), d.Arguments)
		line("reason", d.Reason != "", "%q", d.Reason)
	}
	if c.Card != nil {
		line("card", c.Card.Failures > 0, "failed %d times, last with %s", c.Card.Failures, c.Card.LastError)
	}
}

type ballotFlags struct {
	ID     string `arg:"" help:"The approval's ID."`
	Reason string `placeholder:"TEXT" help:"Why. The model and the requester see the reason for a rejection or an edit."`
	Digest string `help:"Fail unless the action has this digest."`
	connectFlags
}

type (
	approveCommand struct{ ballotFlags }
	rejectCommand  struct{ ballotFlags }
	editCommand    struct {
		ballotFlags
		Arguments string `arg:"" help:"All of the new arguments, as JSON."`
	}
	settleCommand struct {
		ballotFlags
		Outcome string `arg:"" enum:"happened,did-not-happen" help:"One of: ${enum}."`
	}
)

func (c approveCommand) Run(ctx context.Context, h host) error {
	return c.cast(ctx, h, desk.Ballot{Choice: run.Approve})
}

func (c rejectCommand) Run(ctx context.Context, h host) error {
	return c.cast(ctx, h, desk.Ballot{Choice: run.Reject})
}

func (c editCommand) Run(ctx context.Context, h host) error {
	if !json.Valid([]byte(c.Arguments)) {
		return errors.New("the arguments are not JSON")
	}
	return c.cast(ctx, h, desk.Ballot{Choice: run.Edit, Arguments: json.RawMessage(c.Arguments)})
}

func (c settleCommand) Run(ctx context.Context, h host) error {
	return c.cast(ctx, h, desk.Ballot{Choice: choiceOf(c.Outcome)})
}

func choiceOf(outcome string) run.Choice { return run.Choice(strings.ReplaceAll(outcome, "-", "_")) }

// cast can look the digest up, because an approval's action never changes under its ID.
func (f ballotFlags) cast(ctx context.Context, h host, ballot desk.Ballot) error {
	return f.connect(ctx, h, demo.Approver(), func(api client.Client) error {
		found, err := api.Approval(ctx, f.ID)
		if err != nil {
			return err
		}
		ballot.Digest, ballot.Reason = cmp.Or(f.Digest, found.Digest), f.Reason
		receipt, err := api.Decide(ctx, f.ID, ballot)
		if err != nil {
			return err
		}
		if f.JSON {
			return printJSON(h, receipt)
		}
		terminal.Printf(h.stdout, "%s: %s %s", receipt.Choice, found.Tool, found.Arguments)
		if receipt.Awaiting > 0 {
			terminal.Printf(h.stdout, "%d more must approve.", receipt.Awaiting)
		}
		return nil
	})
}
