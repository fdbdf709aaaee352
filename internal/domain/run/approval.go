package run

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"interlock/internal/base/digest"
	"interlock/internal/domain/attachment"
	"interlock/shared/actor"
)

// ApprovalKind is what a person is asked.
type ApprovalKind string

const (
	// AboutAction asks whether a call may be made.
	AboutAction ApprovalKind = "action"
	// AboutIntent asks the requester whether they mean a call. It is put to no approver, and takes the place of none.
	AboutIntent ApprovalKind = "confirmation"
	// AboutOutcome asks whether an effect happened. It never expires, and outlives its run.
	AboutOutcome ApprovalKind = "outcome"
)

// Approval asks a person about one exact action.
type Approval struct {
	ID    string       `json:"id"`
	Kind  ApprovalKind `json:"kind"`
	RunID string       `json:"run_id"`
	// Call is the call's name in the audit.
	Call      string          `json:"call,omitempty"`
	Agent     string          `json:"agent"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	// Summary is the action in the harness's words.
	Summary string `json:"summary,omitempty"`
	// Untrusted names the arguments that came from neither the requester nor a trusted field.
	Untrusted []string `json:"untrusted,omitempty"`
	// Digest covers tenant, requester, tool, contract version, arguments, effect key and generation.
	Digest string `json:"digest"`
	// Subject is shared by the requester's calls for the same effect, however they are worded.
	Subject   string      `json:"subject"`
	Requester actor.Actor `json:"requester"`
	// Editors changed the arguments, which makes the request theirs too.
	Editors []string `json:"edited_by,omitempty"`
	// Barred are those whom the tool's contract keeps from deciding it.
	Barred       []string `json:"barred,omitempty"`
	Reason       string   `json:"reason"`
	Preview      string   `json:"preview,omitempty"`
	ApproverRole string   `json:"approver_role"`
	// Approvers is how many different people must approve.
	Approvers int       `json:"approvers"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	// RetentionMS is how long its decision is kept.
	RetentionMS int64 `json:"retention_ms,omitempty"`
	// ClosesAt is set if the run's age limit comes first. A yes after it would leave no time to act.
	ClosesAt time.Time `json:"closes_at,omitzero"`
	// ResourceKey is shared by the approvals of writes to one resource.
	ResourceKey string `json:"resource_key,omitempty"`
	// Repeats is set if the same thing has been done before, and this would do it again.
	Repeats *Repeat `json:"repeats,omitempty"`
	// Changes is what differs from when a person last said yes to the call.
	Changes []Change `json:"changes,omitempty"`

	Thread
}

// Thread is what the requester has said. It is added when an approval is shown, and is never stored.
type Thread struct {
	// Request is their own words, and LaterMessages those that they have sent since in the same conversation, oldest first.
	Request       string   `json:"request,omitzero"`
	LaterMessages []string `json:"later_messages,omitzero"`
	// Attachments are the latest files of the whole conversation, since a photo often comes before the request that rests on it.
	Attachments []attachment.File `json:"attachments,omitempty"`
	// Later counts those messages, and Unshown those from the first that was removed or had no room.
	Later   int `json:"-"`
	Unshown int `json:"-"`
	// ActionDigest is the approval's digest as it is stored. The one that is shown also covers the later messages that are.
	ActionDigest string `json:"-"`
}

// With returns an approval as it is shown. Its digest changes with each later message, so a ballot tells how many were seen.
// A requester has seen their own, so a confirmation's does not.
func (a Approval) With(thread Thread) Approval {
	if a.Kind != AboutAction {
		thread.Later, thread.Unshown = 0, 0 // Nor does what was said later change what happened.
	}
	thread.ActionDigest = a.Digest
	a.Thread, a.Digest = thread, thread.digestAt(thread.Later-thread.Unshown)
	return a
}

func (t Thread) digestAt(later int) string {
	if later == 0 {
		return t.ActionDigest
	}
	return digest.Of(t.ActionDigest, strconv.Itoa(later))
}

