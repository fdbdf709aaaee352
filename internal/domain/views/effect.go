package views

import (
	"encoding/json"
	"time"

	"interlock/internal/domain/run"
	"interlock/shared/actor"
	"interlock/shared/contract"
)

// Effect is a write in an operator's list. It holds no argument.
type Effect struct {
	ID     string          `json:"id"`
	At     time.Time       `json:"at"`
	Tenant string          `json:"tenant"`
	Agent  string          `json:"agent"`
	RunID  string          `json:"run_id"`
	Tool   string          `json:"tool"`
	Status contract.Status `json:"status"`
	// Key is what the downstream was sent.
	Key    string `json:"idempotency_key"`
	Undoes string `json:"undoes,omitempty"`
	// MadeAt is when its tool answered. At is when it was asked for, which is before any approval.
	MadeAt time.Time `json:"made_at,omitzero"`
}

// EffectOf describes a granted write as it now stands. One that is under way is Uncertain.
func EffectOf(s *run.State, call *run.Call) Effect {
	e := Effect{
		ID: s.EffectID(call), At: call.ProposedAt, Tenant: s.Request.Actor.Tenant, Agent: s.Request.Agent, RunID: s.Request.RunID(),
		Tool: call.Name, Status: contract.Uncertain, Key: call.Ticket().DownstreamKey(),
	}
	if outcome := call.Final(); outcome != nil {
		e.Status, e.MadeAt = outcome.Status, call.ResolvedAt
	}
	if s.Request.Compensates() {
		e.Undoes = s.Request.Order.Undoes
	}
	return e
}

// LedgerWrite is one ledger entry that a call was granted.
type LedgerWrite struct {
	Tool      string            `json:"tool"`
	Call      string            `json:"call"`
	Ticket    contract.Ticket   `json:"ticket"`
	Actor     actor.Actor       `json:"actor"`
	Arguments json.RawMessage   `json:"arguments"`
	Outcome   *contract.Outcome `json:"outcome,omitempty"`
}
