package views

import (
	"encoding/json"
	"fmt"
	"time"

	"interlock/internal/base/digest"
	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
)

// CaseStatus is where an approval is.
type CaseStatus string

const (
	// Pending can be decided.
	Pending CaseStatus = "pending"
	// Decided has a Decision.
	Decided CaseStatus = "decided"
	// Expired was not decided in time.
	Expired CaseStatus = "expired"
	// Withdrawn needs no answer any more: its run stopped, its caller took it back, or its tool found out what had happened.
	Withdrawn CaseStatus = "withdrawn"
)

// Case is an approval and what has become of it.
type Case struct {
	run.Approval
	Status     CaseStatus    `json:"status"`
	ApprovedBy []string      `json:"approved_by,omitempty"`
	Decision   *run.Decision `json:"decided,omitempty"`
	Card       *Card         `json:"card,omitempty"`
	// SameResource are the other open approvals on its resource.
	SameResource []Related `json:"same_resource,omitempty"`
	// CannotApprove says why the caller may not say yes to a case that is pending. Unless MayReject is set, they may not decide it at all.
	CannotApprove string `json:"cannot_approve,omitempty"`
	MayReject     bool   `json:"may_reject,omitempty"`
	// Action is what has become of the write, once the case is closed. Only a single case has it.
	Action *actions.Entry `json:"action,omitempty"`

	// Open is set while its run has yet to act on any decision, and Erasing once its requester is to be erased.
	Open    bool `json:"-"`
	Erasing bool `json:"-"`
	// Messages counts the requester's later ones, whatever its kind.
	Messages int `json:"-"`
}

// Related is another open approval. One that needs another role gives only its ID, tool and time.
type Related struct {
	ID        string          `json:"id"`
	Tool      string          `json:"tool"`
	CreatedAt time.Time       `json:"created_at"`
	Requester string          `json:"requester,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Preview   string          `json:"preview,omitempty"`
}

// Version changes whenever what people should see of the case does.
func (c Case) Version() string {
	version := fmt.Sprintf("%s/%d", c.Status, len(c.ApprovedBy))
	if c.Status != Pending || c.Later+len(c.SameResource) == 0 {
		return version
	}
	beside := []string{c.Digest}
	for _, other := range c.SameResource {
		beside = append(beside, other.ID)
	}
	return version + "/" + digest.Of(beside...)
}

// At gives a case its status. lapse is how its run closed it, if it did so without a decision.
func (c Case) At(now time.Time, lapse run.Choice) Case {
	if lapse != "" && c.Decision != nil && c.Decision.Choice != run.Reject {
		c.Decision = nil // A yes came too late to count. A no stands whenever it came.
	}
	switch {
	case c.Decision != nil:
		c.Status, c.ApprovedBy = Decided, c.Decision.ApprovedBy
	case lapse == run.Withdraw:
		c.Status = Withdrawn
	case lapse == run.Expire, c.Expired(now), c.Open && !c.ClosesAt.IsZero() && !now.Before(c.ClosesAt):
		c.Status = Expired
	case c.Open:
		c.Status = Pending
	default:
		c.Status = Withdrawn
	}
	return c
}

// Ballot is one person's answer.
type Ballot struct {
	Choice run.Choice `json:"decision"`
	// Digest is that of the action which they were shown.
	Digest string `json:"digest"`
	Reason string `json:"reason,omitempty"`
	// Arguments go with an edit, and replace the call's.
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// Receipt is the decision that stands, or an approval that needs more people.
type Receipt struct {
	run.Decision
	Awaiting int `json:"awaiting_approvers,omitempty"`
}

// Card is an approval's message in Slack.
type Card struct {
	Channel string `json:"channel"`
	// TS identifies the message. It is empty until one is known to be posted.
	TS string `json:"ts,omitempty"`
	// Shown is the state of the approval that the message shows.
	Shown string `json:"shown,omitempty"`
	// Failures counts the attempts to post or update it that failed.
	Failures  int    `json:"failures"`
	LastError string `json:"last_error,omitempty"`
}
