package simulation

import (
	"context"
	"slices"

	"interlock/internal/base/builtin"
	"interlock/internal/domain/actions"
	"interlock/internal/state/journal"
)

const (
	delegateTool = builtin.DelegateTo + "clerk"
	// task names the account, which a model's words cannot vouch for.
	task = "Request of the clerk: pay " + ownAccount
)

// handDown has a request's model pass one reply of its plan to the clerk.
func (w *world) handDown(e *errand) {
	step := w.dice.IntN(len(e.plan))
	e.subplan, e.plan[step] = [][]action{w.asStanding(e.plan[step])}, []action{{tool: delegateTool}}
}

// asStanding mostly words calls so that policy needs nobody to have typed their account.
func (w *world) asStanding(calls []action) []action {
	for i := range calls {
		if calls[i].tool != readTool && !w.oneIn(4) {
			calls[i].Note = standingNote
		}
	}
	return calls
}

// findChildren makes an errand of each sub-agent's run. It has its parent's place among the caller's requests.
func (w *world) findChildren() {
	runs, _, _ := w.journal.Index.OfCaller(context.Background(), customer(), journal.Page{Limit: 100}) // A Table never fails a read.
	for _, found := range runs {
		if found.ParentID == "" || slices.ContainsFunc(w.errands, func(e *errand) bool { return e.id == found.ID }) {
			continue
		}
		parent := w.errandOf(found.ParentID)
		child := &errand{
			id: found.ID, parent: parent, request: parent.request, plan: parent.subplan,
			stored: parent.stored, storedAt: parent.storedAt, requestedAt: parent.requestedAt, acceptedAt: parent.acceptedAt,
		}
		child.request.Input = task
		w.errands = append(w.errands, child)
		w.count("sub-agents")
	}
}

// family is a run and its sub-agents' runs.
func (w *world) family(e *errand) []*errand {
	return slices.DeleteFunc(slices.Clone(w.errands), func(other *errand) bool { return other != e && other.parent != e })
}

// used is what the model has given a run and its sub-agents. What a damaged sub-agent used is lost to its parent, so only sound ones may count.
func (w *world) used(e *errand, soundOnly bool) (replies int, billed int64) {
	for _, member := range w.family(e) {
		if member == e || !member.damaged || !soundOnly {
			replies, billed = replies+member.replies, billed+member.billed
		}
	}
	return replies, billed
}

// stopped reports whether anyone has had cause to cancel a run: its caller, or its parent as that ended.
func (e *errand) stopped() bool {
	return e.cancelled || (e.parent != nil && e.parent.answer != nil && e.parent.answer.Error != nil) || (e.parent != nil && e.parent.cancelled)
}

// judgeReported requires that a parent lists what its sub-agent did, as that run itself does.
func (w *world) judgeReported(child *errand) {
	for _, own := range child.actions {
		listed := slices.ContainsFunc(child.parent.actions, func(entry actions.Entry) bool { return entry.Call == own.Call && entry.Status == own.Status })
		if !listed && !child.parent.damaged && !child.damaged {
			w.broke("P9", "%s does not list its sub-agent's %s", child.parent.id, encode(own))
		}
	}
}
