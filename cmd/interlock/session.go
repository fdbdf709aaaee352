package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"interlock/internal/client"
	"interlock/internal/figure"
	"interlock/internal/progress"
	"interlock/internal/terminal"
	"interlock/shared/run"
)

// sessionFlags are shared by the commands that talk to an agent.
type sessionFlags struct {
	Conversation string `placeholder:"ID" help:"Continue this conversation."`
	Quiet        bool   `short:"q" help:"Show no progress."`
	remoteFlags
	runtimeFlags
}

// session is one caller of one runtime.
type session struct {
	api client.Client
	// drain waits for the work of a runtime that is this process's own.
	drain    func(context.Context)
	progress io.Writer
}

func (f sessionFlags) open(ctx context.Context, h host, agent string, use func(session) error) (err error) {
	s := session{drain: func(context.Context) {}, progress: h.stderr}
	if f.Quiet {
		s.progress = io.Discard
	}
	deployment, _ := h.load(f.Agents) // Starting the runtime reports a mistake, and a server has agents of its own.
	if s.api, err = f.client(ctx, h, defaultCaller(deployment, agent)); err != nil {
		return err
	}
	if f.Stack != "" {
		terminal.Printf(h.stderr, "This is the stack %s, with its own agents and model. Its effects are real.", f.Stack)
	}
	if s.api.URL != "" {
		return use(s)
	}
	// The runtime outlives an interrupt, to carry out the cancel.
	runtime, err := f.start(context.WithoutCancel(ctx), h, "127.0.0.1:0", slog.LevelWarn)
	if err != nil {
		return err
	}
	s.api.URL, s.drain = runtime.URL, runtime.Drain
	return errors.Join(use(s), runtime.Close())
}

// ask cancels the run if it is interrupted, so that it does not resume unasked at the next start.
func (s session) ask(ctx context.Context, key string, body run.Body) (run.View, error) {
	created, err := s.api.Create(context.WithoutCancel(ctx), key, body)
	if err != nil {
		return created, err
	}
	feed := &client.Feed{RunID: created.ID}
	if s.progress != io.Discard {
		feed.See = progress.Printer(s.progress)
	}
	view, err := s.api.Follow(ctx, feed)
	if err == nil && (view.Status == run.Waiting || view.Reason == run.NeedsHuman) {
		// It may have a card to post, or have been answered while nothing was running.
		s.drain(ctx)
		view, err = s.api.Follow(ctx, feed)
	}
	if ctx.Err() == nil {
		return view, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 15*time.Second)
	defer cancel()
	if _, err := s.api.Cancel(ctx, created.ID); err != nil {
		return created, err
	}
	if view, err = s.api.Await(ctx, created.ID); err != nil {
		err = fmt.Errorf("%s is cancelled, but is still settling an effect: %w", created.ID, err)
	}
	return view, err
}

// describe keeps standard output for the answer.
func describe(h host, view run.View) {
	if view.Output != nil && view.Reason == run.FinalAnswer && view.Removed == "" {
		terminal.Printf(h.stdout, "%s", client.Reply(view))
	}
	for _, effect := range view.Effects {
		terminal.Printf(h.stderr, "effect: %s %s %s %s", effect.Status, effect.Tool, effect.Arguments, effect.ID)
		if effect.ApprovalID != "" {
			terminal.Printf(h.stderr, "To say whether it happened: interlock approvals settle %s happened|did-not-happen", effect.ApprovalID)
		}
	}
	for _, approval := range view.WaitingFor {
		terminal.Printf(h.stderr, "waiting for approval: %s %s", approval.Tool, approval.Arguments)
		terminal.Printf(h.stderr, "%s\nTo decide: interlock approvals approve|reject %s", approval.Reason, approval.ID)
	}
	if view.Held != nil {
		terminal.Printf(h.stderr, "waiting, because %s", view.Held.Message)
	}
	if view.Error != nil {
		terminal.Printf(h.stderr, "error: %v", view.Error)
	}
	if view.Removed != "" {
		terminal.Printf(h.stderr, "This request was answered earlier, and its content is %s.", view.Removed)
	}
	terminal.Printf(h.stderr, "%s: %s after %d steps, %s",
		view.ID, cmp.Or(string(view.Reason), string(view.Status)), view.Usage.Steps, figure.Dollars(view.Usage.CostMicroUSD))
}
