package model

import (
	"encoding/json"
	"iter"
	"strings"

	"interlock/internal/domain/attachment"
)

// Role is who a message is from.
type Role string

// Roles alternate, starting with User.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Message is one side's turn.
type Message struct {
	Role   Role    `json:"role"`
	Blocks []Block `json:"blocks"`
}

// Block has exactly one field set.
type Block struct {
	Text       string      `json:"text,omitempty"`
	Reasoning  *Reasoning  `json:"reasoning,omitempty"`
	ToolUse    *ToolUse    `json:"tool_use,omitempty"`
	ToolResult *ToolResult `json:"tool_result,omitempty"`
	File       *File       `json:"file,omitempty"`
}

// File is an attachment. It is given its content only as it is sent.
type File struct {
	attachment.File
	Data []byte `json:"-"`
}

// Unseen stands in for a file that a model cannot be sent, so that it can tell the user.
func Unseen(why string) Block {
	return Block{Text: "[Harness: A file was attached here, which you cannot be shown, because " + why + ".]"}
}

// Files yields those in some messages.
func Files(messages []Message) iter.Seq[*File] {
	return func(yield func(*File) bool) {
		for _, message := range messages {
			for _, block := range message.Blocks {
				if block.File != nil && !yield(block.File) {
					return
				}
			}
		}
	}
}

// Reasoning is signed against everything before it, so it goes back unchanged or not at all.
type Reasoning struct {
	Text      string `json:"text,omitempty"`
	Signature string `json:"signature,omitempty"`
	Redacted  []byte `json:"redacted,omitempty"`
}

// ToolUse is a call as the model wrote it. None of it is validated yet.
type ToolUse struct {
	ID    string          `json:"id"`
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`
}

// ToolResult answers the ToolUse with the same ID.
type ToolResult struct {
	ID     string `json:"id"`
	Text   string `json:"text"`
	Failed bool   `json:"failed,omitempty"`
}

// Text joins the reply's text blocks.
func (r Reply) Text() string {
	var text strings.Builder
	for _, block := range r.Blocks {
		text.WriteString(block.Text)
	}
	return text.String()
}

// ToolUses returns the reply's calls in order.
func (r Reply) ToolUses() []ToolUse {
	var uses []ToolUse
	for _, block := range r.Blocks {
		if block.ToolUse != nil {
			uses = append(uses, *block.ToolUse)
		}
	}
	return uses
}

// Size is the bytes of content in messages, with an allowance for each block's framing. It leaves out files, whose bytes say nothing of their cost.
func Size(messages []Message) int {
	const framing = 64
	size := 0
	for _, message := range messages {
		for _, block := range message.Blocks {
			size += framing + len(block.Text)
			switch {
			case block.Reasoning != nil:
				size += len(block.Reasoning.Text) + len(block.Reasoning.Redacted)
			case block.ToolUse != nil:
				size += len(block.ToolUse.Name) + len(block.ToolUse.Input)
			case block.ToolResult != nil:
				size += len(block.ToolResult.Text)
			}
		}
	}
	return size
}