// Seen returns how many later messages were shown with a digest, and whether it is this approval's at all.
func (t Thread) Seen(shown string) (int, bool) {
	for later := t.Later; later >= 0; later-- {
		if t.digestAt(later) == shown {
			return later, true
		}
	}
	return 0, false
}

// FactPrefix starts the name of a Change in a fact.
const FactPrefix = "facts."

// WithoutFacts is an approval for its requester. Facts can be about someone else's property.
func (a Approval) WithoutFacts() Approval {
	a.Changes = slices.DeleteFunc(slices.Clone(a.Changes), func(c Change) bool { return strings.HasPrefix(c.Name, FactPrefix) })
	return a
}

// Repeat is a model's request to make an effect once more.
type Repeat struct {
	EffectID  string    `json:"effect_id"`
	AppliedAt time.Time `json:"applied_at,omitzero"`
	// Why is the model's text.
	Why string `json:"why"`
}

// Change is one difference between what a person was shown and what holds now.
type Change struct {
	// Name is "preview", "later_messages" (a count), or "facts." and the name of a fact.
	Name string `json:"name"`
	Was  string `json:"was"`
	Now  string `json:"now"`
}

// IsConfirmation reports whether it is the requester who is asked.
func (a Approval) IsConfirmation() bool { return a.Kind == AboutIntent }

// Expired reports whether it is too late to decide.
func (a Approval) Expired(now time.Time) bool {
	return a.Kind != AboutOutcome && !now.Before(a.ExpiresAt)
}

// MaxSkew is how far apart the clocks of any two functions may be.
const MaxSkew = 2 * time.Second

// ExpiryGrace is how long after an expiry a run still looks for a decision, so that one made at the last moment can be stored.
const ExpiryGrace = 5 * time.Second

// UseBy is when an approved action lapses. The margin lets an approval given at
// the last moment survive a lost wake-up and a dead worker.
func (a Approval) UseBy() time.Time {
	if a.Kind == AboutOutcome {
		return time.Time{}
	}
	return a.ExpiresAt.Add(15 * time.Minute)
}

// KeepUntil is when a decision that is made now may be deleted.
func (a Approval) KeepUntil(now time.Time) time.Time {
	return now.Add(max(time.Duration(a.RetentionMS)*time.Millisecond, a.UseBy().Sub(now)))
}

// Choice is how an approval ended.
type Choice string

// A person can choose any but Expire and Withdraw. The last two answer an Outcome.
const (
	Approve      Choice = "approve"
	Reject       Choice = "reject"
	Edit         Choice = "edit"
	Expire       Choice = "expire"
	Withdraw     Choice = "withdraw"
	Happened     Choice = "happened"
	DidNotHappen Choice = "did_not_happen"
)

// Decision closes an approval.
type Decision struct {
	ApprovalID string    `json:"approval_id"`
	Choice     Choice    `json:"decision"`
	Digest     string    `json:"digest"`
	By         string    `json:"by,omitempty"`
	At         time.Time `json:"at"`
	// ByRequester is set on the answer to a confirmation.
	ByRequester bool `json:"by_requester,omitempty"`
	// AskedAt is when an Outcome was asked about. The answer says nothing of what was sent later.
	AskedAt time.Time `json:"asked_at,omitzero"`
	// UseBy is the approval's, kept where the tool can check it.
	UseBy time.Time `json:"use_by,omitzero"`
	// KeepUntil is when the sweep deletes it. The run's journal has a copy.
	KeepUntil time.Time `json:"keep_until,omitzero"`
	// Seen is how many later messages its maker was shown.
	Seen int `json:"later_messages_seen,omitempty"`
	// ApprovedBy is everyone who had approved by then.
	ApprovedBy []string `json:"approved_by,omitempty"`
	Reason     string   `json:"reason,omitempty"`
	// Arguments are what an Edit proposes instead.
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// Wordless is a decision without what it says of its subject.
func (d Decision) Wordless() Decision {
	d.Reason, d.Arguments = "", nil
	return d
}

// Refuses reports whether an approver said no to the action as it was shown.
func (d Decision) Refuses() bool { return !d.ByRequester && (d.Choice == Reject || d.Choice == Edit) }
