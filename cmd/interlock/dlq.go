package main

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"interlock/internal/base/terminal"
	"interlock/internal/cli/deadletter"
	"interlock/shared/fault"
)

type dlqCommand struct {
	List    listLettersCommand `cmd:"" help:"List the dead letters, with why each is there."`
	Redrive redriveCommand     `cmd:"" help:"Send dead letters back to the queue. That repeats no effect."`
	Drop    dropCommand        `cmd:"" help:"Delete dead letters for good."`
}

type dlqFlags struct {
	Stack string `required:"" placeholder:"NAME" help:"The deployed stack. A local runtime has no dead letters."`
	JSON  bool   `help:"Print JSON."`
}

type (
	listLettersCommand struct{ dlqFlags }
	redriveCommand     struct {
		IDs []string `arg:"" optional:"" name:"id" help:"Which (default: all that failed, and none that was refused)."`
		dlqFlags
	}
	dropCommand struct {
		IDs []string `arg:"" name:"id" help:"Which."`
		dlqFlags
	}
)

func (c listLettersCommand) Run(ctx context.Context, h host) error {
	return c.sort(ctx, h, nil, func(deadletter.Letter) deadletter.Fate { return deadletter.Kept })
}

// Run leaves a refused letter unless it is named: it goes back under the operator's identity, and may have been refused for its sender's.
func (c redriveCommand) Run(ctx context.Context, h host) error {
	return c.sort(ctx, h, c.IDs, func(l deadletter.Letter) deadletter.Fate {
		if slices.Contains(c.IDs, l.ID) || (len(c.IDs) == 0 && l.Cause == nil) {
			return deadletter.Redriven
		}
		return deadletter.Kept
	})
}

func (c dropCommand) Run(ctx context.Context, h host) error {
	return c.sort(ctx, h, c.IDs, func(l deadletter.Letter) deadletter.Fate {
		if slices.Contains(c.IDs, l.ID) {
			return deadletter.Dropped
		}
		return deadletter.Kept
	})
}

func (f dlqFlags) sort(ctx context.Context, h host, named []string, fateOf func(deadletter.Letter) deadletter.Fate) error {
	stack, err := findStack(ctx, f.Stack)
	if err != nil {
		return err
	}
	report, err := stack.DeadLetters().Sort(ctx, fateOf)
	if f.JSON {
		err = errors.Join(err, printJSON(h, report))
	} else if err == nil || len(report.Letters) > 0 {
		describeLetters(h, report)
	}
	for _, id := range named {
		if err == nil && !slices.ContainsFunc(report.Letters, func(l deadletter.Letter) bool { return l.ID == id }) {
			err = fault.New(fault.NotFound, "letter_not_found", "no dead letter %q can be seen", id)
		}
	}
	return err
}

func describeLetters(h host, report deadletter.Report) {
	for _, l := range report.Letters {
		why := "every delivery failed; sent by " + l.Sender
		if l.Cause != nil {
			why = "refused: " + l.Cause.Error()
		}
		terminal.Printf(h.stdout, "%s  %s  %-8s  request %.80q of %.80q  %.40q", l.ID, l.SentAt.Format(time.RFC3339), l.Fate, l.RequestID, l.Tenant, l.RunID)
		// It is not quoted, since it can end in a line to copy.
		terminal.Printf(h.stdout, "    %s", strings.ReplaceAll(why, "\n", `\n`))
	}
	if report.Unseen > 0 {
		terminal.Printf(h.stderr, "About %d more will show once these are redriven or dropped.", report.Unseen)
	} else if len(report.Letters) == 0 {
		terminal.Printf(h.stderr, "There are no dead letters.")
	}
}
