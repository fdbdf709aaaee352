package bedrock

import (
	"encoding/json"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"

	"interlock/internal/domain/model"
)

func decode(out *bedrockruntime.ConverseOutput) model.Reply {
	reply := model.Reply{Stop: model.Stop(out.StopReason), Tokens: decodeUsage(out.Usage)}
	if message, ok := out.Output.(*types.ConverseOutputMemberMessage); ok {
		for _, content := range message.Value.Content {
			if block := decodeBlock(content); block != (model.Block{}) {
				reply.Blocks = append(reply.Blocks, block)
			}
		}
	}
	return reply
}

func decodeUsage(usage *types.TokenUsage) model.Tokens {
	if usage == nil {
		return model.Tokens{}
	}
	count := func(n *int32) int64 { return max(0, int64(aws.ToInt32(n))) }
	return model.Tokens{
		Input: count(usage.InputTokens), Output: count(usage.OutputTokens),
		CacheRead: count(usage.CacheReadInputTokens), CacheWrite: count(usage.CacheWriteInputTokens),
	}
}

// decodeBlock returns the zero block for content that the harness has no use for.
func decodeBlock(content types.ContentBlock) model.Block {
	switch c := content.(type) {
	case *types.ContentBlockMemberText:
		return model.Block{Text: c.Value}
	case *types.ContentBlockMemberCitationsContent:
		var block model.Block
		for _, part := range c.Value.Content {
			if text, ok := part.(*types.CitationGeneratedContentMemberText); ok {
				block.Text += text.Value
			}
		}
		return block
	case *types.ContentBlockMemberReasoningContent:
		return model.Block{Reasoning: decodeReasoning(c.Value)}
	case *types.ContentBlockMemberToolUse:
		return model.Block{ToolUse: decodeToolUse(c.Value)}
	default:
		return model.Block{}
	}
}

func decodeReasoning(content types.ReasoningContentBlock) *model.Reasoning {
	switch r := content.(type) {
	case *types.ReasoningContentBlockMemberReasoningText:
		return &model.Reasoning{Text: aws.ToString(r.Value.Text), Signature: aws.ToString(r.Value.Signature)}
	case *types.ReasoningContentBlockMemberRedactedContent:
		return &model.Reasoning{Redacted: r.Value}
	default:
		return nil
	}
}

func decodeToolUse(use types.ToolUseBlock) *model.ToolUse {
	if use.Type == types.ToolUseTypeServerToolUse {
		return nil // Bedrock has already run it.
	}
	decoded := &model.ToolUse{ID: aws.ToString(use.ToolUseId), Name: aws.ToString(use.Name), Input: json.RawMessage("null")}
	if use.Input != nil {
		if input, err := use.Input.MarshalSmithyDocument(); err == nil {
			decoded.Input = input
		}
	}
	return decoded
}
