package run

import (
	"encoding/json"
	"time"

	"interlock/internal/domain/ceiling"
	"interlock/internal/domain/origin"
	"interlock/shared/contract"
)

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
	ID      string   `json:"id"`
	Verdict Verdict  `json:"verdict"`
	Rules   []string `json:"rules,omitempty"`
	Policy  string   `json:"policy"`
	Reason  string   `json:"reason"`

	Arguments json.RawMessage `json:"arguments"`
	Facts     json.RawMessage `json:"facts,omitempty"`
	origin.Trace

	// Ticket is set when a write is allowed. From then on the write may have happened.
	Ticket *contract.Ticket `json:"ticket,omitempty"`
	// Repeats is the downstream key of the effect that already did the call's work.
	Repeats string `json:"repeats,omitempty"`
	// Barred is set if an earlier question about the same effect ended the call, whatever the verdict.
	Barred bool `json:"barred,omitempty"`
	// Charges are reserved with the ruling, and released only when the tool says that nothing happened.
	Charges []ceiling.Charge `json:"charges,omitempty"`
	// Forgone takes the place of the ticket, the charges and the approval in shadow mode.
	Forgone *Forgone `json:"forgone,omitempty"`
	// Approval is set when the call now waits for a person.
	Approval *Approval `json:"approval,omitempty"`
	// ApprovedBy names the approval that turned an escalation into Allow.
	ApprovedBy string `json:"approved_by,omitempty"`
	// ConfirmedBy names the confirmation that the requester gave.
	ConfirmedBy string `json:"confirmed_by,omitempty"`
}

// Claim is the latest asking about a subject.
type Claim struct {
	RunID      string `json:"run_id"`
	ApprovalID string `json:"approval_id,omitempty"`
	// Declined is how it ended, if not with a yes. It is nil while the run is still asking.
	Declined *Decision `json:"declined,omitempty"`
	// Overruled is an earlier refusal that this asking, an edit, goes against. It stands until an approver says yes.
	Overruled *Decision `json:"overruled,omitempty"`
	// At is when it was claimed. Open is set, when it is read, if the run has gone on to put the question.
	At   time.Time `json:"at,omitzero"`
	Open bool      `json:"-"`
	// Rev is the revision that it was read at.
	Rev string `json:"-"`
}

// Refused reports whether an approver said no.
func (c Claim) Refused() bool { return c.Declined != nil && c.Declined.Refuses() }
