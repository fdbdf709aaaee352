package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"interlock/internal/base/terminal"
	"interlock/internal/cli/review"
	"interlock/internal/cli/shop/demo"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/shared/client"
	"interlock/shared/fault"
)

type ballotFlags struct {
	ID     string `arg:"" help:"The approval's ID."`
	Reason string `placeholder:"TEXT" help:"Why. The model and the requester see the reason for a rejection or an edit."`
	Digest string `help:"The digest that approvals show printed. It says which later messages you have read."`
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
	return c.cast(ctx, h, views.Ballot{Choice: run.Approve})
}

func (c rejectCommand) Run(ctx context.Context, h host) error {
	return c.cast(ctx, h, views.Ballot{Choice: run.Reject})
}

func (c editCommand) Run(ctx context.Context, h host) error {
	if !json.Valid([]byte(c.Arguments)) {
		return errors.New("the arguments are not JSON")
	}
	return c.cast(ctx, h, views.Ballot{Choice: run.Edit, Arguments: json.RawMessage(c.Arguments)})
}

func (c settleCommand) Run(ctx context.Context, h host) error {
	return c.cast(ctx, h, views.Ballot{Choice: choiceOf(c.Outcome)})
}

func choiceOf(outcome string) run.Choice { return run.Choice(strings.ReplaceAll(outcome, "-", "_")) }

func (f ballotFlags) cast(ctx context.Context, h host, ballot views.Ballot) error {
	return f.connect(ctx, h, demo.Approver(), func(server client.Client) error {
		found, err := server.Approval(ctx, f.ID)
		if err != nil {
			return err
		}
		if err := f.requireSeen(ctx, h, found, ballot.Choice); err != nil {
			return err
		}
		ballot.Digest, ballot.Reason = cmp.Or(f.Digest, found.Digest), f.Reason
		receipt, err := server.Decide(ctx, f.ID, ballot)
		if err != nil {
			return err
		}
		if f.JSON {
			return printJSON(h, receipt)
		}
		terminal.Printf(h.stdout, "%s: %s %s%s", receipt.Choice, found.Tool, found.Arguments, review.Flags(found))
		if receipt.Awaiting > 0 {
			terminal.Printf(h.stdout, "%d more must approve.", receipt.Awaiting)
		}
		return nil
	})
}

// requireSeen keeps a yes from covering messages that its giver has not read. An action never
// changes under its ID, so with no later message the digest can simply be looked up.
func (f ballotFlags) requireSeen(ctx context.Context, h host, c views.Case, choice run.Choice) error {
	isYes := choice == run.Approve || choice == run.Edit
	if !isYes || c.Status != views.Pending || len(c.LaterMessages) == 0 || f.Digest == c.Digest {
		return nil
	}
	review.Case(h.stderr, c)
	if f.Digest != "" || !isTerminal(h.stdin) || !isTerminal(h.stderr) {
		return fault.New(fault.Conflict, fault.CodeDigestMismatch,
			"nothing was decided, because the requester has sent a later message; read it above, and then repeat this with --digest %s", c.Digest)
	}
	answer, err := h.readLine(ctx, fmt.Sprintf("The requester has sent a later message, shown above. To %s all the same, type yes: ", choice))
	if err == nil && !strings.EqualFold(answer, "yes") {
		return errors.New("nothing was decided")
	}
	return err
}
