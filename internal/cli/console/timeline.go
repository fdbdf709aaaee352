package console

import (
	"cmp"
	"encoding/json"
	"time"

	"interlock/internal/cli/figure"
	"interlock/internal/cli/tracetree"
	"interlock/internal/domain/edit"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views/trace"
	"interlock/shared/contract"
)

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
	// Changes are those of an edit.
	Changes []edit.Change
}

func (c console) rowsOf(r recorded) (rows []row, _ error) {
	root, err := tracetree.Of(r.Events)
	if err != nil {
		return nil, err
	}
	calls, now := map[string]*run.Call{}, c.Now()
	for call := range r.State.AllCalls() {
		calls[r.State.NameOf(call)] = call
	}
	for depth, node := range root.All() {
		if depth > 0 {
			placed := place(node.Span, root.Span, now)
			placed.Depth = depth
			placed.fill(r.Events, calls[node.CallName], c.Tools)
			rows = append(rows, placed)
		}
	}
	return rows, nil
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

func (r *row) fill(events []run.Event, call *run.Call, tools contract.Catalog) {
	first, last := events[r.Opened-1], events[cmp.Or(r.Closed, r.Opened)-1]
	switch r.Kind {
	case trace.Model:
		r.PromptBytes = first.Asked.PromptBytes
		if last.Replied != nil {
			r.Said = last.Replied.Text()
		}
	case trace.Call:
		r.fillCall(call)
	case trace.Gate:
		r.Said = first.Ruled.Reason
		if !first.Ruled.TrustedOnly && tools[call.Name].Effect != nil {
			r.Facts = append(r.Facts, "after untrusted content")
		}
	case trace.Approval:
		if d := last.Decided; d != nil && d.By != "" {
			r.Said = answer(*d)
			if d.Choice == run.Edit {
				r.Changes = edit.Between(tools[call.Name], first.Ruled.Approval.Arguments, d.Arguments)
			}
		}
	case trace.Attempt:
		r.Name = cmp.Or(map[string]string{"execute": "sent", "reconcile": "looked up", trace.Unsent: "not sent"}[r.Name], r.Name)
		if r.Name == "sent" && r.Reconciles {
			r.Name = "sent again, under the same key"
		}
	case trace.Referral:
		r.Name = "a person was asked"
		if s := last.Settled; s != nil && s.Decision != nil {
			r.Verdict = string(s.Decision.Choice)
		}
	case trace.Hold:
		r.Said = first.Held.Message
	default:
	}
}

// fillCall gives a call its last word, in place of the one that its span ended with.
func (r *row) fillCall(call *run.Call) {
	r.Name, r.Arguments, r.Result = call.Name, call.ShownArguments(), call.Shown
	if len(call.Edits) > 0 {
		r.Facts = append(r.Facts, "as edited")
	}
	if s := call.Settlement; s != nil && call.Return == nil {
		r.Verdict, r.Facts, r.Result, r.Said = string(s.Status), []string{"settled later"}, call.ShownSettlement, settlement(*s)
	}
}

func settlement(s run.Settlement) string {
	if s.Decision == nil {
		return "The tool found out from the downstream system."
	}
	return answer(*s.Decision)
}
