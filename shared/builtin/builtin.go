// Package builtin declares the tools that the harness itself serves. None acts on the world, so policy has no say in them.
package builtin

import (
	"encoding/json"
	"strings"

	"interlock/shared/model"
)

// The tools' names. A sub-agent's is DelegateTo and its own.
const (
	Submit     = "submit_output"
	Fetch      = "fetch_result"
	KeepNotes  = "keep_notes"
	DelegateTo = "delegate_to_"
)

// MaxNotesBytes bounds the notes, which every later prompt of a conversation may hold.
const MaxNotesBytes = 4 << 10

// Is reports whether a name is kept for the harness.
func Is(name string) bool {
	return name == Submit || name == Fetch || name == KeepNotes || strings.HasPrefix(name, DelegateTo)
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
