package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"interlock/internal/base/digest"
	"interlock/internal/base/retry"
	"interlock/internal/base/terminal"
	"interlock/internal/cli/batch"
	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/shared/fault"
)

// throttledFor is the wait after a 429 that names none, as API Gateway's own does not.
const throttledFor = time.Second

type batchFlags struct {
	File    string   `short:"f" placeholder:"FILE" help:"Send each request in a .jsonl, .json, .csv, .tsv or text file, and print a line of JSON for each."`
	Field   []string `placeholder:"NAME" help:"The field or column that holds the text. Several are joined."`
	IDField string   `name:"id-field" placeholder:"NAME" help:"The field or column that holds the ID."`
	Split   string   `enum:",lines,paragraphs,none" default:"" placeholder:"HOW" help:"Divide a text file by lines or paragraphs, or none (default: at lines of ---)."`
	Jobs    uint8    `default:"4" help:"How many of a file's requests to work on at once."`
}

// batchLine is the result of one of a file's requests.
type batchLine struct {
	ID   string `json:"id"`
	Line int    `json:"line"`
	// RunID is empty if the request was refused, or never sent.
	RunID  string          `json:"run_id,omitempty"`
	Status run.Status      `json:"status,omitempty"`
	Reason run.Reason      `json:"reason,omitempty"`
	Mode   run.Mode        `json:"mode,omitempty"`
	Output json.RawMessage `json:"output,omitempty"`
	// Actions says what was done, whatever Output says.
	Actions []actions.Entry `json:"actions,omitzero"`
	Error   *fault.Error    `json:"error,omitempty"`
}

func (f batchFlags) read(h host) ([]batch.Item, error) {
	file, err := os.Open(f.File)
	if err != nil {
		return nil, err
	}
	text, err := readText(f.File, file, batch.MaxBytes)
	err = errors.Join(err, file.Close())
	if err != nil {
		return nil, err
	}
	items, notes, err := batch.Read(f.File, text, batch.Options{Fields: f.Field, IDField: f.IDField, Split: f.Split})
	for _, note := range notes {
		terminal.Printf(h.stderr, "%s", note)
	}
	return items, err
}

// runFile prints results in the file's order, each as soon as those before it are in.
func (c runCommand) runFile(ctx context.Context, h host) error {
	items, err := c.read(h)
	if err != nil {
		return err
	}
	return c.open(ctx, h, c.Agent, func(s session) error {
		done := progressBar(s.progress, c.Agent, len(items))
		s.progress, s.drain = io.Discard, func(context.Context) {}
		s.held, s.patient = c.outages(h), true
		// Each job hands its result over in turn, so no more are held than are being worked on.
		turns := make(chan chan run.View, max(1, c.Jobs)-1)
		go func() {
			defer close(turns)
			for _, item := range items {
				turn := make(chan run.View, 1)
				turns <- turn
				go func() { turn <- c.answer(ctx, s, item) }()
			}
		}()
		worst := run.Summary{Reason: run.FinalAnswer}
		for _, item := range items {
			view := <-<-turns
			done()
			if view.Reason != run.FinalAnswer && worst.Status != run.Waiting {
				worst = view.Summary
			}
			err = cmp.Or(err, printLine(h, batchLine{item.ID, item.Line, view.ID, view.Status, view.Reason, view.Mode, view.Output, view.Actions, view.Error}))
		}
		return cmp.Or(err, c.exit(h, worst))
	})
}

// answer turns an error into a result, so that one bad request costs no other its answer. It waits out a limit.
func (c runCommand) answer(ctx context.Context, s session, item batch.Item) (view run.View) {
	untilThereIsRoom := func(_ int, err error) (time.Duration, bool) {
		refusal := fault.From(err)
		if refusal.HTTPStatus != http.StatusTooManyRequests {
			return 0, false
		}
		s.held(run.Hold{Code: refusal.Code, Message: refusal.Message})
		return cmp.Or(refusal.RetryAfter, throttledFor), true
	}
	err := ctx.Err()
	if err == nil {
		err = retry.Do(ctx, untilThereIsRoom, func() (err error) {
			view, err = s.ask(ctx, c.Key+"/"+digest.Of(item.ID), c.body(item.Text))
			return err
		})
	}
	if errors.Is(err, context.Canceled) && view.ID == "" {
		err = fault.New(fault.Usage, "interrupted", "the request was not sent")
	}
	if err != nil {
		view.Error = fault.From(err)
	}
	return view
}
