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
	"interlock/internal/domain/run"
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
		chat := chat{chatCommand: c, session: s, host: h}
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
	// waiting has each unanswered run, as it was last described.
	waiting []run.View
}

func (c *chat) prompt() {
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
	view, err := c.ask(ctx, rand.Text(), run.Body{Agent: c.Agent, Input: text, ConversationID: c.Conversation})
	if err != nil {
		return err
	}
	describe(c.host, view)
	if view.Status == run.Waiting {
		c.waiting = append(c.waiting, view)
	}
	return nil
}

// catchUp describes each waiting run that has ended, or now waits for something else.
func (c *chat) catchUp(ctx context.Context) error {
	for i, was := range c.waiting {
		view, err := c.server.Get(ctx, was.ID)
		if err != nil {
			return err
		}
		if view.Status == run.Done || (view.Status == run.Waiting && awaitsMore(was, view)) {
			describe(c.host, view)
			c.prompt()
			c.waiting[i] = view
		}
	}
	c.waiting = slices.DeleteFunc(c.waiting, func(view run.View) bool { return view.Status == run.Done })
	return nil
}

func awaitsMore(was, now run.View) bool {
	isNew := func(a run.Approval) bool {
		return !slices.ContainsFunc(was.WaitingFor, func(known run.Approval) bool { return known.ID == a.ID })
	}
	newlyHeld := now.Held != nil && (was.Held == nil || was.Held.Code != now.Held.Code)
	return newlyHeld || slices.ContainsFunc(now.WaitingFor, isNew)
}
