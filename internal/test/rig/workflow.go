package rig

import (
	"context"
	"errors"
	"sync/atomic"

	"interlock/internal/local/timer"
	"interlock/internal/state/workflow"
	"interlock/internal/test/testkit"
)

// Workflow is the local runtime's, with a switch that makes it unreachable.
type Workflow struct {
	Down   atomic.Bool
	timers timer.Timers
}

// Start starts following an approval.
func (w *Workflow) Start(ctx context.Context, ref workflow.Ref) error {
	if w.Down.Load() {
		return errors.New("the workflow is down")
	}
	return w.timers.Start(ctx, ref)
}

// Nudge reports a change.
func (w *Workflow) Nudge(ctx context.Context, ref workflow.Ref) error { return w.Start(ctx, ref) }

// ShowCards runs the workflow's steps that are due.
func (r *Rig) ShowCards() {
	testkit.Must(r.t, r.Workflow.timers.Sweep(r.t.Context(), r.Approve.Show))
}
