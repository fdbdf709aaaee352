package openai_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"interlock/internal/domain/model"
	"interlock/internal/local/openai"
	"interlock/shared/fault"
)

func serve(t *testing.T, name string, request model.Request, answer func(path, body string) (int, string)) *model.Failure {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body)
		status, body := answer(r.URL.Path, string(data))
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	defer server.Close()
	request.Model = openai.ID(name)
	_, failure := openai.New(server.URL+"/v1", "", name).Converse(t.Context(), request)
	return failure
}

func TestAReasoningModelIsAskedInItsOwnWay(t *testing.T) {
	t.Parallel()
	request := model.Request{MaxTokens: 9, Temperature: new(0.0), Tools: []model.Tool{{Name: "t", InputSchema: []byte(`{"type":"object"}`)}}}
	for _, name := range []string{"o3-mini", "gpt-5", "gpt-6-sol", "a-deployment"} {
		failure := serve(t, name, request, func(_, body string) (int, string) {
			if !strings.Contains(body, `"max_completion_tokens":9`) || strings.Contains(body, `"max_tokens"`) || strings.Contains(body, `"temperature"`) {
				return http.StatusBadRequest, `{"error":{"message":"Use 'max_completion_tokens' instead.","param":"max_tokens","code":"unsupported_parameter"}}`
			}
			return http.StatusOK, choice(`"content":"Hi"`, "stop")
		})
		if failure != nil {
			t.Errorf("%s: %v", name, failure.Error)
		}
	}
}

func counted(fingerprint string, tokens int) string {
	return fmt.Sprintf(`{"system_fingerprint":%q,"choices":[{"message":{"content":"Hi"},"finish_reason":"stop"}],"usage":{"prompt_tokens":%d}}`, fingerprint, tokens)
}

func TestAReplyToAPromptThatWasCutIsAnOverflow(t *testing.T) {
	t.Parallel()
	request := model.Request{Messages: []model.Message{
		{Role: model.User, Blocks: []model.Block{{Text: strings.Repeat("word ", 5000)}}},
		{Role: model.Assistant, Blocks: []model.Block{{ToolUse: &model.ToolUse{ID: "a", Name: "t", Input: []byte(`{"n":1}`)}}}},
		{Role: model.User, Blocks: []model.Block{{ToolResult: &model.ToolResult{ID: "a", Text: "A"}}}},
	}}
	for name, c := range map[string]struct {
		answer string
		native int
		cut    bool
	}{
		"fewer tokens than words":  {counted("", 4096), 0, true},
		"enough tokens":            {counted("", 5100), 0, false},
		"no count":                 {counted("", 0), 0, false},
		"Ollama says that it fits": {counted("fp_ollama", 5100), http.StatusOK, false},
		"Ollama says that it cut":  {counted("fp_ollama", 5100), http.StatusBadRequest, true},
		"a proxy hides Ollama":     {counted("fp_ollama", 5100), http.StatusNotFound, false},
	} {
		failure := serve(t, "small", request, func(path, body string) (int, string) {
			switch {
			case path == "/v1/chat/completions":
				return http.StatusOK, c.answer
			case c.native == 0 || path != "/api/chat" || !strings.Contains(body, `"truncate":false`) || !strings.Contains(body, `"arguments":{"n":1}`):
				t.Errorf("%s: %s was sent %.200s", name, path, body)
			case c.native == http.StatusBadRequest:
				return c.native, `{"error":"the input length exceeds the context length"}`
			}
			return max(c.native, http.StatusOK), "{}"
		})
		if (failure != nil) != c.cut || c.cut && failure.Error.Code != fault.CodeContextOverflow {
			t.Errorf("%s gave %+v", name, failure)
		}
	}
}

func TestOllamaIsNotSentAPromptThatItWouldCut(t *testing.T) {
	t.Parallel()
	var paths []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		paths = append(paths, r.URL.Path)
		if r.URL.Path == "/api/chat" {
			http.Error(w, `{"error":"the input length exceeds the context length"}`, http.StatusBadRequest)
			return
		}
		_, _ = io.WriteString(w, counted("fp_ollama", 24))
	}))
	adapter := openai.New(server.URL+"/v1", "", "small")
	for range 2 {
		if _, failure := adapter.Converse(t.Context(), model.Request{Model: openai.ID("small")}); failure == nil || failure.Error.Code != fault.CodeContextOverflow {
			t.Errorf("got %+v", failure)
		}
	}
	server.Close()
	if got := strings.Join(paths, " "); got != "/v1/chat/completions /api/chat /api/chat" {
		t.Errorf("it was sent %s", got)
	}
}
