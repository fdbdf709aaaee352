package run

import (
	"cmp"
	"iter"
	"time"

	"interlock/internal/base/redact"
)

// State is a journal, folded. Only Apply changes it.
type State struct {
	Request    Request
	AcceptedAt time.Time
	// RequestedAt is when the user's request arrived, which can be long before it was accepted.
	RequestedAt time.Time
	Start       *Start
	Steps       []Step
	Usage       Usage
	Active      time.Duration
	Parked      bool
	Hold        *Hold
	Stopping    *Ending
	Ending      *Ending

	// Opening is the request's text, redacted.
	Opening      Opening
	Placeholders redact.Table
	// TurnsRecap and StepsRecap are the run's latest summaries of its conversation, and of itself.
	TurnsRecap, StepsRecap Recap
	// Intervened is set once a person has been asked about the run, or about a sub-agent's.
	Intervened bool
	// Salvaged is set if its records were damaged, so that its steps are not all there.
	Salvaged bool
	// Uncompactable is set once the model has failed to give a summary.
	Uncompactable bool
	// Window is the pinned model's.
	Window, FallbackWindow Window

	// Attempt is the latest model call.
	Attempt Attempt
	// Asking is set until that call has ended, or its worker is known to have died.
	Asking bool
	// ModelFailures are the model's failures since its latest reply.
	ModelFailures []ModelFailure
	Outage        Outage
	FallbackUse   FallbackUse
	// FallbackRefused is set once the fallback model has failed in a way that will not pass.
	FallbackRefused bool
	// Recoveries counts the workers that have died since the latest reply, result or try during an outage.
	Recoveries int
}

// Step is one reply, and what became of its calls.
type Step struct {
	Answer
	PromptBytes int
	Prefix      string
	Calls       []*Call
}

// Calls returns the calls of the latest reply.
func (s *State) Calls() []*Call {
	if len(s.Steps) == 0 {
		return nil
	}
	return s.Steps[len(s.Steps)-1].Calls
}

// CallOf returns the call that an event is about, or nil.
func (s *State) CallOf(e Event) *Call { return s.callAt(cmp.Or(e.Step, len(s.Steps)), e.Call) }

func (s *State) callAt(step, number int) *Call {
	if step < 1 || step > len(s.Steps) || number < 1 || number > len(s.Steps[step-1].Calls) {
		return nil
	}
	return s.Steps[step-1].Calls[number-1]
}

// AllCalls yields the calls of every reply, in order.
func (s *State) AllCalls() iter.Seq[*Call] {
	return func(yield func(*Call) bool) {
		for _, step := range s.Steps {
			for _, call := range step.Calls {
				if !yield(call) {
					return
				}
			}
		}
	}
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

// Referrals returns the questions about uncertain writes that are still open.
func (s *State) Referrals() []Approval {
	var referrals []Approval
	for _, call := range s.Calls() {
		if call.Referred() {
			referrals = append(referrals, *call.Referral)
		}
	}
	return referrals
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
