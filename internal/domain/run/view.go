package run

import (
	"encoding/json"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/model"
	"interlock/shared/fault"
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

// Statuses lists them all.
func Statuses() []Status { return []Status{Queued, Running, Waiting, Done} }

// Summary is a run in a list.
type Summary struct {
	ID             string    `json:"id"`
	Agent          string    `json:"agent"`
	ConversationID string    `json:"conversation_id,omitempty"`
	Status         Status    `json:"status"`
	Reason         Reason    `json:"reason,omitempty"`
	CreatedAt      time.Time `json:"created_at"`
	// Mode is "shadow" on a run whose output must not be shown to its caller.
	Mode Mode `json:"mode,omitempty"`
	// ParentID is set on a sub-agent's run.
	ParentID string  `json:"parent_id,omitempty"`
	Removed  Removal `json:"removed,omitempty"`
}

// Removal is how much of an ended run is gone.
type Removal string

const (
	// Expired has lost its input, its journal and its output.
	Expired Removal = "expired"
	// Erased has also lost its caller, and all of its calls but their hashes.
	Erased Removal = "erased"
)

// View is a run as its caller sees it. Once it is done, only its actions change, until it is removed.
type View struct {
	Summary
	Output json.RawMessage `json:"output"`
	// Actions shows what is known today, and Effects what was known when the run ended.
	Actions    []actions.Entry `json:"actions"`
	Effects    []Effect        `json:"effects"`
	Usage      Usage           `json:"usage"`
	Provenance *Provenance     `json:"provenance"`
	Error      *fault.Error    `json:"error"`
	WaitingFor []Approval      `json:"waiting_for,omitempty"`
	Held       *Hold           `json:"held,omitempty"`
	HandOff    *HandOff        `json:"hand_off,omitempty"`
	// Notice is the harness's words for a run that waits, has ended with no answer, or is in shadow mode. It is never stored.
	Notice string `json:"notice,omitempty"`
}

// Usage is what a run has spent. A model call with no reply counts at its worst case.
type Usage struct {
	Steps int `json:"steps"`
	model.Tokens
	UnconfirmedTokens int64 `json:"unconfirmed_tokens"`
	CostMicroUSD      int64 `json:"cost_micro_usd"`
	ActiveMS          int64 `json:"active_ms"`
}

func (u *Usage) add(more Usage) {
	u.Steps, u.Tokens = u.Steps+more.Steps, u.Plus(more.Tokens)
	u.UnconfirmedTokens, u.CostMicroUSD = u.UnconfirmedTokens+more.UnconfirmedTokens, u.CostMicroUSD+more.CostMicroUSD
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

// View describes the run, but for its actions, which need the tools' contracts.
func (s *State) View() View {
	v := View{
		Summary: Summary{
			ID: s.Request.RunID(), Agent: s.Request.Agent, ConversationID: s.Request.ConversationID,
			Status: s.Status(), CreatedAt: s.AcceptedAt, Mode: s.Request.Mode, ParentID: s.Request.ParentID(),
		},
		Effects: s.Effects(), Usage: s.Usage, WaitingFor: s.Approvals(), Held: s.Hold,
	}
	v.Usage.ActiveMS = s.Active.Milliseconds()
	if s.Start != nil {
		provenance := s.Start.Provenance
		provenance.FallbackUse = s.FallbackUse
		v.Provenance = &provenance
	}
	if s.Ending != nil {
		v.Reason, v.Output, v.Error, v.HandOff = s.Ending.Reason, s.Ending.Output, s.Ending.Error, s.Ending.HandOff
	}
	return v
}
