package run

import (
	"cmp"
	"slices"
	"time"

	"interlock/shared/actor"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// Salvage closes the open calls of a run whose records are damaged. It holds what is known from
// outside the journal, so that the run can end and a person can settle its write however little else is left.
type Salvage struct {
	Run    Summary     `json:"run"`
	Caller actor.Actor `json:"caller"`
	// Happened are the writes that are known to have been made, though the readable events do not say so.
	Happened []Grant `json:"happened,omitempty"`
	// Pending are the IDs of those that can fail later. Whether they were final is lost, so they are watched.
	Pending []string `json:"pending,omitempty"`
	Write   *Grant   `json:"write,omitempty"`
}

// Grant is a write that was made, or may be under way.
type Grant struct {
	EffectID string    `json:"effect_id"`
	Tool     string    `json:"tool"`
	At       time.Time `json:"at"`
	Ruling   Ruling    `json:"ruling"`
}

func (s *State) salvage(known Salvage, at time.Time) {
	if s.AcceptedAt.IsZero() {
		s.Request = Request{Body: Body{Agent: known.Run.Agent, ConversationID: known.Run.ConversationID}, Actor: known.Caller, Mode: known.Run.Mode, SalvagedID: known.Run.ID}
		s.AcceptedAt = cmp.Or(known.Run.CreatedAt, at)
	}
	s.Salvaged, s.Parked, s.Hold, s.Stopping, s.Ending = true, false, nil, nil, nil
	for _, grant := range known.Happened {
		step, number := PlaceOfEffect(grant.EffectID)
		if step >= 1 && number >= 1 && grant.Ruling.Ticket != nil {
			s.restore(step, number, grant).conclude(contract.Outcome{Status: contract.Succeeded, Pending: slices.Contains(known.Pending, grant.EffectID)}, at)
		}
	}
	if grant := known.Write; grant != nil {
		step, number := PlaceOfEffect(grant.EffectID)
		if step >= max(1, len(s.Steps)) && number >= 1 && grant.Ruling.Ticket != nil { // Only the latest reply can have a write under way.
			s.restore(step, number, *grant).conclude(contract.Unknown(contract.NeedsHuman), at)
		}
	}
	for call := range s.AllCalls() {
		if call.Outcome == nil {
			call.conclude(contract.Reject(fault.Internal, fault.CodeRecordCorrupt, "the run's records are damaged, and this call changed nothing", ""), at)
		}
	}
}

func (c *Call) conclude(outcome contract.Outcome, at time.Time) {
	c.Outcome, c.Shown, c.ResolvedAt = &outcome, &outcome, at
}

// restore puts a granted write in its place, with blanks for whatever is lost before it.
func (s *State) restore(step, number int, grant Grant) *Call {
	for len(s.Steps) < step {
		s.Steps = append(s.Steps, Step{})
	}
	last := &s.Steps[step-1]
	for len(last.Calls) < number {
		last.Calls = append(last.Calls, &Call{Step: step, Number: len(last.Calls) + 1})
	}
	call := last.Calls[number-1]
	// A grant from an index knows less than a journal that still has that same grant.
	if kept := call.Ticket(); kept == nil || kept.DownstreamKey() != grant.Ruling.Ticket.DownstreamKey() || grant.Ruling.Ticket.Resource != "" {
		call.Ruling, call.Rulings = &grant.Ruling, append(call.Rulings, &grant.Ruling)
	}
	call.Name, call.ProposedAt = grant.Tool, grant.At
	return call
}
