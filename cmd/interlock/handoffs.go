package main

import (
	"context"
	"time"

	"interlock/internal/base/terminal"
	"interlock/internal/cli/review"
	"interlock/internal/cli/shop/demo"
	"interlock/internal/domain/views"
	"interlock/shared/client"
	"interlock/shared/client/api"
)

type handOffsCommand struct {
	List   listHandOffsCommand `cmd:"" help:"List the conversations that are waiting for you."`
	Show   showHandOffCommand  `cmd:"" help:"Show one with its summary, its actions and its messages."`
	Return handBackCommand     `cmd:"" help:"Hand a conversation back to its agent."`
}

type listHandOffsCommand struct{ connectFlags }

func (c listHandOffsCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, demo.Approver(), func(server client.Client) error {
		all := api.HandOffPage{HandOffs: []views.HandOff{}}
		for page, err := range client.Pages(ctx, server.Routes().ListHandOffs, api.Page{}) {
			if err != nil {
				return err
			}
			all.HandOffs = append(all.HandOffs, page.HandOffs...)
		}
		if c.JSON {
			return printJSON(h, all)
		}
		if len(all.HandOffs) == 0 {
			terminal.Printf(h.stderr, "No conversation is waiting for you.")
		}
		for _, found := range all.HandOffs {
			terminal.Printf(h.stdout, "%s  %s  %q  %.100q", found.ID, found.At.Format(time.RFC3339), found.Caller.ID, found.Summary)
		}
		return nil
	})
}

type showHandOffCommand struct {
	ID string `arg:"" help:"The hand-off's ID."`
	saveFlag
	connectFlags
}

func (c showHandOffCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, demo.Approver(), func(server client.Client) error {
		found, err := server.Routes().GetHandOff(ctx, api.ByID{ID: c.ID})
		for i := 0; i < len(found.Messages) && err == nil; i++ {
			err = c.save(ctx, h, server, found.Messages[i].Attachments, api.AttachmentQuery{HandOff: c.ID})
		}
		if err != nil {
			return err
		}
		if c.JSON {
			return printJSON(h, found)
		}
		review.HandOff(h.stdout, found)
		return nil
	})
}

type handBackCommand struct {
	ID string `arg:"" help:"The hand-off's ID."`
	connectFlags
}

func (c handBackCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, demo.Approver(), func(server client.Client) error {
		returned, err := server.Routes().HandBack(ctx, api.ByID{ID: c.ID})
		if err != nil {
			return err
		}
		if c.JSON {
			return printJSON(h, returned)
		}
		terminal.Printf(h.stdout, "The agent %q will answer the next message from %q.", returned.Agent, returned.Caller.ID)
		return nil
	})
}
