package bedrock

import (
	"fmt"
	"slices"

	"interlock/internal/domain/attachment"
	"interlock/internal/domain/model"
)

// fit returns a request without whatever its model's family refuses. Fitting a prefix never depends on what follows it, so the cache still holds.
func fit(request model.Request, family model.Family) model.Request {
	switch {
	case family.Forcing == model.ForcesNothing:
		request.Force = ""
	case family.Forcing == model.ForcesAnyTool && request.Force != "":
		request.Force = model.AnyTool
	}
	if request.Thinking.Budget > 0 && !turnBeganWithReasoning(request.Messages) {
		// Claude cannot start to think in the middle of a turn, as after a summary or another model's reply.
		request.Thinking, family.Reasoning = model.Thinking{}, model.TakesNone
	}
	request.Tools = slices.Clone(request.Tools)
	for i, tool := range request.Tools {
		if family.InlineSchemas {
			request.Tools[i].InputSchema = inline(tool.InputSchema, family.BareRoot)
		}
	}
	fitter := blockFitter{family: family, ids: map[string]string{}}
	request.Messages = slices.Clone(request.Messages)
	for i, message := range request.Messages {
		request.Messages[i].Blocks = fitter.blocks(message)
	}
	if family.NoSystem {
		request.Messages[0].Blocks = slices.Insert(request.Messages[0].Blocks, 0, model.Block{Text: request.System})
		request.System = ""
	}
	return request
}

// turnBeganWithReasoning looks at the first reply since the user last spoke. It is true if there is none yet.
func turnBeganWithReasoning(messages []model.Message) bool {
	began := true
	for i := len(messages) - 2; i >= 0 && holdsCalls(messages[i]); i -= 2 {
		began = messages[i].Blocks[0].Reasoning != nil
	}
	return began
}

type blockFitter struct {
	family model.Family
	// ids has the ID that each call is sent under.
	ids map[string]string
}

func (f blockFitter) blocks(message model.Message) (fitted []model.Block) {
	dropsText := f.family.LoneCalls && holdsCalls(message)
	for _, block := range message.Blocks {
		switch use, result := block.ToolUse, block.ToolResult; {
		case block.File != nil && !f.reads(*block.File):
			block = model.Unseen("this model does not read " + block.File.MediaType)
		case use != nil && f.family.NoTools: // Earlier turns may have been another model's.
			block = model.Block{Text: "[Harness: a tool was called.]\n" + model.Untrusted("call", use)}
		case result != nil && f.family.NoTools:
			block = model.Block{Text: result.Text}
		case use != nil:
			block.ToolUse = &model.ToolUse{ID: f.id(use.ID), Name: use.Name, Input: use.Input}
		case result != nil: // Its text has its status too.
			block.ToolResult = &model.ToolResult{ID: f.id(result.ID), Text: result.Text, Failed: result.Failed && f.family.Status}
		case block.Reasoning != nil && !f.takes(*block.Reasoning), block.Reasoning == nil && dropsText:
			continue
		}
		fitted = append(fitted, block)
	}
	return fitted
}

func (f blockFitter) reads(file model.File) bool {
	if file.MediaType == attachment.PDF {
		return !f.family.NoPDFs
	}
	return !f.family.NoImages
}

func (f blockFitter) takes(reasoning model.Reasoning) bool {
	signed := reasoning.Signature != "" || reasoning.Redacted != nil
	return (f.family.Reasoning == model.TakesSigned && signed) || (f.family.Reasoning == model.TakesUnsigned && reasoning.Signature == "")
}

func (f blockFitter) id(id string) string {
	if !f.family.ShortIDs {
		return id
	}
	if f.ids[id] == "" {
		f.ids[id] = fmt.Sprintf("c%08d", len(f.ids))
	}
	return f.ids[id]
}

// thinkingFields are a family's own words for how much to reason. They are empty if nothing is asked for.
func thinkingFields(thinking model.Thinking, family model.Family) string {
	if thinking.Budget > 0 {
		return fmt.Sprintf(`{"thinking":{"type":"enabled","budget_tokens":%d}}`, thinking.Budget)
	}
	if thinking.Effort == "" {
		return ""
	}
	switch family.Effort {
	case model.ClaudeEffort:
		return fmt.Sprintf(`{"thinking":{"type":"adaptive"},"output_config":{"effort":%q}}`, thinking.Effort)
	case model.NovaEffort:
		return fmt.Sprintf(`{"reasoningConfig":{"type":"enabled","maxReasoningEffort":%q}}`, thinking.Effort)
	case model.QwenEffort:
		return fmt.Sprintf(`{"reasoning_config":%q}`, thinking.Effort)
	default:
		return fmt.Sprintf(`{"reasoning_effort":%q}`, thinking.Effort)
	}
}
