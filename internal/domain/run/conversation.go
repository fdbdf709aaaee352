package run

import (
	"interlock/internal/base/redact"
	"interlock/internal/domain/model"
	"interlock/internal/domain/origin"
)

// History is what came before a run in its conversation.
type History struct {
	Recap  Recap  `json:"recap,omitzero"`
	Memory Memory `json:"memory,omitzero"`
	// Turns are those after the recap, in the order in which they were written.
	Turns []PastTurn `json:"turns,omitempty"`
	// Cut is set if there were turns that are in neither.
	Cut bool `json:"cut,omitempty"`
	// Placeholders are those that the recap and the memory mention, which can be older than any evidence that a run reads.
	Placeholders redact.Table `json:"-"`
}

// PastTurn is an earlier run's messages.
type PastTurn struct {
	Number int `json:"number"`
	// Place orders it among the others. A run that waited is written late, but keeps the place of its request.
	Place    int             `json:"place,omitempty"`
	Messages []model.Message `json:"messages"`
}

// Turn is what a run leaves to the later runs of its conversation.
type Turn struct {
	Messages []model.Message
	Evidence origin.Evidence
	// Memory is the run's own, and Recap the summary of earlier turns that it made, if any.
	Memory Memory
	Recap  Recap
	// Placeholders are all that the run knows. A summary and a memory keep those that they mention.
	Placeholders redact.Table
}

// Recording is all that is needed to replay a run. It is not redacted.
type Recording struct {
	Events  []Event `json:"events"`
	Spec    Spec    `json:"spec"`
	History History `json:"history"`
	// Run is the run as its own caller sees it, which only the API adds.
	Run View `json:"run,omitzero"`
}
