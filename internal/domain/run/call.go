package run

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"interlock/internal/base/builtin"
	"interlock/internal/domain/model"
	"interlock/internal/domain/origin"
	"interlock/shared/contract"
)

// Call is one tool call on its way to exactly one Outcome.
type Call struct {
	model.ToolUse
	// Step and Number count from 1. The model's ID is not trusted to name a call.
	Step, Number int
	// ProposedAt is when the call was made, ResolvedAt when it got its Outcome, and ChangedAt the time of its latest event.
	ProposedAt, ResolvedAt, ChangedAt time.Time
	// Repeats is set if the model asked for the call as a repeat. Name is then that of the tool.
	Repeats *Repetition
	// Withdrawn is set once its caller has taken it back.
	Withdrawn bool
	// JoinedAt is the time of the latest other request that has joined its approval.
	JoinedAt time.Time
	// Version and Attempt are the latest that an event has given.
	Version int
	Attempt string
	// Ruling is the one in force.
	Ruling *Ruling
	// Rulings has them all, since a call can go through the gate more than once.
	Rulings []*Ruling
	Outcome *contract.Outcome

	// Shown and Amendment are its outcome and its latest edit, redacted.
	Shown     *contract.Outcome
	Amendment *Amendment
	Screening *model.Screening

	// Child is the sub-agent's run that it started.
	Child  string
	Return *Return

	// Recalled is what the notes that it read give to trust.
	Recalled *origin.Evidence

	// Decision is the latest one, and Decided is what it answered.
	Decision *Decision
	Decided  *Approval
	// Confirmed is the latest confirmation that the requester said yes to.
	Confirmed *Approval
	// Edits are the decisions that changed its arguments, in order.
	Edits []Decision

	// Referral asks a person what became of an uncertain write, until there is a Settlement.
	Referral   *Approval
	Settlement *Settlement
	// ShownSettlement is its outcome, redacted. Only later runs are shown it, since a run's own prompt may only grow.
	ShownSettlement *contract.Outcome
	// Superseded are the IDs of earlier referrals, whose answers a later send outdated.
	Superseded []string

	// Deferral is the latest, redacted. Deferrals counts them from DeferredAt, and starts again at a person's decision.
	Deferral   Deferral
	Deferrals  int
	DeferredAt time.Time
	// Tries are the deferrals after which nothing had happened.
	Tries int
	// DoubtedAt is since when the tool has been unable to say what happened.
	DoubtedAt time.Time
	// Begun is set once the tool is known to hold an intent under the present ticket.
	Begun bool

	// ordered are an order's arguments, of which Input is the redacted form.
	ordered json.RawMessage
}

// Proposed returns the arguments to put to the gate: the model's, or the latest edit's.
func (c *Call) Proposed() json.RawMessage {
	if n := len(c.Edits); n > 0 {
		return c.Edits[n-1].Arguments
	}
	if c.Repeats != nil {
		return c.Repeats.Arguments
	}
	if c.ordered != nil {
		return c.ordered
	}
	return c.Input
}

// ShownArguments is Proposed, redacted.
func (c *Call) ShownArguments() json.RawMessage {
	return cmp.Or(c.Amendment, &Amendment{Arguments: c.Input}).Arguments
}

// Named reports whether the call's name is known to be a tool's. Any other is only a model's text.
func (c *Call) Named() bool {
	return c.Version > 0 || len(c.Rulings) > 0 || c.Child != "" || c.Repeats != nil ||
		(builtin.Is(c.Name) && !strings.HasPrefix(c.Name, builtin.DelegateTo))
}

// LastRuling is the latest, even once the call has gone back to the gate. It is nil if there has been none.
func (c *Call) LastRuling() *Ruling {
	if len(c.Rulings) == 0 {
		return nil
	}
	return c.Rulings[len(c.Rulings)-1]
}

// Granted reports whether the call may be executed, and so may have been.
func (c *Call) Granted() bool { return c.Ruling != nil && c.Ruling.Verdict == Allow }

// Uncertain reports whether the call ended without anyone knowing if its effect happened.
func (c *Call) Uncertain() bool { return c.Outcome != nil && c.Outcome.Status == contract.Uncertain }

// Referred reports whether a person is being asked what became of the call.
func (c *Call) Referred() bool { return c.Referral != nil && c.Settlement == nil }

// Final returns the last word on the call, which can come after its run has ended. It is nil while there is none.
func (c *Call) Final() *contract.Outcome {
	if c.Settlement != nil {
		return &c.Settlement.Outcome
	}
	return c.Outcome
}

// Ticket returns the ticket of a granted write, or nil.
func (c *Call) Ticket() *contract.Ticket {
	if c.Ruling == nil {
		return nil
	}
	return c.Ruling.Ticket
}

// Approval returns the approval that the call is waiting for, or nil.
func (c *Call) Approval() *Approval {
	if c.Ruling == nil || c.Outcome != nil || c.Withdrawn {
		return nil
	}
	return c.Ruling.Approval
}

// RulingOn returns the ruling that opened an approval, or nil if it is not the call's.
func (c *Call) RulingOn(approvalID string) *Ruling {
	for _, ruling := range c.Rulings {
		if ruling.Approval != nil && ruling.Approval.ID == approvalID {
			return ruling
		}
	}
	return nil
}

// Applied reports whether, by the last word, the call itself made an effect.
func (c *Call) Applied() bool {
	return c.Ticket() != nil && c.Final() != nil && c.Final().Status == contract.Succeeded
}

// NameOf is how a tool's ledger tells a call from every other.
func (s *State) NameOf(call *Call) string {
	return fmt.Sprintf("%s/%d/%d", s.Request.RunID(), call.Step, call.Number)
}

// RequestAbout is a request to a tool that names a call, its caller and its place in the order.
func (s *State) RequestAbout(op contract.Op, call *Call) contract.Request {
	return contract.Request{Op: op, Tool: call.Name, Call: s.NameOf(call), Actor: s.Request.Actor, RequestedAt: s.PlaceOf(call)}
}

// RequestUnder is RequestAbout with what the call's ruling grants.
func (s *State) RequestUnder(op contract.Op, call *Call) contract.Request {
	request := s.RequestAbout(op, call)
	if call.Ruling != nil {
		request.Ticket, request.Arguments, request.Approval = call.Ruling.Ticket, call.Ruling.Arguments, call.Ruling.ApprovedBy
	}
	return request
}
