package run

import (
	"encoding/json"
	"time"

	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/model"
)

// Event is one fact in a run's journal. Exactly one of its pointers is set.
type Event struct {
	At time.Time `json:"at"`
	// Took is the work that led to the event. It adds up to the run's active time.
	Took time.Duration `json:"took,omitempty"`
	// Call is the call of the latest reply that the event is about, counted from 1.
	Call int `json:"call,omitempty"`

	Accepted *Request `json:"accepted,omitempty"`
	Started  *Start   `json:"started,omitempty"`
	// Recovered marks a worker taking over from one that died.
	Recovered *struct{} `json:"recovered,omitempty"`
	Parked    *struct{} `json:"parked,omitempty"`
	Stopping  *Ending   `json:"stopping,omitempty"`
	Finished  *Ending   `json:"finished,omitempty"`

	// Asked is durable before the model is called, so a lost reply still counts.
	Asked   *Attempt `json:"asked,omitempty"`
	Replied *Answer  `json:"replied,omitempty"`
	Failed  *Setback `json:"failed,omitempty"`

	// Ruled is durable before the call is executed.
	Ruled    *Ruling           `json:"ruled,omitempty"`
	Decided  *Decision         `json:"decided,omitempty"`
	Deferred *Deferral         `json:"deferred,omitempty"`
	Resolved *contract.Outcome `json:"resolved,omitempty"`
}

// Start fixes what the run works from.
type Start struct {
	// Spec is the hash that the run's Spec is stored under.
	Spec       string     `json:"spec"`
	Provenance Provenance `json:"provenance"`
	// Turns is how much of the conversation came before.
	Turns int `json:"turns,omitempty"`
}

// Attempt is the most that one model call can use.
type Attempt struct {
	Tokens       int64 `json:"tokens"`
	CostMicroUSD int64 `json:"cost_micro_usd"`
	PromptBytes  int   `json:"prompt_bytes"`
}

// Answer is a reply and its price.
type Answer struct {
	model.Reply
	CostMicroUSD int64 `json:"cost_micro_usd"`
	// Flaw is why the reply was discarded, if it was.
	Flaw string `json:"flaw,omitempty"`
}

// Setback is a model call that failed.
type Setback struct {
	model.Failure
	RetryAt time.Time `json:"retry_at"`
}

// Verdict is what policy says of a call.
type Verdict string

// The verdicts.
const (
	Allow    Verdict = "allow"
	Deny     Verdict = "deny"
	Escalate Verdict = "escalate"
)

// Ruling is the gate's decision on a call, with its evidence.
type Ruling struct {
	Verdict   Verdict         `json:"verdict"`
	Rules     []string        `json:"rules,omitempty"`
	Policy    string          `json:"policy"`
	Arguments json.RawMessage `json:"arguments"`
	Facts     json.RawMessage `json:"facts,omitempty"`
	// Ticket is set when a write is allowed. From then on the write may have happened.
	Ticket *contract.Ticket `json:"ticket,omitempty"`
	// Approval is set when the call now waits for a person.
	Approval *Approval `json:"approval,omitempty"`
	// ApprovedBy names the approval that turned an escalation into Allow.
	ApprovedBy string `json:"approved_by,omitempty"`
}

// Deferral puts a call off. A Rejected call goes through the gate again; an
// Uncertain one keeps its ticket.
type Deferral struct {
	contract.Outcome
	RetryAt time.Time `json:"retry_at"`
	// Expected is a wait that the ledger bounds, so it is not counted against the call.
	Expected bool `json:"expected,omitempty"`
}

// Reason is why a run ended.
type Reason string

// The reasons.
const (
	FinalAnswer   Reason = "final_answer"
	StepLimit     Reason = "step_limit"
	CostLimit     Reason = "cost_limit"
	TimeLimit     Reason = "time_limit"
	Stalled       Reason = "stalled"
	InvalidOutput Reason = "invalid_output"
	Refused       Reason = "refused"
	Cancelled     Reason = "cancelled"
	NeedsHuman    Reason = "needs_human"
	Failed        Reason = "failed"
)

// Ending is how a run ends.
type Ending struct {
	Reason Reason          `json:"reason"`
	Output json.RawMessage `json:"output,omitempty"`
	Error  *fault.Error    `json:"error,omitempty"`
}
