package routes

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	"interlock/internal/domain/model"
	"interlock/internal/domain/origin"
	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/shared/actor"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// FeedPage is some of a run's events.
type FeedPage struct {
	Events []FeedEvent `json:"events"`
	// Next is left out once no more events can come, and every one has been given.
	Next string `json:"next_cursor,omitempty"`
}

// FeedEvent is what a caller may see of an event. It is redacted as a prompt is, but for the final
// output. Reasoning stays out, and so do a ruling's facts, which can be about someone else's property.
type FeedEvent struct {
	Seq  int       `json:"seq"`
	At   time.Time `json:"at"`
	Type string    `json:"type"`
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

func (a api) listEvents(r *http.Request, caller actor.Actor) (reply, error) {
	after, err := strconv.ParseUint(cmp.Or(r.URL.Query().Get("cursor"), "0"), 10, 31)
	if err != nil {
		return reply{}, errBadCursor()
	}
	limit, err := readLimit(r)
	if err != nil {
		return reply{}, err
	}
	head, err := a.Journal.HeadFor(r.Context(), caller, r.PathValue("id"))
	if err != nil {
		return reply{}, err
	}
	entries, err := a.Journal.Events(r.Context(), head, int(after), limit)

	body := FeedPage{Events: []FeedEvent{}}
	last := int(after)
	for _, entry := range entries {
		body.Events, last = append(body.Events, publish(entry)), entry.Seq
	}
	if head.Status != run.Done || len(head.Approvals) > 0 || last < head.Seq {
		body.Next = strconv.Itoa(last)
	}
	return ok(body), err
}

func publish(e journal.Entry) FeedEvent {
	f := FeedEvent{Seq: e.Seq, At: e.At, Call: e.Call, Step: e.Step, FallbackModel: e.Fallback, Outcome: e.ShownOutcome()}
	switch {
	case e.Accepted != nil:
		f.Type = "accepted"
	case e.Started != nil:
		f.Type = "started"
	case e.Recovered != nil:
		f.Type = "recovered"
	case e.Asked != nil:
		f.Type, f.Summarizes = "model_asked", e.Asked.Compacts
	case e.Compacted != nil:
		f.Type, f.Tokens, f.Flaw, f.Summarizes = "compacted", &e.Compacted.Tokens, e.Compacted.Flaw, e.Compacted.Span
	case e.Screened != nil:
		f.Type, f.Blocked = "call_screened", e.Screened.Blocked
	case e.Delegated != nil:
		f.Type, f.RunID = "call_delegated", *e.Delegated
	case e.Repeated != nil:
		f.Type, f.Tool, f.EffectID = "call_repeats", e.Repeated.Tool, e.Repeated.EffectID
	case e.Withdrawn != nil:
		f.Type = "call_withdrawn"
	case e.Joined != nil:
		f.Type = "call_joined"
	case e.Salvaged != nil:
		f.Type = "salvaged"
	case e.Replied != nil:
		f.Type, f.Tokens, f.Flaw, f.Why = "model_replied", &e.Replied.Tokens, e.Replied.Flaw, e.Replied.Problem
		if e.Replied.MakesCalls() { // Any other text is the output, or was not fit to be.
			f.Text, f.Calls = e.Replied.Text(), e.Replied.ToolUses()
		}
	case e.Failed != nil:
		f.Type, f.Error = "model_failed", e.Failed.Error
	case e.Ruled != nil:
		f.Type, f.Verdict, f.Rules, f.ApprovalID = "call_ruled", e.Ruled.Verdict, e.Ruled.Rules, e.Ruled.ApprovedBy
		f.DecisionID, f.PolicyHash, f.Why, f.Origins = e.Ruled.ID, e.Ruled.Policy, e.Ruled.Reason, e.Ruled.Origins
		if e.Ruled.Approval != nil {
			f.ApprovalID = e.Ruled.Approval.ID
		}
	case e.Parked != nil:
		f.Type = "waiting"
	case e.Held != nil:
		f.Type, f.Held = "held", e.Held
	case e.Released != nil:
		f.Type = "released"
	case e.Decided != nil:
		f.Type, f.ApprovalID, f.Decision = "call_decided", e.Decided.ApprovalID, e.Decided.Choice
		f.Arguments = cmp.Or(e.ShownAmendment(), &run.Amendment{}).Arguments
	case e.Referred != nil:
		f.Type, f.ApprovalID = "effect_referred", e.Referred.ID
	case e.Settled != nil:
		f.Type = "effect_settled"
		if e.Settled.Decision != nil {
			f.Decision = e.Settled.Decision.Choice
		}
	case e.Deferred != nil:
		f.Type, f.RetryAt = "call_deferred", e.Deferred.RetryAt
	case e.Resolved != nil:
		f.Type = "call_resolved"
	case e.Stopping != nil:
		f.Type, f.Reason = "stopping", e.Stopping.Reason
	case e.Finished != nil:
		f.Type, f.Reason, f.Output, f.Error = "finished", e.Finished.Reason, e.Finished.Output, e.Finished.Error
	}
	return f
}
