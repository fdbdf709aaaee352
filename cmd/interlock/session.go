package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"
	"time"

	"interlock/internal/base/terminal"
	"interlock/internal/cli/progress"
	"interlock/internal/domain/run"
	"interlock/shared/client"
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
	server client.Client
	// drain waits for the work of a runtime that is this process's own.
	drain    func(context.Context)
	progress io.Writer
	held     func(run.Hold)
	// text, if it is set, is given a reply as it is written.
	text func(client.StreamEvent)
	// patient waits for a run that a limit holds.
	patient bool
}

func (f sessionFlags) open(ctx context.Context, h host, agent string, use func(session) error) (err error) {
	s := session{drain: func(context.Context) {}, progress: h.stderr}
	if f.Quiet {
		s.progress = io.Discard
	}
	deployment, _ := h.load(f.Agents) // Starting the runtime reports a mistake, and a server has agents of its own.
	s.server, err = f.client(ctx, h, defaultCaller(deployment, agent))
	if err != nil {
		return err
	}
	if f.Stack != "" {
		terminal.Printf(h.stderr, "This is the stack %s, with its own agents and model. Its effects are real.", f.Stack)
	}
	if s.server.URL != "" {
		return use(s)
	}
	// The runtime outlives an interrupt, to carry out the cancel.
	runtime, err := f.start(context.WithoutCancel(ctx), h, "127.0.0.1:0", slog.LevelWarn)
	if err != nil {
		return err
	}
	s.server.URL, s.drain = runtime.URL, runtime.Drain
	return errors.Join(use(s), runtime.Close())
}

func (s session) ask(ctx context.Context, key string, body run.Body) (run.View, error) {
	created, err := s.server.Create(context.WithoutCancel(ctx), key, body)
	if err != nil {
		return created, err
	}
	return s.follow(ctx, s.feed(created.ID))
}

func (s session) feed(id string) *client.Feed {
	feed := &client.Feed{RunID: id, Text: s.text, Held: s.held, Patient: s.patient}
	if s.progress != io.Discard {
		feed.See = progress.Printer(s.progress)
	}
	return feed
}

// follow cancels the run if it is interrupted, so that it does not resume unasked at the next start.
func (s session) follow(ctx context.Context, feed *client.Feed) (run.View, error) {
	view, err := s.server.Follow(ctx, feed)
	if err == nil && (view.Status == run.Waiting || view.Reason == run.NeedsHuman) {
		// It may have a card to post, or have been answered while nothing was running.
		s.drain(ctx)
		view, err = s.server.Follow(ctx, feed)
	}
	if ctx.Err() == nil {
		return view, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 15*time.Second)
	defer cancel()
	if _, err := s.server.Cancel(ctx, feed.RunID); err != nil {
		return view, err
	}
	view, err = s.server.Await(ctx, feed.RunID)
	if err != nil {
		err = fmt.Errorf("%s is cancelled, but is still settling an effect: %w", feed.RunID, err)
	}
	return view, err
}

// outages returns a function that says why runs are held, once for each cause however many runs meet it.
// It speaks under --quiet too, since otherwise the command would seem to hang.
func outages(w io.Writer, advice string) func(run.Hold) {
	var said sync.Map
	return func(hold run.Hold) {
		cause, plan := hold.Code, "Waiting, and trying again about once a minute."
		if !hold.Retrying {
			cause, _, _ = strings.Cut(hold.Message, " until ")
			plan = "Waiting until there is room."
		}
		if _, again := said.LoadOrStore(cause, true); !again {
			terminal.Printf(w, "held (%s): %s\n%s %s", hold.Code, hold.Message, plan, advice)
		}
	}
}
