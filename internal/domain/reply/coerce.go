package reply

import (
	"encoding/json"
	"slices"

	"interlock/internal/base/builtin"
	"interlock/internal/domain/model"
	"interlock/shared/contract"
)

// coerced undoes what loses nothing in a reply's calls. The reply is recorded as it then is,
// so the gate, the ledger, the history and a replay all see one form. An answer has its own schema.
func (r Reader) coerced(reply model.Reply) model.Reply {
	reply.Blocks = slices.Clone(reply.Blocks)
	for i, block := range reply.Blocks {
		if block.ToolUse == nil || submits(*block.ToolUse) {
			continue
		}
		use := *block.ToolUse
		if schema := r.inputSchema(use.Name); schema != nil {
			use.Input = schema.Coerce(use.Input, use.Name)
			reply.Blocks[i].ToolUse = &use
		}
	}
	return reply
}

// inputSchema returns what a tool's input is checked against, or nil if there is no such tool.
func (r Reader) inputSchema(name string) *contract.Schema {
	if !builtin.Is(name) {
		return r.Tools[name].Input
	}
	var schema *contract.Schema
	i := slices.IndexFunc(r.Spec.Tools, func(t model.Tool) bool { return t.Name == name })
	if i < 0 || json.Unmarshal(r.Spec.Tools[i].InputSchema, &schema) != nil {
		return nil
	}
	return schema
}
