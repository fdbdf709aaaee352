package journal

import (
	"cmp"
	"context"
	"slices"

	"interlock/internal/base/parallel"
	"interlock/internal/base/redact"
	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/record"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// Viewer shows runs and approvals to people.
type Viewer struct {
	*Journal
	// Tools says which calls are writes, and Secrets are kept out of a requester's words.
	Tools   contract.Catalog
	Secrets redact.Secrets
}

// View returns the stored result of a finished run, or the present state of another, with that of a sub-agent it waits for.
// Either way, its actions are as they stand now.
func (v Viewer) View(ctx context.Context, head Head) (run.View, error) {
	view, err := v.view(ctx, head)
	if err != nil {
		return view, err
	}
	view.Actions, err = parallel.Map(ctx, view.Actions, func(ctx context.Context, e actions.Entry) (actions.Entry, error) { return v.refresh(ctx, head, e) })
	view.Notice = views.Notice(view)
	return view, err
}

func (v Viewer) view(ctx context.Context, head Head) (run.View, error) {
	if head.Result != nil && head.Result.Actions != nil {
		return *head.Result, nil
	}
	state, err := v.Load(ctx, head)
	switch {
	case head.Result != nil && !fault.Transient(err): // Format 1 stored no actions.
		view := *head.Result
		view.Actions, err = v.Actions(ctx, state)
		return view, err
	case record.TooNew(err):
		view := run.View{Summary: head.Summary, Actions: []actions.Entry{}, Effects: []run.Effect{}, Held: &run.Hold{Code: fault.CodeRecordTooNew, Message: fault.From(err).Message}}
		view.Status = run.Waiting
		return view, nil
	case err != nil:
		return state.View(), err
	default:
		return v.present(ctx, head, state)
	}
}

func (v Viewer) present(ctx context.Context, head Head, state *run.State) (view run.View, err error) {
	view = state.View()
	view.Actions, err = v.Actions(ctx, state)
	if err == nil && len(view.WaitingFor) > 0 {
		var thread run.Thread
		thread, err = v.thread(ctx, head, maxThreadBytes/len(view.WaitingFor))
		for i, approval := range view.WaitingFor {
			view.WaitingFor[i] = approval.With(thread).WithoutFacts()
		}
	}
	if err != nil || state.Child() == "" {
		return view, err
	}
	child, err := v.viewOf(ctx, state.Child())
	if child == nil {
		return view, err // The parent will be told.
	}
	view.Status, view.Held, view.Effects = run.Running, nil, append(view.Effects, child.Effects...)
	if child.Status == run.Waiting && state.Stopping == nil {
		view.Status, view.WaitingFor, view.Held = run.Waiting, append(view.WaitingFor, child.WaitingFor...), child.Held
	}
	return view, nil
}

// viewOf is nil for a run that cannot be read.
func (v Viewer) viewOf(ctx context.Context, id string) (*run.View, error) {
	var view run.View
	head, err := v.Head(ctx, id)
	if err == nil {
		view, err = v.view(ctx, head)
	}
	if err == nil {
		return &view, nil
	}
	if !fault.Transient(err) || record.TooNew(err) {
		return nil, nil
	}
	return nil, err
}

// Actions lists a run's, and asks a sub-agent's run for those that its parent's journal lacks.
func (v Viewer) Actions(ctx context.Context, state *run.State) ([]actions.Entry, error) {
	entries := []actions.Entry{}
	for call := range state.AllCalls() {
		own := state.ActionsOf(call, v.Tools)
		if call.Child != "" && own == nil {
			child, err := v.viewOf(ctx, call.Child)
			if err != nil {
				return nil, err
			}
			own = cmp.Or(child, &run.View{}).Actions
		}
		entries = append(entries, own...)
	}
	return entries, nil
}

// maxHops bounds a chain of actions that each rest on the next.
const maxHops = 8

// refresh follows an entry to the run that knows best: a sub-agent's, or the one that had asked for the same thing first, which can rest on another in turn.
func (v Viewer) refresh(ctx context.Context, head Head, e actions.Entry) (actions.Entry, error) {
	for range maxHops {
		next, err := v.follow(ctx, head, e)
		restsOnAnother := next.Status == actions.AlreadyApplied || (next.Code == fault.CodePending && next.ApprovalID != e.ApprovalID)
		if err != nil || e.Code != fault.CodePending || !restsOnAnother {
			return next, err
		}
		e = next
	}
	return e, nil
}

func (v Viewer) follow(ctx context.Context, head Head, e actions.Entry) (actions.Entry, error) {
	switch {
	case head.Removed != "", e.Status == actions.Shadowed:
		return e, nil
	case e.Status == actions.AlreadyApplied && e.EffectID != "":
		first, err := v.find(ctx, run.IDFromEffect(e.EffectID), func(other actions.Entry) bool { return run.EffectOfCall(other.Call) == e.EffectID })
		if first != nil {
			e = e.Following(*first)
		}
		return e, err
	case e.Code == fault.CodePending && e.ApprovalID != "":
		return v.followAsking(ctx, head, e)
	case e.RunID() != head.ID && slices.Contains([]actions.Status{actions.Succeeded, actions.Uncertain, actions.Waiting}, e.Status):
		own, err := v.find(ctx, e.RunID(), func(other actions.Entry) bool { return other.Call == e.Call })
		if own != nil && own.Arguments != nil {
			e = *own
		}
		return e, err
	default:
		return e, nil
	}
}

// followAsking gives an entry the fate of the action that it found waiting for a person, unless they edited that into another.
func (v Viewer) followAsking(ctx context.Context, head Head, e actions.Entry) (actions.Entry, error) {
	approval, err := v.Approvals.Get(ctx, head.Caller.Tenant, e.ApprovalID)
	if fault.Transient(err) {
		return e, err
	}
	asker, err := v.viewOf(ctx, cmp.Or(approval.RunID, e.RunID())) // One that its own run closed at once was never stored.
	if asker == nil {
		return e, err
	}
	i := slices.IndexFunc(asker.Actions, func(other actions.Entry) bool {
		return other.Call == approval.Call || (other.ApprovalID == e.ApprovalID && other.Code != fault.CodePending)
	})
	switch {
	case i < 0 && asker.Status == run.Done:
		return e.Lost(), nil
	case i < 0:
		return e, nil
	case len(contract.Fields(e.Arguments)) > 0 && string(asker.Actions[i].Arguments) == "{}": // Damage has hidden any edit.
		return e.Lost(), nil
	case asker.Actions[i].Code != fault.CodeRecordCorrupt && v.differ(head, e, asker.Actions[i]):
		return e.Replaced(fault.CodeRejected), nil
	default:
		return e.Following(asker.Actions[i]), nil
	}
}

// differ reports whether two calls of one tool are known to be for different effects.
func (v Viewer) differ(head Head, a, b actions.Entry) bool {
	tool := v.Tools[a.Tool]
	return tool.Effect != nil && b.Arguments != nil && tool.Identify(head.Caller, a.Arguments).Key != tool.Identify(head.Caller, b.Arguments).Key
}

func (v Viewer) find(ctx context.Context, runID string, wanted func(actions.Entry) bool) (*actions.Entry, error) {
	view, err := v.viewOf(ctx, runID)
	if view == nil {
		return nil, err
	}
	if i := slices.IndexFunc(view.Actions, wanted); i >= 0 {
		return &view.Actions[i], nil
	}
	return nil, nil
}

// ActionOf returns the write that an approval is about, as it stands now. It is nil for a read, and if its run cannot be read.
func (v Viewer) ActionOf(ctx context.Context, approval run.Approval) (*actions.Entry, error) {
	return v.find(ctx, approval.RunID, func(e actions.Entry) bool { return e.Call == approval.Call || e.ApprovalID == approval.ID })
}
