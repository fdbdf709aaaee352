package main

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"slices"
	"strings"
	"time"

	"interlock/internal/base/config"
	"interlock/internal/base/terminal"
	"interlock/internal/cli/review"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/shared/client"
	"interlock/shared/fault"
)

type chatCommand struct {
	Agent string `arg:"" help:"The agent's name."`
	sessionFlags
}

// Run takes each line as a request. One that has to wait is answered when it can be, and the conversation goes on meanwhile.
func (c chatCommand) Run(ctx context.Context, h host) error {
	c.Conversation = cmp.Or(c.Conversation, rand.Text())
	return c.open(ctx, h, c.Agent, func(s session) error {
		terminal.Printf(h.stderr, "Ctrl-D ends the chat. To take it up again: interlock chat %s --conversation %s", c.Agent, c.Conversation)
		lines, scanner := make(chan string), bufio.NewScanner(h.stdin)
		scanner.Buffer(nil, maxInputBytes)
		go func() {
			defer close(lines)
			for scanner.Scan() {
				lines <- scanner.Text()
			}
		}()
		chat := chat{chatCommand: c, session: s, host: h, typist: &typist{host: h}}
		chat.text = chat.typist.see
		for chat.prompt(); ; {
			var err error
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(10 * s.server.PollEvery()):
				err = chat.catchUp(ctx)
			case line, more := <-lines:
				if !more {
					return cmp.Or(scanner.Err(), chat.catchUp(ctx))
				}
				err = chat.say(ctx, line)
			}
			if err != nil && ctx.Err() == nil {
				return err
			}
		}
	})
}

type chat struct {
	chatCommand
	session
	host
	typist *typist
	// waiting has each unanswered run, as it was last described.
	waiting []waitingRun
	// asking is the confirmation that was shown last, and so is the one that a yes or a no answers. asker is its run's.
	asking *run.Approval
	asker  *client.Feed
}

type waitingRun struct {
	view run.View
	feed *client.Feed
}

// prompt shows the oldest open confirmation, if there is one.
func (c *chat) prompt() {
	c.asking = nil
	for _, w := range c.waiting {
		if i := slices.IndexFunc(w.view.WaitingFor, run.Approval.IsConfirmation); i >= 0 {
			c.asking, c.asker = &w.view.WaitingFor[i], w.feed
			review.Confirmation(c.stderr, *c.asking)
			terminal.Printf(c.stderr, "Type yes to confirm it, or no to decline. Anything else goes to the agent.")
			break
		}
	}
	if isTerminal(c.stdin) {
		_, _ = io.WriteString(c.stderr, "> ") // There is nowhere to report a broken terminal.
	}
}

func (c *chat) say(ctx context.Context, line string) error {
	defer c.prompt()
	text, err := config.Decode("standard input", []byte(line))
	text = strings.TrimSpace(text)
	if err != nil || text == "" {
		return err
	}
	c.held = outages(c.stderr, "Ctrl-C cancels it.")
	answers := map[string]run.Choice{"yes": run.Approve, "y": run.Approve, "no": run.Reject, "n": run.Reject}
	if choice := answers[strings.ToLower(text)]; choice != "" && c.asking != nil {
		return c.confirm(ctx, *c.asking, c.asker, choice)
	}
	created, err := c.server.Create(context.WithoutCancel(ctx), rand.Text(), run.Body{Agent: c.Agent, Input: text, ConversationID: c.Conversation})
	if err != nil {
		return err
	}
	return c.await(ctx, c.feed(created.ID))
}

// confirm sends the user's answer, which no model has seen, and follows the run that asked.
func (c *chat) confirm(ctx context.Context, asked run.Approval, feed *client.Feed, choice run.Choice) error {
	_, err := c.server.Decide(ctx, asked.ID, views.Ballot{Choice: choice, Digest: asked.Digest})
	if err != nil && fault.From(err).Category != fault.Conflict {
		return err
	} else if err != nil {
		terminal.Printf(c.stderr, "That did not count: %s.", fault.From(err).Message)
	}
	c.waiting = slices.DeleteFunc(c.waiting, func(w waitingRun) bool { return w.feed == feed })
	return c.await(ctx, feed)
}

// await follows a run until it ends or waits, and describes it.
func (c *chat) await(ctx context.Context, feed *client.Feed) error {
	view, err := c.follow(ctx, feed)
	rest := view
	if c.typist.endLine() {
		rest.Output = nil
	}
	if err != nil {
		return err
	}
	c.describe(rest)
	if view.Status == run.Waiting {
		c.waiting = append(c.waiting, waitingRun{view, feed})
	}
	_, err = c.update(ctx) // This run may have withdrawn what another was asking.
	return err
}

// describe leaves confirmations to the prompt.
func (c *chat) describe(view run.View) {
	view.WaitingFor = slices.DeleteFunc(slices.Clone(view.WaitingFor), run.Approval.IsConfirmation)
	describe(c.host, view)
}

func (c *chat) catchUp(ctx context.Context) error {
	changed, err := c.update(ctx)
	if changed {
		c.prompt()
	}
	return err
}

// update describes each waiting run that has ended, or now waits for something else.
func (c *chat) update(ctx context.Context) (changed bool, err error) {
	for i, was := range c.waiting {
		view, err := c.server.Get(ctx, was.view.ID)
		if err != nil {
			return changed, err
		}
		if view.Status == run.Done || (view.Status == run.Waiting && awaitsMore(was.view, view)) {
			c.describe(view)
			c.waiting[i].view, changed = view, true
		}
		c.waiting[i].view.WaitingFor = view.WaitingFor
	}
	c.waiting = slices.DeleteFunc(c.waiting, func(w waitingRun) bool { return w.view.Status == run.Done })
	return changed, nil
}

func awaitsMore(was, now run.View) bool {
	isNew := func(a run.Approval) bool {
		return !slices.ContainsFunc(was.WaitingFor, func(known run.Approval) bool { return known.ID == a.ID })
	}
	newlyHeld := now.Held != nil && (was.Held == nil || was.Held.Code != now.Held.Code)
	return newlyHeld || slices.ContainsFunc(now.WaitingFor, isNew)
}
