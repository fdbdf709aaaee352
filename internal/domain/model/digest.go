package model

import (
	"encoding/json"
	"strconv"

	"interlock/internal/base/digest"
)

// Digest identifies a prompt, so that a replay can show that it has rebuilt the same one.
func (r Request) Digest() string { return digest.Of(r.Parts()...) }

// Parts is what Digest covers, in order.
func (r Request) Parts() []string {
	parts := append(make([]string, 0, 64+5*len(r.Messages)), r.Model, r.System, r.Force, strconv.Itoa(r.MaxTokens))
	if r.Thinking != (Thinking{}) {
		parts = append(parts, strconv.Itoa(r.Thinking.Budget), r.Thinking.Effort)
	}
	for _, tool := range r.Tools {
		parts = append(parts, tool.Name, tool.Description, AsStored(tool.InputSchema))
	}
	for _, message := range r.Messages {
		parts = append(parts, string(message.Role))
		for _, block := range message.Blocks {
			parts = append(parts, block.Text)
			switch {
			case block.Reasoning != nil:
				parts = append(parts, block.Reasoning.Text, block.Reasoning.Signature, string(block.Reasoning.Redacted))
			case block.ToolUse != nil:
				parts = append(parts, block.ToolUse.ID, block.ToolUse.Name, AsStored(block.ToolUse.Input))
			case block.ToolResult != nil:
				parts = append(parts, block.ToolResult.ID, block.ToolResult.Text)
			case block.File != nil:
				parts = append(parts, block.File.SHA256)
			}
		}
	}
	return parts
}

// AsStored spells JSON as the journal will, so that a prompt which holds it is the same after a restart.
func AsStored(raw json.RawMessage) string {
	stored, _ := json.Marshal(raw) // It has been JSON before.
	return string(stored)
}
