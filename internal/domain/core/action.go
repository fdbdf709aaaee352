package core

import (
	"time"

	"interlock/internal/base/builtin"
	"interlock/internal/domain/prompt"
	"interlock/internal/domain/run"
)

// Action is one of the types below.
type Action interface{ action() }

type (
	// record is an event that needs no work. It never leaves the machine.
	record struct{ event run.Event }
	// End stores the result of a run that has ended.
	End struct{}
	// Ask calls the model. The attempt must be durable first.
	Ask prompt.Call
	// Gate prepares calls and rules on them. It has no effect on the world.
	Gate struct{ Calls []*run.Call }
	// Execute runs granted calls: several reads, or one write. Their rulings must be durable first.
	Execute struct {
		Calls []*run.Call
		// Fresh is set for a grant that this worker has just made, which any other would only void.
		Fresh bool
	}
	// Reconcile learns the fate of a granted write that must not be started on the evidence that it has.
	Reconcile struct{ Call *run.Call }
	// Await looks for decisions, and parks the run if there are none.
	Await struct {
		Until time.Time
		// Watch are effects that are not final yet, which must not wait on a decision about another call.
		Watch []*run.Call
	}
	// Screen puts results to the guardrail.
	Screen struct {
		Calls []*run.Call
		Texts []string
	}
	// Fetch reads more of a result of this run's, or of an earlier one in its conversation.
	Fetch struct {
		Call    *run.Call
		RunID   string
		Pointer builtin.Pointer
	}
	// Repeat looks in some of the caller's other runs for the call that a repeat stands for.
	Repeat struct {
		Call       *run.Call
		Repetition builtin.Repetition
		RunIDs     []string
	}
	// Withdraw takes back an action that another of the caller's runs is waiting with.
	Withdraw struct {
		Call       *run.Call
		ApprovalID string
	}
	// Recall reads the notes about the caller. Any change that the run has made to them must be durable first.
	Recall struct{ Call *run.Call }
	// Delegate starts a sub-agent's run.
	Delegate struct {
		Call    *run.Call
		Spec    run.Spec
		Request run.Request
	}
	// Join waits for that run to end, having cancelled it if this one is stopping.
	Join struct {
		Call   *run.Call
		Cancel bool
		Until  time.Time
	}
	// Sleep backs off.
	Sleep struct{ Until time.Time }
	// Hold waits out a pause, a quota or a passing failure.
	Hold struct {
		Hold  run.Hold
		Until time.Time
	}
)

func (record) action()    {}
func (End) action()       {}
func (Ask) action()       {}
func (Gate) action()      {}
func (Execute) action()   {}
func (Reconcile) action() {}
func (Await) action()     {}
func (Screen) action()    {}
func (Fetch) action()     {}
func (Repeat) action()    {}
func (Withdraw) action()  {}
func (Recall) action()    {}
func (Delegate) action()  {}
func (Join) action()      {}
func (Sleep) action()     {}
func (Hold) action()      {}
