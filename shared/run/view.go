package run

import (
	"encoding/json"
	"time"

	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/model"
)

// Status is where a run is.
type Status string

// The statuses.
const (
	Queued  Status = "queued"
	Running Status = "running"
	Waiting Status = "waiting"
	Done    Status = "done"
)

// Summary is a run in a list.
type Summary struct {
	ID             string    `json:"id"`
	Agent          string    `json:"agent"`
	ConversationID string    `json:"conversation_id,omitempty"`
	Status         Status    `json:"status"`
	Reason         Reason    `json:"reason,omitempty"`
	CreatedAt      time.Time `json:"created_at"`
}

// View is a run as its caller sees it. Once it is done, it is stored and never changes.
type View struct {
	Summary
	Output     json.RawMessage `json:"output"`
	Effects    []Effect        `json:"effects"`
	Usage      Usage           `json:"usage"`
	Provenance *Provenance     `json:"provenance"`
	Error      *fault.Error    `json:"error"`
	WaitingFor []Approval      `json:"waiting_for,omitempty"`
	Held       *Hold           `json:"held,omitempty"`
}

// Effect is a write that this run made, or may have made.
type Effect struct {
	Tool      string          `json:"tool"`
	Key       string          `json:"key"`
	Arguments json.RawMessage `json:"arguments"`
	Status    contract.Status `json:"status"`
	Output    json.RawMessage `json:"output,omitempty"`
	// ApprovalID is where a person is asked about an uncertain one.
	ApprovalID string `json:"approval_id,omitempty"`
}

// Usage is what a run has spent. A model call with no reply counts at its worst case.
type Usage struct {
	Steps int `json:"steps"`
	model.Tokens
	UnconfirmedTokens int64 `json:"unconfirmed_tokens"`
	CostMicroUSD      int64 `json:"cost_micro_usd"`
	ActiveMS          int64 `json:"active_ms"`
}

// Status returns where the run is.
func (s *State) Status() Status {
	switch {
	case s.Ending != nil:
		return Done
	case s.Start == nil:
		return Queued
	case s.Parked || s.Hold != nil:
		return Waiting
	default:
		return Running
	}
}

// View describes the run.
func (s *State) View() View {
	v := View{
		Summary: Summary{
			ID: s.Request.RunID(), Agent: s.Request.Agent, ConversationID: s.Request.ConversationID,
			Status: s.Status(), CreatedAt: s.AcceptedAt,
		},
		Effects: s.Effects(), Usage: s.Usage, WaitingFor: s.Approvals(), Held: s.Hold,
	}
	v.Usage.ActiveMS = s.Active.Milliseconds()
	if s.Start != nil {
		v.Provenance = &s.Start.Provenance
	}
	if s.Ending != nil {
		v.Reason, v.Output, v.Error = s.Ending.Reason, s.Ending.Output, s.Ending.Error
	}
	return v
}

// Effects lists the run's writes. One that is granted and has no outcome yet is Uncertain.
func (s *State) Effects() []Effect {
	effects := []Effect{}
	for _, step := range s.Steps {
		for _, call := range step.Calls {
			if call.Ticket() == nil {
				continue
			}
			effect := Effect{Tool: call.Name, Key: call.Ticket().Key, Arguments: call.Ruling.Arguments, Status: contract.Uncertain}
			if call.Outcome != nil {
				effect.Status, effect.Output = call.Outcome.Status, call.Outcome.Output
			}
			if call.Referral != nil {
				effect.ApprovalID = call.Referral.ID
			}
			if effect.Status == contract.Succeeded || effect.Status == contract.Uncertain {
				effects = append(effects, effect)
			}
		}
	}
	return effects
}
