// Package views is how a run is shown outside: its feed, its audit, its announcements, its effects and its approvals.
// Each is a pure function of the run's events. Its spans are in the package trace.
package views

import (
	"cmp"
	"encoding/json"
	"time"

	"interlock/internal/domain/model"
	"interlock/internal/domain/origin"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// FeedEvent is what a caller may see of an event. It is redacted as a prompt is, but for the final
// output. Reasoning stays out, and so do a ruling's facts, which can be about someone else's property.
type FeedEvent struct {
	Seq  int           `json:"seq"`
	At   time.Time     `json:"at"`
	Type run.EventKind `json:"type"`
	// Mode is set on the first event of a shadow run.
	Mode run.Mode `json:"mode,omitempty"`
	// FallbackModel is set on the events of a call to the agent's fallback model.
	FallbackModel string `json:"fallback_model,omitempty"`
	Call          int    `json:"call,omitempty"`
	// Step is set if the call is not of the latest reply.
	Step int `json:"step,omitempty"`

	Text       string                   `json:"text,omitempty"`
	Calls      []model.ToolUse          `json:"calls,omitempty"`
	Tokens     *model.Tokens            `json:"tokens,omitempty"`
	Flaw       string                   `json:"flaw,omitempty"`
	Summarizes run.Span                 `json:"summarizes,omitzero"`
	Blocked    bool                     `json:"blocked,omitempty"`
	RunID      string                   `json:"run_id,omitempty"`
	Tool       string                   `json:"tool,omitempty"`
	EffectID   string                   `json:"effect_id,omitempty"`
	Verdict    run.Verdict              `json:"verdict,omitempty"`
	DecisionID string                   `json:"decision_id,omitempty"`
	Rules      []string                 `json:"rules,omitempty"`
	PolicyHash string                   `json:"policy_hash,omitempty"`
	Why        string                   `json:"why,omitempty"`
	Origins    map[string]origin.Origin `json:"origins,omitempty"`
	Arguments  json.RawMessage          `json:"arguments,omitempty"`
	Held       *run.Hold                `json:"held,omitempty"`
	ApprovalID string                   `json:"approval_id,omitempty"`
	Decision   run.Choice               `json:"decision,omitempty"`
	Outcome    *contract.Outcome        `json:"outcome,omitempty"`
	RetryAt    time.Time                `json:"retry_at,omitzero"`
	Reason     run.Reason               `json:"reason,omitempty"`
	Output     json.RawMessage          `json:"output,omitempty"`
	Error      *fault.Error             `json:"error,omitempty"`
}

// FeedEventOf returns what a caller may see of the event with a number.
func FeedEventOf(seq int, e run.Event) FeedEvent {
	f := FeedEvent{Seq: seq, At: e.At, Type: e.Kind(), Call: e.Call, Step: e.Step, FallbackModel: e.Fallback, Outcome: e.ShownOutcome()}
	switch f.Type {
	case run.EventAsked:
		f.Summarizes = e.Asked.Compacts
	case run.EventReplied:
		f.Tokens, f.Flaw, f.Why = &e.Replied.Tokens, e.Replied.Flaw, e.Replied.Problem
		if e.Replied.MakesCalls() { // Any other text is the output, or was not fit to be.
			f.Text, f.Calls = cmp.Or(e.Shown.Aside, e.Replied.Text()), e.Replied.ToolUses()
		}
	case run.EventFailed:
		f.Error = e.Failed.Error
	case run.EventCompacted:
		f.Tokens, f.Flaw, f.Summarizes = &e.Compacted.Tokens, e.Compacted.Flaw, e.Compacted.Span
	case run.EventRuled:
		f.Verdict, f.Rules, f.Why = e.Ruled.Verdict, e.Ruled.Rules, e.Ruled.Reason
		f.DecisionID, f.PolicyHash, f.Origins = e.Ruled.ID, e.Ruled.Policy, e.Ruled.Origins
		f.ApprovalID = cmp.Or(e.Ruled.Approval, &run.Approval{ID: e.Ruled.ApprovedBy}).ID
	case run.EventDecided:
		f.ApprovalID, f.Decision = e.Decided.ApprovalID, e.Decided.Choice
		f.Arguments = cmp.Or(e.ShownAmendment(), &run.Amendment{}).Arguments
	case run.EventDeferred:
		f.RetryAt = e.Deferred.RetryAt
	case run.EventScreened:
		f.Blocked = e.Screened.Blocked
	case run.EventRepeated:
		f.Tool, f.EffectID = e.Repeated.Tool, e.Repeated.EffectID
	case run.EventDelegated:
		f.RunID = *e.Delegated
	case run.EventReferred:
		f.ApprovalID = e.Referred.ID
	case run.EventSettled:
		f.Decision = cmp.Or(e.Settled.Decision, &run.Decision{}).Choice
	case run.EventHeld:
		f.Held = e.Held
	case run.EventStopping:
		f.Reason = e.Stopping.Reason
	case run.EventFinished:
		f.Reason, f.Output, f.Error = e.Finished.Reason, e.Finished.Output, e.Finished.Error
	case run.EventAccepted:
		f.Mode = e.Accepted.Mode
	case run.EventStarted, run.EventRecovered, run.EventParked, run.EventReleased,
		run.EventSalvaged, run.EventResolved, run.EventWithdrawn, run.EventJoined:
	}
	return f
}
