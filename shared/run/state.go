package run

import (
	"time"

	"interlock/shared/contract"
	"interlock/shared/model"
)

// State is a journal, folded. Only Apply changes it.
type State struct {
	Request    Request
	AcceptedAt time.Time
	Start      *Start
	Steps      []Step
	Usage      Usage
	Active     time.Duration
	Parked     bool
	Stopping   *Ending
	Ending     *Ending

	// Attempt is the latest model call.
	Attempt Attempt
	// Setbacks are the model's failures since its latest reply.
	Setbacks []Setback
	// Recoveries counts the workers that have died since the latest reply or result.
	Recoveries int
}

// Step is one reply, and what became of its calls.
type Step struct {
	Answer
	PromptBytes int
	Calls       []*Call
}

// Call is one tool call on its way to exactly one Outcome.
type Call struct {
	model.ToolUse
	// Step and Number count from 1. The model's ID is not trusted to name a call.
	Step, Number int
	Ruling       *Ruling
	Decision     *Decision
	Outcome      *contract.Outcome

	RetryAt   time.Time
	Deferrals int
	// Tries are the deferrals after which nothing had happened.
	Tries int
	// Inquiries are the deferrals in a row in which the tool could not say what had happened.
	Inquiries int
}

// Granted reports whether the call may be executed, and so may have been.
func (c *Call) Granted() bool { return c.Ruling != nil && c.Ruling.Verdict == Allow }

// Ticket returns the ticket of a granted write, or nil.
func (c *Call) Ticket() *contract.Ticket {
	if c.Ruling == nil {
		return nil
	}
	return c.Ruling.Ticket
}

// Approval returns the approval that the call is waiting for, or nil.
func (c *Call) Approval() *Approval {
	if c.Ruling == nil || c.Outcome != nil {
		return nil
	}
	return c.Ruling.Approval
}

// Calls returns the calls of the latest reply.
func (s *State) Calls() []*Call {
	if len(s.Steps) == 0 {
		return nil
	}
	return s.Steps[len(s.Steps)-1].Calls
}

// Open returns the calls that have no outcome yet, in order.
func (s *State) Open() []*Call {
	var open []*Call
	for _, call := range s.Calls() {
		if call.Outcome == nil {
			open = append(open, call)
		}
	}
	return open
}

// Approvals returns what the run is waiting for a person to decide.
func (s *State) Approvals() []Approval {
	if s.Stopping != nil || s.Ending != nil {
		return nil
	}
	var approvals []Approval
	for _, call := range s.Calls() {
		if approval := call.Approval(); approval != nil {
			approvals = append(approvals, *approval)
		}
	}
	return approvals
}
