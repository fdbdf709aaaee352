package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"

	"interlock/internal/base/terminal"
	"interlock/internal/domain/run"
)

type runCommand struct {
	Agent string `arg:"" help:"The agent's name."`
	Text  string `arg:"" optional:"" help:"What to ask (default: standard input)."`

	Untrusted string   `placeholder:"TEXT" help:"Third-party text to pass along, such as an email."`
	Attach    []string `placeholder:"FILE" sep:"none" help:"An image or a PDF to send with it. Repeat this for several."`
	Key       string   `help:"The idempotency key. The same key returns the first answer (default: a new one)."`
	JSON      bool     `help:"Print the run as JSON."`
	batchFlags
	sessionFlags
}

func (c runCommand) Run(ctx context.Context, h host) (err error) {
	c.Key = cmp.Or(c.Key, rand.Text())
	switch info, statErr := os.Stat(c.Text); {
	case c.File != "" && c.Text+c.Conversation == "" && c.Attach == nil:
		return c.runFile(ctx, h)
	case c.File != "":
		return h.usage("--file takes no <text>, no --conversation and no --attach")
	case statErr == nil && info.Mode().IsRegular() && strings.Contains(c.Text, "."):
		return h.usage("%q is a file; give it with --file if it holds many requests, or on standard input if it is one", c.Text)
	case c.Text == "" || c.Text == "-":
		c.Text, err = h.readInput(ctx, "Type your request")
		if err != nil {
			return err
		} else if c.Text == "" {
			return h.usage("there is nothing to ask; give <text>, standard input or --file")
		}
	}
	body := c.body(c.Text)
	for _, path := range c.Attach {
		upload, err := readAttachment(path)
		if err != nil {
			return err
		}
		body.Attachments = append(body.Attachments, upload)
	}
	return c.open(ctx, h, c.Agent, func(s session) error {
		s.held = c.outages(h)
		view, err := s.ask(ctx, c.Key, body)
		if err != nil {
			return err
		}
		if !c.JSON {
			describe(h, view)
		} else if err := printJSON(h, view); err != nil {
			return err
		}
		return c.exit(h, view.Summary)
	})
}

func (c runCommand) outages(h host) func(run.Hold) {
	return outages(h.stderr, fmt.Sprintf("Ctrl-C cancels; if this command dies, repeat it with --key %q.", c.Key))
}

func (c runCommand) body(text string) run.Body {
	return run.Body{Agent: c.Agent, Input: text, ConversationID: c.Conversation, UntrustedInput: c.Untrusted}
}

func (c runCommand) exit(h host, result run.Summary) error {
	switch {
	case result.Status == run.Waiting:
		terminal.Printf(h.stderr, "For the answer, repeat this command with --key %q.", c.Key)
		return exitWaiting
	case result.Reason != run.FinalAnswer:
		return exitNoAnswer
	default:
		return nil
	}
}
