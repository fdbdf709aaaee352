package journal

import (
	"cmp"
	"context"
	"slices"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// maxHops bounds a chain of actions that each rest on the next.
const maxHops = 8

// refresh follows an entry to the run that knows best: a sub-agent's, or the one that had asked for the same thing first, which can rest on another in turn.
func (v Viewer) refresh(ctx context.Context, head Head, e actions.Entry) (actions.Entry, error) {
	for range maxHops {
		next, err := v.follow(ctx, head, e)
		joined := next.Code == fault.CodePending && (e.Code != fault.CodePending || next.ApprovalID != e.ApprovalID)
		applied := next.Status == actions.AlreadyApplied && e.Status != actions.AlreadyApplied
		if err != nil || (!joined && !applied) {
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
		return v.followChild(ctx, e)
	default:
		return e, nil
	}
}

// followChild replaces a parent's copy of an entry with its sub-agent's own.
func (v Viewer) followChild(ctx context.Context, e actions.Entry) (actions.Entry, error) {
	child, err := v.viewOf(ctx, e.RunID())
	if child == nil {
		return e, err
	}
	i := slices.IndexFunc(child.Actions, func(own actions.Entry) bool { return own.Call == e.Call })
	switch {
	case i >= 0 && child.Actions[i].Arguments != nil:
		return child.Actions[i], nil
	case i < 0 && e.Status == actions.Waiting && child.Status == run.Done:
		return e.Lost(), nil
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
