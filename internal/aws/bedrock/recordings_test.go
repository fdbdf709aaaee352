package bedrock_test

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"interlock/internal/aws/bedrock"
	"interlock/internal/domain/model"
	"interlock/internal/domain/reply"
	"interlock/internal/domain/run"
	"interlock/internal/test/converse"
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

// The recordings hold no streams, so each reply is cut up here and framed as ConverseStream's API model says.
func TestRecordedRepliesDecodeTheSameWhenStreamed(t *testing.T) {
	t.Parallel()
	asStored := gocmp.Transformer("json", model.AsStored)
	var next atomic.Pointer[converse.Response]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		converse.Stream(w, *next.Load())
	}))
	defer server.Close()
	streams, stride := 0, testkit.Stride(t)
	for i, e := range testkit.Lines[exchange](t, testkit.Data(t, "converse-recordings/responses.jsonl")) {
		want, _ := e.play(t)
		response := testkit.Decode[recorded](t, e.Response).response()
		for j, size := range []int{1, 2, 3, 5, 8, 13, 64, 1000, 1 << 20, 4 + i} {
			if (i+j)%stride != 0 {
				continue
			}
			next.Store(new(response.Streamed(size, nil)))
			got, heard, failure := stream(t, server.URL, hello(e.Model))
			if diff := gocmp.Diff(want, got, asStored); failure != nil || diff != "" || heard != want.Text() {
				t.Errorf("%s in chunks of %d: heard %q, failure %+v, diff (-want +got):\n%s", e.ID, size, heard, failure, diff)
			}
			streams++
		}
	}
	t.Log(streams, "streams")
	if streams == 0 {
		t.Error("there were no recordings")
	}
}

func (r recorded) response() converse.Response {
	u := r.Usage
	response := converse.Response{Stop: r.StopReason, Usage: map[string]int{
		"inputTokens": int(u.InputTokens), "outputTokens": int(u.OutputTokens), "cacheReadInputTokens": int(u.CacheReadInputTokens), "cacheWriteInputTokens": int(u.CacheWriteInputTokens),
	}}
	for _, c := range r.Output.Message.Content {
		for _, cited := range c.CitationsContent.Content {
			c.Text += cited.Text
		}
		block := converse.Text(c.Text)
		switch use, thought := c.ToolUse, c.ReasoningContent; {
		case use != nil:
			block = converse.Block{ToolUse: &converse.ToolUse{ID: use.ToolUseID, Name: use.Name, Type: use.Type, Input: use.Input}}
		case thought != nil && thought.RedactedContent != nil:
			block = converse.Block{Reasoning: &converse.Reasoning{Redacted: thought.RedactedContent}}
		case thought != nil:
			block = converse.Block{Reasoning: &converse.Reasoning{Signed: new(converse.Signed(thought.ReasoningText))}}
		}
		response.Content = append(response.Content, block)
	}
	return response
}
