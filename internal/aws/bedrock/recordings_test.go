package bedrock_test

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"interlock/internal/aws/bedrock"
	"interlock/internal/domain/model"
	"interlock/internal/domain/reply"
	"interlock/internal/domain/run"
	"interlock/internal/test/testkit"
	"interlock/shared/fault"
)

type exchange struct {
	ID, Model string
	Status    int
	Headers   map[string]string
	Response  json.RawMessage
}

// play serves a recorded response to the real SDK client.
func (e exchange) play(t *testing.T) (model.Reply, *model.Failure) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for name, value := range e.Headers {
			w.Header().Set(name, value)
		}
		w.WriteHeader(e.Status)
		_, _ = w.Write(e.Response)
	}))
	defer server.Close()
	return bedrock.New(testkit.AWS(server.URL)).Converse(t.Context(), hello(e.Model))
}

// recorded reads a response without the SDK.
type recorded struct {
	StopReason string
	Usage      struct{ InputTokens, OutputTokens, CacheReadInputTokens, CacheWriteInputTokens int64 }
	Output     struct {
		Message struct {
			Content []struct {
				Text    string
				ToolUse *struct {
					ToolUseID, Name, Type string
					Input                 json.RawMessage
				}
				CitationsContent struct{ Content []struct{ Text string } }
				ReasoningContent *struct {
					ReasoningText   struct{ Text, Signature string }
					RedactedContent []byte
				}
			}
		}
	}
}

func (r recorded) reply() model.Reply {
	u := r.Usage
	want := model.Reply{Stop: model.Stop(r.StopReason), Tokens: model.Tokens{
		Input: u.InputTokens, Output: u.OutputTokens, CacheRead: u.CacheReadInputTokens, CacheWrite: u.CacheWriteInputTokens,
	}}
	for _, c := range r.Output.Message.Content {
		block := model.Block{Text: c.Text}
		for _, cited := range c.CitationsContent.Content {
			block.Text += cited.Text
		}
		if use := c.ToolUse; use != nil && use.Type != "server_tool_use" {
			block.ToolUse = &model.ToolUse{ID: use.ToolUseID, Name: use.Name, Input: use.Input}
		}
		if thought := c.ReasoningContent; thought != nil {
			block.Reasoning = &model.Reasoning{Text: thought.ReasoningText.Text, Signature: thought.ReasoningText.Signature, Redacted: thought.RedactedContent}
		}
		if block != (model.Block{}) {
			want.Blocks = append(want.Blocks, block)
		}
	}
	return want
}

func TestRecordedReplies(t *testing.T) {
	asValue := gocmp.Transformer("json", func(use model.ToolUse) []any { return []any{use.ID, use.Name, testkit.Decode[any](t, use.Input)} })
	outcomes := map[string]int{}
	for _, e := range testkit.Lines[exchange](t, testkit.Data(t, "converse-recordings/responses.jsonl")) {
		want := testkit.Decode[recorded](t, e.Response).reply()
		got, failure := e.play(t)
		if diff := gocmp.Diff(want, got, asValue); failure != nil || diff != "" {
			t.Errorf("%s: failure %+v, diff (-want +got):\n%s", e.ID, failure, diff)
		}
		wantFlaw := ""
		switch {
		case want.Stop == model.MaxTokens:
			wantFlaw = "max_tokens"
		case want.Stop == model.EndTurn && want.Text() == "":
			wantFlaw = "empty_reply"
		case want.Stop == model.EndTurn && strings.HasPrefix(want.Text(), " <think>"): // It is never closed.
			wantFlaw = "only_reasoning"
		}
		answer := reply.Reader{State: &run.State{}, Spec: run.Spec{Tools: []model.Tool{{Name: "any"}}}}.Read(got)
		if strings.Contains(answer.Text(), "<think") || (answer.Text() != want.Text()) != strings.Contains(want.Text(), "<think") {
			t.Errorf("%s: %q became %q", e.ID, want.Text(), answer.Text())
		}
		flaw := answer.Flaw
		if flaw != wantFlaw {
			t.Errorf("%s: the reply's flaw is %q, want %q", e.ID, flaw, wantFlaw)
		}
		outcomes[cmp.Or(flaw, string(got.Stop))]++
	}
	t.Log(outcomes)
	if len(outcomes) == 0 {
		t.Error("there were no recordings")
	}
}

func TestRecordedErrors(t *testing.T) {
	outcomes := map[string]int{}
	for _, e := range testkit.Lines[exchange](t, testkit.Data(t, "converse-recordings/errors.jsonl")) {
		category, code := fault.NotFound, "model_not_found"
		if e.Status == http.StatusForbidden {
			category, code = fault.Infrastructure, "model_access_denied"
		} else if strings.Contains(e.ID, "context_length") {
			category, code = fault.Validation, "context_window_exceeded"
		}
		if _, got := e.play(t); got == nil || got.Kind != model.Final || got.Error.Category != category || got.Error.Code != code {
			t.Errorf("%s: got %s, want %s %s", e.ID, testkit.Encode(t, got), category, code)
		}
		outcomes[code]++
	}
	t.Log(outcomes)
	if len(outcomes) == 0 {
		t.Error("there were no recordings")
	}
}
