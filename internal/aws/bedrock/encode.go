package bedrock

import (
	"encoding/json"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/document"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"

	"interlock/internal/domain/model"
)

func encode(request model.Request, family model.Family) *bedrockruntime.ConverseInput {
	request = fit(request, family)
	in := &bedrockruntime.ConverseInput{
		ModelId:         &request.Model,
		InferenceConfig: &types.InferenceConfiguration{MaxTokens: new(int32(request.MaxTokens))},
		ToolConfig:      encodeTools(request),
	}
	if request.System != "" {
		in.System = []types.SystemContentBlock{&types.SystemContentBlockMemberText{Value: request.System}}
	}
	if fields := thinkingFields(request.Thinking, family); fields != "" {
		in.AdditionalModelRequestFields = rawDocument{raw: json.RawMessage(fields)}
	}
	if request.Temperature != nil {
		in.InferenceConfig.Temperature = new(float32(*request.Temperature))
	}
	if g := request.Guardrail; g != nil {
		// Only the trace tells masking from a block. It quotes what was matched, so it is never kept.
		in.GuardrailConfig = &types.GuardrailConfiguration{GuardrailIdentifier: &g.ID, GuardrailVersion: &g.Version, Trace: types.GuardrailTraceEnabled}
	}
	for i, message := range request.Messages {
		encoded := types.Message{Role: types.ConversationRole(message.Role)}
		for j, block := range message.Blocks {
			if block.File != nil {
				encoded.Content = append(encoded.Content, encodeFile(*block.File, i, j, family))
			} else {
				encoded.Content = append(encoded.Content, encodeBlock(block))
			}
		}
		in.Messages = append(in.Messages, encoded)
	}
	if request.Cache && family.Caching != model.CachesNothing {
		placeCachePoints(in, family.Caching)
	}
	return in
}

// placeCachePoints marks the system prompt, which covers the tools before it, and
// the last two user messages: one to write this prompt, one to find the previous
// however many blocks lie between. None ever follows reasoning.
func placeCachePoints(in *bedrockruntime.ConverseInput, caching model.Caching) {
	point := types.CachePointBlock{Type: types.CachePointTypeDefault}
	in.System = append(in.System, &types.SystemContentBlockMemberCachePoint{Value: point})
	for i := len(in.Messages) - 1; i >= max(0, len(in.Messages)-3); i -= 2 {
		_, results := in.Messages[i].Content[0].(*types.ContentBlockMemberToolResult)
		if caching == model.CachesAnywhere || (caching == model.CachesApartFromTools && !results) {
			in.Messages[i].Content = append(in.Messages[i].Content, &types.ContentBlockMemberCachePoint{Value: point})
		}
	}
}

func encodeTools(request model.Request) *types.ToolConfiguration {
	tools := request.Tools
	if len(tools) == 0 {
		if !slices.ContainsFunc(request.Messages, holdsCalls) {
			return nil
		}
		// Converse wants a tool whenever the history has tool blocks. The gate refuses calls to this one.
		tools = []model.Tool{{Name: "no_tool", Description: "Never call this.", InputSchema: json.RawMessage(`{"type":"object"}`)}}
	}
	config := &types.ToolConfiguration{}
	if request.Force == model.AnyTool {
		config.ToolChoice = &types.ToolChoiceMemberAny{}
	} else if request.Force != "" {
		config.ToolChoice = &types.ToolChoiceMemberTool{Value: types.SpecificToolChoice{Name: &request.Force}}
	}
	for _, tool := range tools {
		config.Tools = append(config.Tools, &types.ToolMemberToolSpec{Value: types.ToolSpecification{
			Name: &tool.Name, Description: &tool.Description,
			InputSchema: &types.ToolInputSchemaMemberJson{Value: rawDocument{raw: tool.InputSchema}},
		}})
	}
	return config
}

func holdsCalls(message model.Message) bool {
	return slices.ContainsFunc(message.Blocks, func(b model.Block) bool { return b.ToolUse != nil })
}

func encodeBlock(block model.Block) types.ContentBlock {
	switch {
	case block.ToolUse != nil:
		use := block.ToolUse
		return &types.ContentBlockMemberToolUse{Value: types.ToolUseBlock{ToolUseId: &use.ID, Name: &use.Name, Input: rawDocument{raw: use.Input}}}
	case block.ToolResult != nil:
		result := types.ToolResultBlock{
			ToolUseId: &block.ToolResult.ID,
			Content:   []types.ToolResultContentBlock{&types.ToolResultContentBlockMemberText{Value: block.ToolResult.Text}},
		}
		if block.ToolResult.Failed {
			result.Status = types.ToolResultStatusError
		}
		return &types.ContentBlockMemberToolResult{Value: result}
	case block.Reasoning != nil && block.Reasoning.Redacted != nil:
		return &types.ContentBlockMemberReasoningContent{Value: &types.ReasoningContentBlockMemberRedactedContent{Value: block.Reasoning.Redacted}}
	case block.Reasoning != nil:
		text := types.ReasoningTextBlock{Text: &block.Reasoning.Text}
		if block.Reasoning.Signature != "" {
			text.Signature = &block.Reasoning.Signature
		}
		return &types.ContentBlockMemberReasoningContent{Value: &types.ReasoningContentBlockMemberReasoningText{Value: text}}
	default:
		return &types.ContentBlockMemberText{Value: block.Text}
	}
}

// rawDocument is JSON that goes out byte for byte. The SDK's own documents would send it as
// an array of bytes, and once decoded would lose the order of its fields and break on an empty key.
type rawDocument struct {
	document.Interface // Only to be one. The SDK sends what MarshalSmithyDocument gives.
	raw                json.RawMessage
}

func (d rawDocument) MarshalSmithyDocument() ([]byte, error) { return d.raw, nil }
