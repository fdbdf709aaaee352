package console

import (
	"context"
	"net/url"
	"slices"
	"strconv"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/replay"
	"interlock/internal/domain/run"
)

// recorded is a run with its journal.
type recorded struct {
	run.Recording
	State *run.State
}

func (c console) recorded(ctx context.Context, id string) (r recorded, err error) {
	r.State = &run.State{}
	r.Recording, err = c.API.Recording(ctx, id)
	for i := 0; i < len(r.Events) && err == nil; i++ {
		err = r.State.Apply(r.Events[i])
	}
	return r, err
}

// Settled reports whether the run ended on an uncertain effect, and has none now.
func (r recorded) Settled() bool {
	return r.Run.Reason == run.NeedsHuman && len(r.Run.Actions) > 0 && !slices.ContainsFunc(r.Run.Actions, func(a actions.Entry) bool { return a.Status == actions.Uncertain })
}

func (c console) timeline(ctx context.Context, query url.Values) (page, error) {
	r, err := c.recorded(ctx, query.Get("id"))
	if err != nil {
		return page{}, err
	}
	rows, err := c.rowsOf(r)
	changing := r.Run.Status != run.Done || len(r.State.Referrals()) > 0
	return page{Template: "run", Title: "Run", Live: changing && !query.Has("still"), Data: struct {
		recorded
		Rows []row
	}{r, rows}}, err
}

func (c console) prompt(ctx context.Context, query url.Values) (page, error) {
	recording, err := c.API.Recording(ctx, query.Get("run"))
	if err != nil {
		return page{}, err
	}
	seq, _ := strconv.Atoi(query.Get("seq")) // No event has the number 0.
	prompt, err := replay.PromptAt(recording, seq)
	return page{Template: "prompt", Title: "Prompt", Data: struct {
		RunID string
		*replay.Prompt
	}{query.Get("run"), prompt}}, err
}
