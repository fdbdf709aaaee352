// Package builtin declares the tools that the harness itself serves. None acts on the world, so policy has no say in them.
// A repeat only stands for a call to another tool, which goes through the gate.
package builtin

import (
	"encoding/json"
	"slices"
	"strings"

	"interlock/internal/domain/model"
)

// The tools' names. A sub-agent's is DelegateTo and its own.
const (
	Submit     = "submit_output"
	Fetch      = "fetch_result"
	KeepNotes  = "keep_notes"
	Repeat     = "repeat_action"
	Withdraw   = "withdraw_action"
	DelegateTo = "delegate_to_"
)

// MaxWhyBytes bounds the reason for a repeat, which an approver reads.
const MaxWhyBytes = 2000

// MaxNotesBytes bounds the notes, which every later prompt of a conversation may hold.
const MaxNotesBytes = 4 << 10

// Is reports whether a name is kept for the harness.
func Is(name string) bool {
	return slices.Contains([]string{Submit, Fetch, KeepNotes, Repeat, Withdraw}, name) || strings.HasPrefix(name, DelegateTo)
}

// The tools' inputs.
type (
	// Pointer is a place in a result that was cut.
	Pointer struct {
		ResultID string `json:"result_id"`
		Offset   int    `json:"offset"`
	}
	// Notes are the model's own.
	Notes struct {
		Goal  string   `json:"goal,omitempty"`
		Plan  []string `json:"plan,omitempty"`
		Facts []string `json:"facts,omitempty"`
	}
	// Repetition asks for an effect to be made once more.
	Repetition struct {
		EffectID string `json:"effect_id"`
		Why      string `json:"why"`
	}
	// Withdrawal takes back an action that is waiting.
	Withdrawal struct {
		ApprovalID string `json:"approval_id"`
	}
	// Task is what a sub-agent is asked.
	Task struct {
		Task string `json:"task"`
	}
)

func object(properties, required string) json.RawMessage {
	return json.RawMessage(`{"type":"object","properties":{` + properties + `},"required":[` + required + `],"additionalProperties":false}`)
}

// ForContext returns the tools of every agent that has tools of its own.
func ForContext() []model.Tool {
	const list = `{"type":"array","items":{"type":"string"}}`
	return []model.Tool{{
		Name:        Fetch,
		Description: `Reads more of a result that was cut to an excerpt. Give the result_id and offset from its "more".`,
		InputSchema: object(`"result_id":{"type":"string"},"offset":{"type":"integer"}`, `"result_id","offset"`),
	}, {
		Name: KeepNotes,
		Description: "Keeps the goal, your plan and the facts decided so far, word for word, for when earlier messages are summarized. " +
			"Each call replaces the last. Use it only in long work.",
		InputSchema: object(`"goal":{"type":"string"},"plan":`+list+`,"facts":`+list, ""),
	}}
}

// ForWrites returns the tool of every agent that can write.
func ForWrites() model.Tool {
	return model.Tool{
		Name: Repeat,
		Description: "Asks a person to approve doing again exactly what an ALREADY_APPLIED result says was done before. Give that result's effect_id. " +
			"Use it only when the user clearly means a second one, and say why.",
		InputSchema: object(`"effect_id":{"type":"string"},"why":{"type":"string"}`, `"effect_id","why"`),
	}
}

// ForApprovals returns the tool of every agent whose calls can wait for a person.
func ForApprovals() model.Tool {
	return model.Tool{
		Name:        Withdraw,
		Description: "Takes back an action that is waiting for approval, when the user no longer wants it. Give the approval_id from its result.",
		InputSchema: object(`"approval_id":{"type":"string"}`, `"approval_id"`),
	}
}

// ForOutput returns the tool by which a model gives a typed answer.
func ForOutput(schema json.RawMessage) model.Tool {
	return model.Tool{Name: Submit, Description: "Gives your final answer, and ends the task. Call it alone, and once.", InputSchema: schema}
}

// ForSubAgent returns the tool that starts a sub-agent.
func ForSubAgent(name, purpose string) model.Tool {
	return model.Tool{
		Name:        DelegateTo + name,
		Description: purpose + " It is another agent, which sees only the task that you write, and answers with a summary.",
		InputSchema: object(`"task":{"type":"string"}`, `"task"`),
	}
}
