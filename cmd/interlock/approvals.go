package main

import (
	"context"

	"github.com/schollz/progressbar/v3"

	"interlock/internal/base/terminal"
	"interlock/internal/cli/review"
	"interlock/internal/cli/shop/demo"
	"interlock/internal/domain/views"
	"interlock/internal/domain/workload"
	"interlock/shared/client"
	"interlock/shared/client/api"
)

type approvalsCommand struct {
	List    listCommand    `cmd:"" help:"List what is waiting for you."`
	Show    showCommand    `cmd:"" help:"Show one approval in full."`
	Report  reportCommand  `cmd:"" help:"Sum up a period's approvals by rule and tool. It needs an operator."`
	Approve approveCommand `cmd:"" help:"Approve an action."`
	Reject  rejectCommand  `cmd:"" help:"Reject an action."`
	Edit    editCommand    `cmd:"" help:"Reject an action, and propose other arguments."`
	Settle  settleCommand  `cmd:"" help:"Say whether an uncertain effect happened."`
}

type listCommand struct{ connectFlags }

func (c listCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, demo.Approver(), func(server client.Client) error {
		cases, err := server.Approvals(ctx)
		switch {
		case err != nil:
			return err
		case c.JSON:
			return printJSON(h, api.ApprovalPage{Approvals: cases})
		case len(cases) == 0:
			caller, err := server.Caller(ctx)
			if err == nil {
				terminal.Printf(h.stderr, "Nothing in the tenant %q is waiting for the roles %q.", caller.Tenant, caller.Roles)
			}
			return err
		}
		for _, a := range cases {
			terminal.Printf(h.stdout, "%s  %s  %q  %s %s%s", a.ID, a.Kind, a.Requester.ID, a.Tool, a.Arguments, review.Flags(a))
		}
		return nil
	})
}

type showCommand struct {
	ID string `arg:"" help:"The approval's ID."`
	saveFlag
	connectFlags
}

func (c showCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, demo.Approver(), func(server client.Client) error {
		found, err := server.Approval(ctx, c.ID)
		if err == nil {
			err = c.save(ctx, h, server, found.Attachments, api.AttachmentQuery{Approval: c.ID})
		}
		if err != nil {
			return err
		}
		if c.JSON {
			return printJSON(h, found)
		}
		review.Case(h.stdout, found)
		return nil
	})
}

type reportCommand struct{ filterFlags }

func (c reportCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, operator(), func(server client.Client) error {
		report := workload.Report{}
		covered, err := c.eachRuling(ctx, h, server, c.Since.Time, func(_ *progressbar.ProgressBar, call views.Ruled) { report.Add(call) })
		if err != nil {
			return err
		}
		if c.JSON {
			return printJSON(h, struct {
				coverage
				Approvals []workload.Row `json:"approvals"`
			}{covered, report.Rows()})
		}
		review.Workload(h.stdout, report.Rows())
		covered.print(h)
		return nil
	})
}
