package contract

import (
	"encoding/json"
	"errors"
	"time"

	"interlock/shared/actor"
	"interlock/shared/fault"
)

// MaxTimeout is the longest timeout a contract may state. One invocation can
// take twice that: a look-up, then the effect or its preparation.
const MaxTimeout = 25 * time.Second

// Op is what the harness asks of a tool.
type Op string

const (
	// Prepare writes nothing. It gathers what the gate needs.
	Prepare Op = "prepare"
	// Execute carries out a granted call. It is safe to repeat.
	Execute Op = "execute"
	// Reconcile finds out what became of a ticket and never starts an effect.
	// A ticket that has not been used becomes void. A call that finds its state already set sends it too, so that its RequestedAt counts.
	Reconcile Op = "reconcile"
	// Forget leaves of a call's settled entry only what stops a repeat.
	Forget Op = "forget"
	// Verify looks downstream for the effect that a ticket's key and generation name. It writes nothing.
	Verify Op = "verify"
	// List looks in the ledger for a page of the effects that the downstream has. It writes nothing.
	List Op = "list"
)

// Request is the payload of a tool invocation. The model chooses only Tool and Arguments.
type Request struct {
	Format int    `json:"format"`
	Op     Op     `json:"op"`
	Tool   string `json:"tool"`
	// Version is that of the contract which the caller holds.
	Version   int             `json:"version,omitempty"`
	Actor     actor.Actor     `json:"actor"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Call names one call of one run, and is the same on every retry.
	Call   string  `json:"call"`
	Ticket *Ticket `json:"ticket,omitempty"`
	// Approval names a person's decision, which the tool reads for itself: with
	// execute, that it may act; with reconcile, whether the effect happened.
	Approval string `json:"approval,omitempty"`
	// Repeats is the downstream key of an effect that is to be made once more. It goes with prepare.
	Repeats string `json:"repeats,omitempty"`
	// RequestedAt is when the user asked, which orders the writes that set state.
	RequestedAt time.Time `json:"requested_at,omitzero"`
	// Period goes with List.
	Period *Period `json:"period,omitempty"`
}

// ErrThrottled is in the chain of an invocation's error if the function did not run.
var ErrThrottled = errors.New("the function was throttled, and did not run")

// Ticket is the ledger as prepare saw it. It can start one effect, and only
// while no other write has touched the resource, so policy never rules on stale facts.
type Ticket struct {
	Key        string `json:"key"`
	Generation int    `json:"generation"`
	Resource   string `json:"resource"`
	// ResourceRev is the revision of the resource's lock.
	ResourceRev string `json:"resource_rev,omitempty"`
	// Pinned is what prepare saw and execute must keep to. An approval covers it.
	Pinned string `json:"pinned,omitempty"`
	// Situation is a digest of the facts and the preview, so that nothing is resent once they have changed.
	Situation string `json:"situation,omitempty"`
	// Repeats is the downstream key of the effect that this one repeats on purpose.
	Repeats string `json:"repeats,omitempty"`
}

// Status is how a call ended.
type Status string

const (
	// Succeeded means that this call did it.
	Succeeded Status = "SUCCEEDED"
	// AlreadyApplied means that another call did it, and the output is that call's.
	AlreadyApplied Status = "ALREADY_APPLIED"
	// Rejected means that nothing happened.
	Rejected Status = "REJECTED"
	// Uncertain means that it may have happened.
	Uncertain Status = "UNCERTAIN"
	// Previewed means that the call was a dry run.
	Previewed Status = "PREVIEWED"
)

// RetryClass says what may be done about an error.
type RetryClass string

// The retry classes.
const (
	Retryable      RetryClass = "RETRYABLE"
	NonRetryable   RetryClass = "NON_RETRYABLE"
	NeedsReconcile RetryClass = "RECONCILE"
	NeedsHuman     RetryClass = "HUMAN"
)

// Error is a failure as data. The model and the caller may see all of it.
type Error struct {
	Category    fault.Category `json:"category"`
	Code        string         `json:"code"`
	RetryClass  RetryClass     `json:"retry_class"`
	SafeMessage string         `json:"safe_message"`
	Hint        string         `json:"hint,omitempty"`
	// RetryAfterMS is the least time until the next request, if the downstream gave one.
	RetryAfterMS int64 `json:"retry_after_ms,omitempty"`
}

func (e *Error) Error() string { return e.Code + ": " + e.SafeMessage }

// Outcome is the result of a call.
type Outcome struct {
	Status Status          `json:"status"`
	Output json.RawMessage `json:"output,omitempty"`
	Error  *Error          `json:"error,omitempty"`
	// Pending is set on a success that is not final yet.
	Pending bool `json:"pending,omitempty"`
	// EffectID and AppliedAt say which call did the work of one that is AlreadyApplied, and when.
	EffectID  string    `json:"effect_id,omitempty"`
	AppliedAt time.Time `json:"applied_at,omitzero"`
	// ApprovalID is set by the harness alone, on a call whose action is waiting for a person.
	ApprovalID string `json:"approval_id,omitempty"`
}

// Applied reports whether the call's work is done, by it or by another.
func (o Outcome) Applied() bool { return o.Status == Succeeded || o.Status == AlreadyApplied }

// Reject is the outcome of a call that did nothing and would do nothing if repeated.
func Reject(category fault.Category, code, message, hint string) Outcome {
	return Outcome{Status: Rejected, Error: &Error{
		Category: category, Code: code, RetryClass: NonRetryable, SafeMessage: message, Hint: hint,
	}}
}

// Retry is the outcome of a call that did nothing and may work later.
func Retry(category fault.Category, code, message string) Outcome {
	return Outcome{Status: Rejected, Error: &Error{Category: category, Code: code, RetryClass: Retryable, SafeMessage: message}}
}

// Unknown is the outcome of a write that may have happened.
func Unknown(class RetryClass) Outcome {
	return Outcome{Status: Uncertain, Error: &Error{
		Category: fault.Infrastructure, Code: fault.CodeOutcomeUnknown, RetryClass: class,
		SafeMessage: "the request may or may not have taken effect", Hint: "Do not repeat it.",
	}}
}

// The codes that the harness acts on.
const (
	// CodeAnswerOutdated is that of an Uncertain write which may have been sent since a person was asked about it.
	CodeAnswerOutdated = "answer_outdated"
	// CodeTicketVoid is that of a write which lost its turn at the resource, and was not sent.
	CodeTicketVoid = "ticket_void"
)

// Response answers any Op.
type Response struct {
	Outcome
	// Version is that of the contract which the tool serves.
	Version int `json:"version,omitempty"`
	// Attempt names the latest send of the effect, if there has been one.
	Attempt string `json:"attempt,omitempty"`
	// Prepared is set when a prepare has Succeeded.
	Prepared *Prepared `json:"prepared,omitempty"`
	// Comparison is set when a verify or a list has Succeeded.
	Comparison *Comparison `json:"comparison,omitempty"`
	// SettlesBy is when the ledger will know more about an Uncertain call.
	SettlesBy time.Time `json:"settles_by,omitzero"`
}

// Prepared is the tool's evidence for the gate.
type Prepared struct {
	// Arguments are normalized. They are what is ruled on, approved and executed.
	Arguments json.RawMessage `json:"arguments"`
	// Facts are trusted, because they come from the system of record.
	Facts   json.RawMessage `json:"facts,omitempty"`
	Preview string          `json:"preview,omitempty"`
	Ticket  *Ticket         `json:"ticket,omitempty"`
	// Predetermined is the outcome if it is already known: a repeat, a dry run, or a failed
	// precondition. The gate reveals it only if policy does not deny the call.
	Predetermined *Outcome `json:"foregone,omitempty"`
	// Blocker is an unfinished effect that holds the resource.
	Blocker *Blocker `json:"blocker,omitempty"`
}

// Blocker is enough to reconcile someone else's effect.
type Blocker struct {
	Tool   string `json:"tool"`
	Call   string `json:"call"`
	Ticket Ticket `json:"ticket"`
}
