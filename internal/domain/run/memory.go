package run

import (
	"cmp"
	"reflect"
	"slices"

	"interlock/internal/base/builtin"
	"interlock/internal/domain/model"
	"interlock/shared/contract"
)

// maxRecords bounds a memory, so that a long conversation's prompts do not grow.
const maxRecords = 30

// Pending is the status that a later run is told of a call that has no outcome yet.
const Pending contract.Status = "PENDING"

// Span is how much a summary covers: the first turns of the conversation, or the first steps of the run.
type Span struct {
	Turns int `json:"turns,omitempty"`
	Steps int `json:"steps,omitempty"`
}

// Recap is a model's summary. It is untrusted, and nothing but a prompt depends on it.
type Recap struct {
	Span
	Text string `json:"text,omitempty"`
}

// Compaction is the end of a call that asked for a summary.
type Compaction struct {
	Recap
	Tokens       model.Tokens `json:"tokens"`
	CostMicroUSD int64        `json:"cost_micro_usd"`
	// Flaw is why there is no summary, if there is none. The run then goes on without.
	Flaw string `json:"flaw,omitempty"`
	// Apart is set, in storage alone, if the text is kept with the turns that it tells of.
	Apart bool `json:"apart,omitempty"`
}

// Memory is what the harness itself keeps of a conversation, so that no summary has to. It is redacted.
type Memory struct {
	FirstRequest string         `json:"first_request,omitempty"`
	Notes        builtin.Notes  `json:"notes,omitzero"`
	Actions      []ActionRecord `json:"actions,omitempty"`
	// Dropped counts the earlier records that no longer fit.
	Dropped int `json:"earlier_actions,omitempty"`
}

// ActionRecord is a write, or a call that policy or a person had to decide.
type ActionRecord struct {
	Call      string          `json:"id"`
	Tool      string          `json:"tool"`
	Arguments string          `json:"arguments"`
	Status    contract.Status `json:"status"`
	// Result is the start of its output, or its error.
	Result string `json:"result,omitempty"`
	// EffectID is that of the earlier effect which it met, and ApprovalID that of the approval which it waits for.
	EffectID   string `json:"effect_id,omitempty"`
	ApprovalID string `json:"approval_id,omitempty"`
}

// With adds what a later run has to remember. Settled records make room before pending ones do.
func (m Memory) With(later Memory) Memory {
	m.FirstRequest = cmp.Or(m.FirstRequest, later.FirstRequest)
	if !reflect.ValueOf(later.Notes).IsZero() {
		m.Notes = later.Notes
	}
	m.Actions, m.Dropped = slices.Clone(m.Actions), m.Dropped+later.Dropped
	for _, action := range later.Actions {
		m.Actions = append(slices.DeleteFunc(m.Actions, func(d ActionRecord) bool { return d.Call == action.Call }), action)
		if len(m.Actions) > maxRecords {
			oldest := max(0, slices.IndexFunc(m.Actions, func(d ActionRecord) bool { return d.Status != Pending }))
			m.Actions, m.Dropped = slices.Delete(m.Actions, oldest, oldest+1), m.Dropped+1
		}
	}
	return m
}
