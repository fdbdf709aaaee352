// Package trace derives a run's spans from its journal. CloudWatch, the metrics, the
// command line and the console all show these, so they agree. A span holds no text of anyone's.
package trace

import (
	"strings"
	"time"

	"interlock/internal/base/digest"
	"interlock/internal/domain/run"
)

// Kind is what a span measures.
type Kind string

// The kinds. The last four are parts of a Call.
const (
	Run      Kind = "run"
	Request  Kind = "request"
	Queue    Kind = "queue"
	Hold     Kind = "hold"
	Model    Kind = "model"
	Call     Kind = "call"
	Gate     Kind = "gate"
	Approval Kind = "approval"
	Attempt  Kind = "attempt"
	Referral Kind = "referral"
)

// UnknownTool stands for a name that is only a model's text.
const UnknownTool = "unknown"

// Span is a stretch of a run. Its IDs are the same whoever derives it.
type Span struct {
	Subject `json:"-"`
	ID      string `json:"id"`
	Parent  string `json:"parent_id,omitempty"`
	Kind    Kind   `json:"kind"`
	Name    string `json:"name"`
	// Opened and Closed are the numbers of its first and last events. End and Closed are zero while it is open.
	Opened int       `json:"opened_by"`
	Closed int       `json:"closed_by,omitempty"`
	Start  time.Time `json:"start"`
	End    time.Time `json:"end,omitzero"`

	// Outcome is a run's reason, a model's stop reason, a verdict, a person's choice or a tool's status.
	Outcome string `json:"outcome,omitempty"`
	// Code is that of its error, if it had one.
	Code string `json:"code,omitempty"`
	// Usage is a run's or a model call's. A tool call has its share of the cost of the reply that made it.
	Usage run.Usage `json:"usage,omitzero"`
	// Fallback is the ID of the fallback model, on a call to that.
	Fallback string `json:"fallback_model,omitempty"`
	// Intervened is set on a run that a person was asked about.
	Intervened bool `json:"intervened,omitempty"`

	// Tool and CallName are set on a call and its parts.
	Tool     string `json:"tool,omitempty"`
	CallName string `json:"call,omitempty"`
	// Ref is a gate's decision ID, an approval's ID, or the ID of the run that a call was delegated to.
	Ref   string   `json:"ref,omitempty"`
	Rules []string `json:"rules,omitempty"`
	// Retries counts the times that a call did nothing and was tried again.
	Retries int `json:"retries,omitempty"`
	// Reconciles is set on an attempt that follows an uncertain one.
	Reconciles bool `json:"reconciles,omitempty"`
}

// Subject is what all of a run's spans share.
type Subject struct {
	RunID, Agent, Tenant string
	// Conversation is a hash, since a caller chooses its ID.
	Conversation string
	// DelegatedBy is the call that a sub-agent's run serves.
	DelegatedBy string
	run.Provenance
}

// ID returns the ID of a run's trace.
func ID(runID string) string { return strings.TrimPrefix(runID, "run_") }

// CallID returns the ID of a call's span.
func CallID(call string) string { return spanID(call) }

func spanID(names ...string) string { return digest.Of(names...)[:16] }

// Open reports whether the span has yet to end.
func (s Span) Open() bool { return s.Closed == 0 }

// Duration is how long the span took, or has taken so far.
func (s Span) Duration(now time.Time) time.Duration {
	if !s.Open() {
		now = s.End
	}
	return max(0, now.Sub(s.Start))
}
