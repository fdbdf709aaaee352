package run

import (
	"encoding/json"
	"time"

	"interlock/shared/actor"
)

// Approval asks a person about one exact action.
type Approval struct {
	ID        string          `json:"id"`
	RunID     string          `json:"run_id"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	// Digest covers tenant, requester, tool, contract version, arguments, effect key and generation.
	Digest string `json:"digest"`
	// Subject is shared by the requester's calls for the same effect, however they are worded.
	Subject      string      `json:"subject"`
	Requester    actor.Actor `json:"requester"`
	Reason       string      `json:"reason"`
	Preview      string      `json:"preview,omitempty"`
	ApproverRole string      `json:"approver_role"`
	CreatedAt    time.Time   `json:"created_at"`
	ExpiresAt    time.Time   `json:"expires_at"`
}

// Choice is how an approval ended.
type Choice string

// A person can choose the first two.
const (
	Approve Choice = "approve"
	Reject  Choice = "reject"
	Expire  Choice = "expire"
)

// Decision closes an approval.
type Decision struct {
	ApprovalID string    `json:"approval_id"`
	Choice     Choice    `json:"decision"`
	Digest     string    `json:"digest"`
	By         string    `json:"by,omitempty"`
	At         time.Time `json:"at"`
}
