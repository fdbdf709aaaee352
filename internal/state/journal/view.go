package journal

import (
	"cmp"
	"context"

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

// ActionOf returns the write that an approval is about, as it stands now. It is nil for a read, and if its run cannot be read.
func (v Viewer) ActionOf(ctx context.Context, approval run.Approval) (*actions.Entry, error) {
	return v.find(ctx, approval.RunID, func(e actions.Entry) bool { return e.Call == approval.Call || e.ApprovalID == approval.ID })
}
