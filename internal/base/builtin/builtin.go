// Package builtin names the tools that the harness itself serves. None acts on the world, so policy has no say in them.
// A repeat only stands for a call to another tool, which goes through the gate.
package builtin

import (
	"slices"
	"strings"
)

// The tools' names. A sub-agent's is DelegateTo and its own.
const (
	Submit       = "submit_output"
	Fetch        = "fetch_result"
	KeepNotes    = "keep_notes"
	Repeat       = "repeat_action"
	Withdraw     = "withdraw_action"
	HandOff      = "hand_off_conversation"
	SaveMemory   = "save_memory"
	RecallMemory = "recall_memory"
	ForgetMemory = "forget_memory"
	DelegateTo   = "delegate_to_"
	// Status is only for an MCP client, which cannot be kept waiting.
	Status = "interlock_status"
)

// MaxWhyBytes bounds the reason for a repeat, which an approver reads.
const MaxWhyBytes = 2000

// MaxSummaryBytes bounds what a person is told at a hand-off.
const MaxSummaryBytes = 4000

// MaxNotesBytes bounds the notes, which every later prompt of a conversation may hold.
const MaxNotesBytes = 4 << 10

// Is reports whether a name is kept for the harness.
func Is(name string) bool {
	return slices.Contains([]string{Submit, Fetch, KeepNotes, Repeat, Withdraw, HandOff, SaveMemory, RecallMemory, ForgetMemory, Status}, name) || strings.HasPrefix(name, DelegateTo)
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
	// Handover passes a conversation to a person.
	Handover struct {
		Summary string `json:"summary"`
	}
	// Memory is something to remember of the caller.
	Memory struct {
		Text string `json:"text"`
	}
	// MemoryID names something that is remembered.
	MemoryID struct {
		ID string `json:"id"`
	}
	// Task is what a sub-agent is asked.
	Task struct {
		Task string `json:"task"`
	}
)
