package console

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"
	"time"

	"interlock/internal/cli/figure"
	"interlock/internal/cli/tracetree"
	"interlock/internal/domain/replay"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views/trace"
	"interlock/shared/contract"
)

type timeline struct {
	Run     run.View
	Tenant  string
	Opening run.Opening
	Rows    []row
}

// row is a span, with what was said in it as a model saw it.
type row struct {
	trace.Span
	Depth   int
	Took    string
	Verdict string
	Facts   []string
	// Left and Width are percentages of the whole run.
	Left, Width float64
	Said        string
	Arguments   json.RawMessage
	Result      *contract.Outcome
	PromptBytes int
}

func (c console) timeline(ctx context.Context, query url.Values) (page, error) {
	recording, err := c.API.Recording(ctx, query.Get("id"))
	if err != nil {
		return page{}, err
	}
	root, err := tracetree.Of(recording.Events)
	if err != nil {
		return page{}, err
	}
	state, calls := &run.State{}, map[string]*run.Call{}
	for _, event := range recording.Events {
		_ = state.Apply(event) // The trace has folded them all.
	}
	for call := range state.AllCalls() {
		calls[state.NameOf(call)] = call
	}
	t, now := timeline{Run: recording.Run, Tenant: state.Request.Actor.Tenant, Opening: state.Opening}, c.Now()
	for depth, node := range root.All() {
		if depth > 0 {
			r := place(node.Span, root.Span, now)
			r.Depth = depth
			r.fill(recording.Events, calls[node.CallName])
			t.Rows = append(t.Rows, r)
		}
	}
	return page{Template: "run", Title: "Run", Live: root.Open() && !query.Has("still"), Data: t}, nil
}

func place(s, whole trace.Span, now time.Time) row {
	const thinnest = 0.6
	percent := func(d time.Duration) float64 { return 100 * float64(d) / float64(max(1, whole.Duration(now))) }
	r := row{Span: s, Took: figure.Duration(s.Duration(now)), Facts: figure.Facts(s), Left: min(100-thinnest, max(0, percent(s.Start.Sub(whole.Start))))}
	r.Width = min(100-r.Left, max(thinnest, percent(s.Duration(now))))
	if len(r.Facts) > 0 {
		r.Verdict, r.Facts = r.Facts[0], r.Facts[1:]
	}
	return r
}

func (r *row) fill(events []run.Event, call *run.Call) {
	first, last := events[r.Opened-1], events[cmp.Or(r.Closed, r.Opened)-1]
	switch {
	case r.Kind == trace.Model:
		r.PromptBytes = first.Asked.PromptBytes
		if last.Replied != nil {
			r.Said = last.Replied.Text()
		}
	case r.Kind == trace.Call:
		r.Arguments, r.Result = call.ShownArguments(), call.Shown
	case r.Kind == trace.Gate:
		r.Said = first.Ruled.Reason
	case r.Kind == trace.Approval && last.Decided != nil && last.Decided.By != "":
		r.Said = strings.TrimSpace("By " + last.Decided.By + ". " + last.Decided.Reason)
	case r.Kind == trace.Hold:
		r.Said = first.Held.Message
	}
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
