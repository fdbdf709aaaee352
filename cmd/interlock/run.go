package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"interlock/internal/client"
	"interlock/internal/demo"
	"interlock/internal/terminal"
	"interlock/shared/actor"
	"interlock/shared/run"
)

type runCommand struct {
	Agent string `arg:"" help:"The agent's name."`
	Text  string `arg:"" help:"What to ask."`

	Conversation string `placeholder:"ID" help:"Continue this conversation."`
	Untrusted    string `placeholder:"TEXT" help:"Third-party text to pass along, such as an email."`
	Key          string `help:"The idempotency key. The same key returns the first answer (default: a new one)."`
	Actor        string `placeholder:"JSON" help:"The caller (default: the one in the scenario of the agent's first tool)."`
	Server       string `placeholder:"URL" help:"Use a running interlock dev, and its data, agents and model."`
	JSON         bool   `help:"Print the run as JSON."`
	runtimeFlags
}

func (c runCommand) Run(ctx context.Context, h host) (err error) {
	api := client.Client{URL: c.Server}
	if api.Actor, err = parseActor(c.Actor, c.defaultCaller(h)); err != nil {
		return err
	}
	c.Key = cmp.Or(c.Key, rand.Text())
	drain := func(context.Context) {}
	if api.URL == "" {
		// The runtime outlives an interrupt, to carry out the cancel.
		runtime, startErr := c.start(context.WithoutCancel(ctx), h, "127.0.0.1:0", slog.LevelWarn)
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, runtime.Close()) }()
		api.URL, drain = runtime.URL, runtime.Drain
	}
	view, err := c.ask(ctx, api, drain)
	if err != nil {
		return err
	}
	return c.print(h, view)
}

func (c runCommand) defaultCaller(h host) actor.Actor {
	deployment, _ := h.load(c.Agents) // Starting the runtime reports a mistake, and a server has agents of its own.
	for _, tool := range deployment.Agents[c.Agent].Spec.Tools {
		if call, has := deployment.Scenarios.Of(deployment.Tools[tool.Name]); has {
			return call.Caller
		}
	}
	return demo.Customer()
}

// ask cancels the run if it is interrupted, so that it does not resume unasked at the next start.
func (c runCommand) ask(ctx context.Context, api client.Client, drain func(context.Context)) (run.View, error) {
	created, err := api.Create(context.WithoutCancel(ctx), c.Key, run.Body{
		Agent: c.Agent, Input: c.Text, ConversationID: c.Conversation, UntrustedInput: c.Untrusted,
	})
	if err != nil {
		return created, err
	}
	view, err := api.Await(ctx, created.ID, run.Waiting)
	if err == nil && (view.Status == run.Waiting || view.Reason == run.NeedsHuman) {
		// It may have a card to post, or have been answered while nothing was running.
		drain(ctx)
		view, err = api.Await(ctx, created.ID, run.Waiting)
	}
	if ctx.Err() == nil {
		return view, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 15*time.Second)
	defer cancel()
	if _, err := api.Cancel(ctx, created.ID); err != nil {
		return created, err
	}
	if view, err = api.Await(ctx, created.ID); err != nil {
		err = fmt.Errorf("%s is cancelled, but is still settling an effect: %w", created.ID, err)
	}
	return view, err
}

func (c runCommand) print(h host, view run.View) error {
	if c.JSON {
		if err := printJSON(h, view); err != nil {
			return err
		}
	} else {
		describe(h, view)
	}
	switch {
	case view.Status == run.Waiting:
		terminal.Printf(h.stderr, "For the answer, repeat this command with --key %q.", c.Key)
		return exitWaiting
	case view.Reason != run.FinalAnswer:
		return exitNoAnswer
	default:
		return nil
	}
}

// describe keeps standard output for the answer.
func describe(h host, view run.View) {
	if view.Reason == run.FinalAnswer {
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
	terminal.Printf(h.stderr, "%s: %s after %d steps, $%.4f",
		view.ID, cmp.Or(string(view.Reason), string(view.Status)), view.Usage.Steps, float64(view.Usage.CostMicroUSD)/1e6)
}
