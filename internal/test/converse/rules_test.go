package converse

import (
	"encoding/json"
	"strings"
	"testing"
)

// The other tests lean on these rules, so each is shown to bite.
func TestRulesRefuse(t *testing.T) {
	t.Parallel()
	user := func(b ...Block) Message { return Message{Role: "user", Content: b} }
	assistant := func(b ...Block) Message { return Message{Role: "assistant", Content: b} }
	hi, point := Text("hi"), Block{CachePoint: []byte("{}")}
	use := func(id, name, input string) Block {
		return Block{ToolUse: &ToolUse{ID: id, Name: name, Input: []byte(input)}}
	}
	result := func(id string, b ...Block) Block { return Block{ToolResult: &ToolResult{ID: id, Content: b}} }
	call, answer := assistant(use("a", "t", "{}")), user(result("a", hi))

	for want, messages := range map[string][]Message{
		"start and end":     {user(hi), assistant(hi)},
		"alternate":         {user(hi), user(hi), user(hi)},
		"message is empty":  {user(hi), assistant(), user(hi)},
		"blank":             {user(Text(" "))},
		"do not match":      {user(hi), call, user(hi)},
		"mixed":             {user(hi), call, user(result("a", hi), hi)},
		"result is empty":   {user(hi), call, user(result("a"))},
		"repeats an ID":     {user(hi), call, answer, call, answer},
		"ill-formed":        {user(hi), assistant(use("a", "t t", "{}")), answer},
		"not an object":     {user(hi), assistant(use("a", "t", "1")), answer},
		"toolConfig":        {user(hi), call, answer},
		"signature":         {user(hi), assistant(Think("x"), hi), user(hi)},
		"follows reasoning": {user(hi), assistant(Block{Reasoning: &Reasoning{Redacted: []byte("x")}}, point), user(hi)},
		"more than 4":       {user(hi, point, point, point, point, point)},
	} {
		request := Request{Messages: messages}
		request.InferenceConfig.MaxTokens = 1
		if err := check(request); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error about %q, got %v", want, err)
		}
	}
}

func TestFamilyRulesRefuse(t *testing.T) {
	t.Parallel()
	const loop = `"messages":[{"role":"user","content":[{"text":"hi"},{"image":{"format":"png"}}]},
		{"role":"assistant","content":[{"text":"So."},{"toolUse":{"toolUseId":"a","name":"t","input":{}}}]},
		{"role":"user","content":[{"toolResult":{"toolUseId":"a","status":"error","content":[{"text":"no"}]}},{"cachePoint":{}}]},
		{"role":"assistant","content":[{"reasoningContent":{"reasoningText":{"text":"hm"}}}]}]`
	const everything = `{"system":[{"text":"s"}],"inferenceConfig":{"maxTokens":99999},` + loop + `,
		"toolConfig":{"toolChoice":{"tool":{}},"tools":[{"toolSpec":{"inputSchema":{"json":{"$ref":"#"}}}}]}}`
	read := func(text string) (r Request) {
		if err := json.Unmarshal([]byte(text), &r); err != nil {
			t.Fatal(err)
		}
		return r
	}
	for _, rule := range familyRules {
		if !rule.broken(read(everything)) || rule.broken(Request{}) {
			t.Errorf("the rule against %s does not bite, or bites all", rule.refusal)
		}
	}
	for want, settings := range map[string]string{
		"no temperature":       `{"maxTokens":2000,"temperature":0}`,
		"under maxTokens":      `{"maxTokens":1024}`,
		"start with reasoning": `{"maxTokens":2000}`,
	} {
		r := read(`{"additionalModelRequestFields":{"thinking":{"budget_tokens":1024}},"inferenceConfig":` + settings + "," + loop + "}")
		r.Messages = r.Messages[:3]
		if err := checkThinking(r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error about %q, got %v", want, err)
		}
	}
}
