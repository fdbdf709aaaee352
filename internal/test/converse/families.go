package converse

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// familyRule is something that the models whose IDs match are known, or reported, to refuse.
// The rules are written apart from the harness's own table, so that each checks the other.
type familyRule struct {
	models  *regexp.Regexp
	refusal string
	broken  func(Request) bool
}

var mistralID = regexp.MustCompile(`^[a-zA-Z0-9]{9}$`)

func above(limit int) func(Request) bool {
	return func(r Request) bool { return r.InferenceConfig.MaxTokens > limit }
}

var familyRules = []familyRule{
	{regexp.MustCompile(`meta\.|qwen\.|gpt-oss|writer\.|pixtral|ministral`), "a forced tool", func(r Request) bool { return r.tools().ToolChoice != nil }},
	{regexp.MustCompile(`mistral-large`), "a named tool", func(r Request) bool { return r.tools().ToolChoice["tool"] != nil }},
	{regexp.MustCompile(`mistral-7b|mixtral|titan-text`), "a system prompt", func(r Request) bool { return r.System != nil }},
	{regexp.MustCompile(`mistral-7b|mixtral|titan-text|llama3-(8|70)b|deepseek\.r1`), "tools", func(r Request) bool { return r.ToolConfig != nil }},
	{regexp.MustCompile(`meta\.|mistral\.|qwen\.|gpt-oss|writer\.`), "a cache point", func(r Request) bool { return len(content(r.System)) < len(r.System) || r.anyBlock(isPoint) }},
	{regexp.MustCompile(`amazon\.nova`), "a cache point beside tool blocks", func(r Request) bool { return r.anyMessage(isPoint, isResult) }},
	{regexp.MustCompile(`amazon\.nova`), "a schema's root with more than type, properties and required", hasRichRoot},
	{regexp.MustCompile(`amazon\.nova|gpt-oss`), "a reference in a schema", func(r Request) bool { return bytes.Contains(r.ToolConfig, []byte(`"$ref":"`)) }},
	{regexp.MustCompile(`writer\.`), "a result's status", func(r Request) bool {
		return r.anyBlock(func(b Block) bool { return isResult(b) && b.ToolResult.Status != "" })
	}},
	{regexp.MustCompile(`meta\.|mistral\.`), "text beside a call", func(r Request) bool { return r.anyMessage(isText, isUse) }},
	{regexp.MustCompile(`mistral\.`), "an ID that is not 9 letters and digits", func(r Request) bool {
		return r.anyBlock(func(b Block) bool { return isUse(b) && !mistralID.MatchString(b.ToolUse.ID) })
	}},
	{regexp.MustCompile(`nova-(micro|lite|pro)|meta\.|mistral\.|qwen\.|deepseek\.|writer\.`), "reasoning", func(r Request) bool { return r.anyBlock(isReasoning) }},
	{regexp.MustCompile(`nova-micro|gpt-oss|llama3-3`), "an image", func(r Request) bool { return r.anyBlock(func(b Block) bool { return b.Image != nil }) }},
	{regexp.MustCompile(`nova-(micro|lite|pro)`), "over 10000 tokens", above(10_000)},
	{regexp.MustCompile(`llama3-(8|70)b`), "over 2048 tokens", above(2048)},
	{regexp.MustCompile(`llama3-\d-|mistral-7b`), "over 4096 tokens", above(4096)},
	{regexp.MustCompile(`llama4|qwen3-32b|palmyra-x`), "over 8192 tokens", above(8192)},
}

func checkFamily(r Request) error {
	for _, rule := range familyRules {
		if rule.models.MatchString(r.Model) && rule.broken(r) {
			return fmt.Errorf("this model does not take %s", rule.refusal)
		}
	}
	return checkThinking(r)
}

// checkThinking has Claude's rules.
func checkThinking(r Request) error {
	var fields struct {
		Thinking *struct {
			Budget *int `json:"budget_tokens"`
		}
	}
	_ = json.Unmarshal(r.ModelFields, &fields) // There may be none.
	loop := len(r.Messages) - 1
	for loop > 0 && slices.ContainsFunc(r.Messages[loop].Content, isResult) {
		loop -= 2
	}
	switch thinking := fields.Thinking; {
	case thinking == nil:
		return nil
	case r.InferenceConfig.Temperature != nil || r.tools().ToolChoice != nil:
		return errors.New("thinking takes no temperature and no forced tool")
	case thinking.Budget == nil:
		return nil
	case *thinking.Budget < 1024 || *thinking.Budget >= r.InferenceConfig.MaxTokens:
		return errors.New("the thinking budget must be at least 1024, and under maxTokens")
	case loop >= 0 && loop+1 < len(r.Messages) && !isReasoning(r.Messages[loop+1].Content[0]):
		return errors.New("with a thinking budget, the assistant's turn must start with reasoning")
	default:
		return nil
	}
}

// signs reports whether a model binds its reasoning to a signature. The rest refuse one.
func signs(model string) bool { return !unsigning.MatchString(model) }

var unsigning = regexp.MustCompile(`amazon\.|meta\.|mistral\.|qwen\.|openai\.|deepseek\.|writer\.`)

type toolConfig struct {
	ToolChoice map[string]json.RawMessage
	Tools      []struct {
		ToolSpec struct {
			InputSchema struct{ JSON map[string]json.RawMessage }
		}
	}
}

func (r Request) tools() (config toolConfig) {
	_ = json.Unmarshal(r.ToolConfig, &config) // There may be none.
	return config
}

func hasRichRoot(r Request) bool {
	for _, tool := range r.tools().Tools {
		for keyword := range tool.ToolSpec.InputSchema.JSON {
			if !slices.Contains([]string{"type", "properties", "required"}, keyword) {
				return true
			}
		}
	}
	return false
}

func (r Request) anyBlock(is func(Block) bool) bool { return r.anyMessage(is, is) }

// anyMessage reports whether one message has blocks of both kinds.
func (r Request) anyMessage(one, other func(Block) bool) bool {
	return slices.ContainsFunc(r.Messages, func(m Message) bool {
		return slices.ContainsFunc(m.Content, one) && slices.ContainsFunc(m.Content, other)
	})
}

func isText(b Block) bool      { return b.Text != nil }
func isUse(b Block) bool       { return b.ToolUse != nil }
func isResult(b Block) bool    { return b.ToolResult != nil }
func isReasoning(b Block) bool { return b.Reasoning != nil }
func isPoint(b Block) bool     { return b.CachePoint != nil }
