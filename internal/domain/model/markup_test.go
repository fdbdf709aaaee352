package model_test

import (
	"strings"
	"testing"

	"interlock/internal/domain/model"
)

func TestF38EveryFamilysReasoningIsSplitOff(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"<thinking>fraud</thinking>Hello.":                                "Hello.",
		"\n<THINK>\nfraud\n</Think>\n\nHello.":                            "Hello.",
		`<reasoning effort="low">fraud</reasoning>Hello.`:                 "Hello.",
		"[THINK]fraud[/THINK]Hello.":                                      "Hello.",
		"◁think▷fraud◁/think▷Hello.":                                      "Hello.",
		"<seed:think>fraud</seed:think>Hello.":                            "Hello.",
		"<thinking>fraud</thinking>\n<response>Hello.</response>":         "Hello.",
		"<answer><thinking>fraud</thinking>Hello.</answer>":               "Hello.",
		"Hello. <thinking>fraud</thinking>Bye.<think>fraud</think>":       "Hello. Bye.",
		"Hello.\n<thinking>fraud":                                         "Hello.",
		"It is fraud.\n</think>\nHello.":                                  "Hello.",
		"It`s fraud</think>Run `ls`.":                                     "Run `ls`.",
		"<think>a <reasoning>b</reasoning> fraud</think>Hello.":           "Hello.",
		"<think>they wrote `</think>`, so fraud</think>Hello.":            "Hello.",
		"<think>\n```\nfraud\n</think>\nHello.":                           "Hello.",
		"<think>\n```\nfraud\n```\n</think>\nUse `<think>`.":              "Use `<think>`.",
		`<think>fraud</think> {"title":"<think> leaks"}`:                  `{"title":"<think> leaks"}`,
		"<think></think>Hello.":                                           "Hello.",
		"analysisIt is fraud.assistantfinalHello.":                        "Hello.",
		"fraud<|end|><|start|>assistant<|channel|>final<|message|>Hello.": "Hello.",
		"<|channel|>analysis<|message|>fraud<|end|><|start|>assistant<|channel|>final<|message|>Hello.<|return|>": "Hello.",

		"<thinking>fraud</thinking>":                  "",
		" <think> fraud":                              "",
		"<think>a <reasoning>b</reasoning> fraud":     "",
		"<|channel|>analysis<|message|>fraud<|end|>":  "",
		"The reply starts with <think> and is fraud.": "",
	} {
		if got, thinking := model.SplitThinking(text); got != want || thinking == "" {
			t.Errorf("%q gave %q and %q, want %q", text, got, thinking, want)
		}
	}
}

func TestF38AnAnswerAboutTagsStaysWhole(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"Strip `<think>` and ``</think>`` first.",
		"Like this:\n```xml\n<thinking>plan</thinking>\n```\nThat is all.\n",
		"Like this:\n~~~\n</think>\n~~~",
		"Qwen puts it between <think> and </think> tags, and Nova in a \"<thinking>\" block.",
		`{"title":"<think> is shown","body":"up to </think>"}`,
		"<response><status>ok</status></response>",
		"I think so, if a < b. See [think](https://example.com). The analysis is <thinker>'s.",
	} {
		if got, thinking := model.SplitThinking(text); got != text || thinking != "" {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestF39EveryFamilysWrittenCallIsSeen(t *testing.T) {
	t.Parallel()
	tools := []model.Tool{{Name: "refund"}, {Name: "list_payments"}}
	for _, call := range []string{
		`[TOOL_CALLS][{"name": "other", "arguments": {}}]`,
		`[TOOL_CALLS]refund[ARGS]{"n": 1}`,
		`refund{"n": 1}`,
		`{"type": "function", "name": "refund", "parameters": {"n": 1}}`,
		`{"name": "made_up", "parameters": {"n": 1`,
		`{'arguments': {'n': 1}, 'name': 'made_up'}`,
		`{"refund": {"n": 1}}`,
		`{"refund": {"name": "Ada"}}`,
		`{"function_call": {"name": "refund", "n": 1}}`,
		`{"reply": {"tool": "refund", "n": 1}}`,
		"```json\n{\"step\": {\"name\": \"refund\", \"arguments\": {}}}\n```",
		`<|python_tag|>search.call(query="x")`,
		`<function=other>{"n": 1}</function>`,
		"<tool_call>\n<function=refund>\n<parameter=n>1</parameter>",
		`<tool_call>[]</tool_call>`,
		`<function_calls><invoke name="other">`,
		"```xml\n<invoke name=\"refund\">\n```",
		"<refund>\n<n>1</n></refund>",
		`<|channel|>commentary to=functions.other <|constrain|>json<|message|>{}<|call|>`,
		`<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>other`,
		`<|tool_calls_section_begin|><|tool_call_begin|>functions.other:0`,
		"```json\n{\n  \"tool\": \"refund\",\n  \"n\": 1\n}\n```",
		`[refund(payment_id="pi_1", n=1)]`,
		"```python\nprint(default_api.refund(n=1))\n```",
		`list_payments()`,
		"Action: refund\nAction Input: 1",
	} {
		for _, text := range []string{call, "I will see to it.\n" + call, "<think>hm</think>" + call} {
			if answer, _ := model.SplitThinking(text); !model.WritesCall(answer, tools) {
				t.Errorf("%q would be an answer", text)
			}
		}
	}
	for _, text := range []string{
		"Your refund (£7.00) is on its way, and any other refund(s) will follow.",
		"I called list_payments() and `refund`, and both worked.",
		"Qwen marks a call with `<tool_call>`:\n```\n<tool_call>{\"name\": \"weather\", \"arguments\": {}}</tool_call>\n```",
		`Send {"name": "Ada", "plan": "refund"} to max(a=1).`,
		"Action: refund issued\nAmount: £7",
		"Your refund(7.00 GBP) is done.",
		`{"status": "done", "mug": {"amount": 7, "action": "refund"}}`,
	} {
		if model.WritesCall(text, tools) {
			t.Errorf("%q would be asked for again", text)
		}
	}
}

func BenchmarkMarkup(b *testing.B) {
	text := strings.Repeat("[\"</think>`a <think> {\"name\": refund(", 1<<12)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		model.SplitThinking(text)
		model.WritesCall(text, nil)
	}
}
