package views

import (
	"encoding/json"
	"time"

	"interlock/internal/domain/origin"
	"interlock/internal/domain/run"
	"interlock/shared/actor"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// Ruled is a call as it was put to policy, with what people then said and what came of it. It is not redacted.
type Ruled struct {
	Call  string      `json:"call"`
	RunID string      `json:"run_id"`
	Agent string      `json:"agent"`
	Mode  run.Mode    `json:"mode,omitempty"`
	Actor actor.Actor `json:"actor"`
	Tool  string      `json:"tool"`
	// The evidence is that on which an approver was first asked or, if none was, the latest. It is never an edit's.
	Arguments json.RawMessage `json:"arguments"`
	Facts     json.RawMessage `json:"facts,omitempty"`
	origin.Trace
	At          time.Time `json:"at"`
	RequestedAt time.Time `json:"requested_at"`
	Repeat      bool      `json:"repeat,omitempty"`

	// Verdict is what policy and ceilings said. A confirmation does not count as an escalation.
	Verdict run.Verdict `json:"verdict"`
	Rules   []string    `json:"rules,omitempty"`
	// Moot is set if no permit could have had it made: it had been done, was already asked for, or failed a precondition.
	Moot    bool     `json:"moot,omitempty"`
	Askings []Asking `json:"askings,omitempty"`
	// Made is set if a write happened or may have, and Failed if its downstream turned it down.
	Made   *Made `json:"made,omitempty"`
	Failed bool  `json:"failed,omitempty"`
}

// Asking is one question to people about a call.
type Asking struct {
	Kind  run.ApprovalKind `json:"kind"`
	Rules []string         `json:"rules,omitempty"`
	At    time.Time        `json:"at"`
	// OfEdit is set if it is about an approver's arguments, and Shadowed if it was never put.
	OfEdit   bool `json:"of_edit,omitempty"`
	Shadowed bool `json:"shadowed,omitempty"`
	// Choice is empty while it is open.
	Choice    run.Choice `json:"decision,omitempty"`
	By        string     `json:"by,omitempty"`
	Reason    string     `json:"reason,omitempty"`
	DecidedAt time.Time  `json:"decided_at,omitzero"`
}

// Made is a write as it was granted, after any edit.
type Made struct {
	Arguments json.RawMessage `json:"arguments"`
	At        time.Time       `json:"at"`
}

// Rulings describes each call that a run's events put to policy.
func Rulings(events []run.Event, tools contract.Catalog) (all []Ruled, err error) {
	state, calls := &run.State{}, map[*run.Call]*Ruled{}
	for _, event := range events {
		if err := state.Apply(event); err != nil {
			return nil, err
		}
		switch call := state.CallOf(event); {
		case event.Ruled != nil:
			if calls[call] == nil {
				calls[call] = &Ruled{}
			}
			calls[call].rule(state, call, tools[call.Name], event.At)
		case event.Decided != nil:
			asking, d := &calls[call].Askings[len(calls[call].Askings)-1], event.Decided
			asking.Choice, asking.By, asking.Reason, asking.DecidedAt = d.Choice, d.By, d.Reason, d.At
		}
	}
	for call := range state.AllCalls() {
		if r := calls[call]; r != nil {
			all = append(all, r.concluded(state, call))
		}
	}
	return all, nil
}

func (r *Ruled) rule(s *run.State, call *run.Call, tool contract.Contract, at time.Time) {
	ruling, edited := call.Ruling, len(call.Edits) > 0
	arguments := s.Request.HidePassword(ruling.Arguments)
	if !edited && (r.Verdict != run.Escalate || r.Moot) {
		r.Arguments, r.Facts, r.Trace, r.At, r.Verdict, r.Rules = arguments, ruling.Facts, ruling.Trace, at, ruling.Verdict, ruling.Rules
		if ruling.Approval != nil && ruling.Approval.IsConfirmation() {
			r.Verdict = run.Allow
		}
		wentOn := ruling.Ticket != nil || ruling.Approval != nil || ruling.Forgone != nil || (ruling.Verdict == run.Allow && !tool.Writes() && !ruling.Barred)
		r.Moot = !wentOn && ruling.Verdict != run.Deny
	}
	switch asking := (Asking{Kind: run.AboutAction, Rules: ruling.Rules, At: at, OfEdit: edited}); {
	case ruling.Ticket != nil:
		r.Made = &Made{Arguments: arguments, At: at}
	case ruling.Approval != nil:
		asking.Kind = ruling.Approval.Kind
		r.Askings = append(r.Askings, asking)
	case ruling.Forgone != nil && ruling.Forgone.Approvers > 0:
		asking.Shadowed = true
		r.Askings = append(r.Askings, asking)
	}
}

func (r Ruled) concluded(s *run.State, call *run.Call) Ruled {
	request := s.Request
	r.Call, r.RunID, r.Agent, r.Mode, r.Actor, r.Tool = s.NameOf(call), request.RunID(), request.Agent, request.Mode, request.Actor, call.Name
	r.RequestedAt, r.Repeat = s.AcceptedAt, call.Repeats != nil
	outcome := call.Final()
	if call.Ticket() == nil || (outcome != nil && outcome.Status != contract.Succeeded && outcome.Status != contract.Uncertain) {
		r.Made, r.Failed = nil, call.Ticket() != nil
	}
	if n := len(r.Askings); n > 0 && outcome != nil && r.Askings[n-1].Choice == "" && !r.Askings[n-1].Shadowed {
		r.Askings[n-1].Choice = run.Withdraw
		if outcome.Error != nil && outcome.Error.Code == fault.CodeSkipped && s.Stopping != nil && s.Stopping.Reason == run.TimeLimit {
			r.Askings[n-1].Choice = run.Expire
		}
	}
	return r
}
