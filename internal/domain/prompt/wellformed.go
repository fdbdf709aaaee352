package prompt

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"interlock/internal/domain/model"
)

func isIdentifier(s string) bool {
	return len(s) >= 1 && len(s) <= 64 && strings.Trim(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == ""
}

// wellFormed mends the calls that a provider would refuse to be sent back:
// repeated or ill-formed IDs, ill-formed names, and input that is no object.
// Sound calls are untouched, and mending a prefix never depends on what follows it.
func wellFormed(messages []model.Message) []model.Message {
	taken := map[string]bool{}
	var unanswered []string
	for i := range messages {
		blocks := slices.Clone(messages[i].Blocks)
		for j, block := range blocks {
			if block.ToolUse != nil {
				blocks[j].ToolUse = mend(*block.ToolUse, taken)
				unanswered = append(unanswered, blocks[j].ToolUse.ID)
			}
			if block.ToolResult != nil && len(unanswered) > 0 {
				result := *block.ToolResult
				result.ID, unanswered = unanswered[0], unanswered[1:]
				blocks[j].ToolResult = &result
			}
		}
		messages[i].Blocks = blocks
	}
	return messages
}

func mend(use model.ToolUse, taken map[string]bool) *model.ToolUse {
	for n := len(taken); taken[use.ID] || !isIdentifier(use.ID); n++ {
		use.ID = fmt.Sprintf("call_%d", n)
	}
	taken[use.ID] = true
	if !isIdentifier(use.Name) {
		use.Name = "invalid_tool_name"
	}
	if !bytes.HasPrefix(use.Input, []byte("{")) {
		use.Input = json.RawMessage("{}")
	}
	return &use
}
