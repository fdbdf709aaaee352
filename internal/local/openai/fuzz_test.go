package openai_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"interlock/internal/domain/model"
	"interlock/internal/local/openai"
)

func FuzzModelStream(f *testing.F) {
	f.Add(chunk(`"content":"One"`, "") + chunk(`"tool_calls":[{"index":0,"id":"a","function":{"name":"t","arguments":"{}"}}]`, "tool_calls") + "data: [DONE]\n\n")
	var body atomic.Pointer[string]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, *body.Load()) }))
	defer server.Close()
	client := openai.New(server.URL, "", "small")
	f.Fuzz(func(t *testing.T, stream string) {
		body.Store(&stream)
		reply, failure := client.Converse(t.Context(), model.Request{Model: openai.ID("small"), OnText: func(string) {}})
		if _, err := json.Marshal(reply); err != nil || (failure == nil) == (reply.Stop == "") {
			t.Fatalf("%q gave %+v and %+v, which cannot be stored or is neither (%v)", stream, reply, failure, err)
		}
	})
}
