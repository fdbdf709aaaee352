package openai_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"interlock/internal/domain/model"
	"interlock/internal/local/openai"
)

// ask answers one request with a status and a body, and returns what was sent.
func ask(t *testing.T, request model.Request, status int, body string) (sent string, _ model.Reply, _ *model.Failure) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body)
		sent = r.URL.Path + " " + string(data)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	defer server.Close()
	request.Model, request.System = openai.ID("small"), "Be brief."
	reply, failure := openai.New(server.URL+"/v1/", "", "small").Converse(t.Context(), request)
	return sent, reply, failure
}

func choice(message, finish string) string {
	return `{"choices":[{"message":{` + message + `},"finish_reason":"` + finish + `"}],"usage":{"prompt_tokens":7,"completion_tokens":3}}`
}

func TestCallsAndResultsGoBothWays(t *testing.T) {
	t.Parallel()
	request := model.Request{Temperature: new(0.0), MaxTokens: 9, Tools: []model.Tool{{Name: "t", InputSchema: []byte(`{"type":"object"}`)}}, Messages: []model.Message{
		{Role: model.User, Blocks: []model.Block{{Text: "One"}, {Text: "Two"}}},
		{Role: model.Assistant, Blocks: []model.Block{{ToolUse: &model.ToolUse{ID: "a", Name: "t", Input: []byte(`{"n":1}`)}}, {ToolUse: &model.ToolUse{ID: "b", Name: "t", Input: []byte(`{}`)}}}},
		{Role: model.User, Blocks: []model.Block{{ToolResult: &model.ToolResult{ID: "a", Text: "A"}}, {ToolResult: &model.ToolResult{ID: "b", Text: "B"}}}},
	}}
	sent, reply, failure := ask(t, request, 200, choice(`"tool_calls":[{"function":{"name":"t","arguments":"{\"n\": 9007199254740993}"}}]`, "stop"))
	for _, fragment := range []string{
		"/v1/chat/completions ", `"model":"small"`, `"temperature":0.000001`, `"max_tokens":9`, `"content":"One\n\nTwo"`, `"arguments":"{\"n\":1}"`,
		`{"role":"tool","content":"B","tool_call_id":"b"}`, `"parameters":{"type":"object"}`,
	} {
		if !strings.Contains(sent, fragment) {
			t.Errorf("%s lacks %s", sent, fragment)
		}
	}
	if uses := reply.ToolUses(); failure != nil || reply.Stop != model.UseTools || string(uses[0].Input) != `{"n":9007199254740993}` || uses[0].ID == "" || reply.Tokens.Total() != 10 {
		t.Errorf("got %+v, %v", reply, failure)
	}
}

func TestAForcedToolIsAskedForAsASchema(t *testing.T) {
	t.Parallel()
	request := model.Request{Force: "t", Tools: []model.Tool{{Name: "t", InputSchema: []byte(`{"type":"object"}`)}}}
	sent, reply, _ := ask(t, request, 200, choice(`"content":"{\"n\": 1}"`, "stop"))
	if uses := reply.ToolUses(); !strings.Contains(sent, `"schema":{"type":"object"}`) || strings.Contains(sent, `"tools"`) || len(uses) != 1 || uses[0].Name != "t" {
		t.Errorf("sent %s, and got %+v", sent, reply)
	}
}

func TestStopsAndFailures(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{200, choice(`"content":"Hi"`, "stop"), "end_turn"},
		{200, choice(`"tool_calls":[{"function":{"name":"t","arguments":"{}"}}]`, "length"), "max_tokens"},
		{200, choice(`"tool_calls":[{"function":{"name":"t","arguments":"{\"n\":"}}]`, "tool_calls"), "malformed_tool_use"},
		{200, choice(`"tool_calls":[{"function":{"name":"t","arguments":"\u0060\u0060\u0060\n{}\n\u0060\u0060\u0060"}}]`, "tool_calls"), "tool_use"},
		{200, `{"choices":[]}`, "lost model_unavailable"},
		{200, "<html>", "lost model_unavailable"},
		{429, "", "throttled model_throttled"},
		{503, `{"error":{"message":"Loading model"}}`, "unavailable model_unavailable"},
		{400, `{"error":{"message":"the request exceeds the available context size"}}`, "final context_window_exceeded"},
		{400, `{"error":{"message":"Please shorten it.","code":"context_length_exceeded"}}`, "final context_window_exceeded"},
		{400, `{"object":"error","message":"The decoder prompt (length 9000) is longer than the maximum model length of 8192."}`, "final context_window_exceeded"},
		{500, `{"error":"the input length exceeds the context length"}`, "final context_window_exceeded"},
		{429, `{"error":{"message":"Request too large for m on tokens per min (TPM): Limit 30000, Requested 40000."}}`, "final context_window_exceeded"},
		{404, "404 page not found", "final model_not_found"},
		{401, `{"error":{"message":"Bad key"}}`, "final model_access_denied"},
	} {
		_, reply, failure := ask(t, model.Request{}, c.status, c.body)
		got := string(reply.Stop)
		if failure != nil {
			got = string(failure.Kind) + " " + failure.Error.Code
		}
		if got != c.want {
			t.Errorf("%d %s gave %s, want %s", c.status, c.body, got, c.want)
		}
	}
}
