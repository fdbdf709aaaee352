package openai_test

import (
	"strings"
	"testing"

	"interlock/internal/domain/model"
	"interlock/internal/test/testkit"
)

func chunk(delta, finish string) string {
	return `data: {"choices":[{"delta":{` + delta + `},"finish_reason":"` + finish + `"}]}` + "\n\n"
}

func TestAStreamIsPutTogetherOrGivesNoReply(t *testing.T) {
	t.Parallel()
	const usage, done = `data: {"choices":[],"usage":{"prompt_tokens":7,"completion_tokens":3}}` + "\n\n", "data: [DONE]\n\n"
	chunks := []string{
		chunk(`"content":"One "`, ""), chunk(`"reasoning_content":"unsaid"`, ""), chunk(`"content":"moment."`, ""),
		chunk(`"tool_calls":[{"index":0,"id":"a","function":{"name":"t","arguments":"{\"n\":"}}]`, ""),
		chunk(`"tool_calls":[{"index":1,"id":"b","function":{"name":"t","arguments":"{}"}}]`, ""),
		chunk(`"tool_calls":[{"index":0,"function":{"arguments":"1}"}}]`, ""),
		chunk(`"tool_calls":[{"index":0,"id":"c","function":{"name":"u","arguments":"{}"}}]`, ""),
	}
	var heard string
	request := model.Request{OnText: func(delta string) { heard += delta }}
	_, reply, failure := ask(t, request, 200, strings.Join(chunks, "")+chunk("", "tool_calls")+usage+done)
	const calls = `[{"id":"a","name":"t","input":{"n":1}},{"id":"b","name":"t","input":{}},{"id":"c","name":"u","input":{}}]`
	if failure != nil || heard != "One moment." || reply.Text() != heard || testkit.Encode(t, reply.ToolUses()) != calls || reply.Tokens.Total() != 10 {
		t.Errorf("heard %q, and got %s, %v", heard, testkit.Encode(t, reply), failure)
	}
	for n := range len(chunks) + 1 {
		for _, end := range []string{"", done, `data: {"error":{"message":"out of memory"}}` + "\n\n"} {
			if _, reply, failure := ask(t, request, 200, strings.Join(chunks[:n], "")+end); failure == nil || failure.Kind != model.Lost {
				t.Errorf("%d chunks and %q gave %+v, %+v", n, end, reply, failure)
			}
		}
	}
}

func TestAnImageIsSentAndAPDFIsNamed(t *testing.T) {
	t.Parallel()
	photo, pdf := testkit.Photo(2, 2), testkit.PDF("")
	sent, _, _ := ask(t, model.Request{Messages: []model.Message{{Role: model.User, Blocks: []model.Block{
		{Text: "Look."}, {File: &model.File{File: photo.File(""), Data: photo.Data}}, {File: &model.File{File: pdf.File(""), Data: pdf.Data}},
	}}}}, 200, choice(`"content":"Hi"`, "stop"))
	for _, fragment := range []string{`"url":"data:image/png;base64,iVBOR`, `"text":"Look.`, "takes no PDF"} {
		if !strings.Contains(sent, fragment) {
			t.Errorf("%s lacks %s", sent, fragment)
		}
	}
}
