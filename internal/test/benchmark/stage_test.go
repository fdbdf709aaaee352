//go:build bench

// Package benchmark measures what Interlock costs beside the model. Run it with `make bench`, on Linux.
package benchmark

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"interlock/internal/local/process"
	"interlock/internal/test/benchmark/shop"
	"interlock/internal/test/converse"
	"interlock/internal/test/emulation"
	"interlock/internal/test/testkit"
)

// task is so many calls of one tool, and then an answer.
type task struct {
	// agent means something only to Interlock.
	agent, tool string
	steps       int
}

// take is one task in progress, and what the stage has seen of it.
type take struct {
	id string
	task
	// asked hears of each request to the model, and charged of each charge, before the answer goes.
	asked   func(step, bytes int)
	charged func()

	requests, charges, awsRequests, commits, committedBytes int
}

// stage is all that every side talks to, on loopback: a scripted Converse server, a shop that takes
// no idempotency key, Interlock's tool functions, and ministack for the rest of AWS.
type stage struct {
	url       string
	functions map[string]*process.Function

	mu   sync.Mutex
	take *take
}

func newStage(t *testing.T) *stage {
	s, mux, aws := &stage{take: &take{}}, http.NewServeMux(), emulation.Start(t)
	mux.HandleFunc("POST /model/{model}/converse-stream", s.converse)
	mux.HandleFunc("POST /charges", s.charge)
	mux.HandleFunc("POST /2015-03-31/functions/{name}/invocations", s.invoke)
	mux.HandleFunc("POST /v1/traces", func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) })
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if _, operation, _ := strings.Cut(r.Header.Get("X-Amz-Target"), "."); slices.Contains([]string{"TransactWriteItems", "PutItem", "DeleteItem"}, operation) {
			s.countCommit(t, r)
		}
		s.mu.Lock()
		s.take.awsRequests++
		s.mu.Unlock()
		aws.ServeHTTP(w, r)
	})
	server := httptest.NewUnstartedServer(mux)
	server.Config.Protocols = new(http.Protocols)
	server.Config.Protocols.SetHTTP1(true)
	server.Config.Protocols.SetUnencryptedHTTP2(true) // The JavaScript SDK speaks nothing else to Bedrock.
	server.Start()
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *stage) begin(next *take) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.take = next
}

func (s *stage) converse(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // A short one is a dead worker's.
	step := bytes.Count(body, []byte(`"toolResult"`))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.take.requests++
	s.take.asked(step, len(body))
	content, stop := `{"text":"Done."}`, "end_turn"
	if step < s.take.steps {
		content, stop = fmt.Sprintf(`{"toolUse":{"toolUseId":"use_%d","name":%q,"input":{"item":"%.8s-%d"}}}`, s.take.requests, s.take.tool, s.take.id, step), "tool_use"
	}
	var block converse.Block
	_ = json.Unmarshal([]byte(content), &block) // It is written just above.
	converse.Stream(w, converse.Response{Stop: stop, Content: []converse.Block{block}, Usage: map[string]int{"inputTokens": 100, "outputTokens": 10, "totalTokens": 110}})
}

func (s *stage) charge(w http.ResponseWriter, _ *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.take.charges++
	if s.take.charged != nil {
		s.take.charged()
	}
	_, _ = io.WriteString(w, shop.Filler("charged"))
}

func (s *stage) invoke(w http.ResponseWriter, r *http.Request) {
	payload, err := io.ReadAll(r.Body)
	if err == nil { // A function outlives its caller.
		payload, err = s.functions[strings.TrimPrefix(r.PathValue("name"), functionPrefix)].Invoke(context.WithoutCancel(r.Context()), payload)
	}
	if err != nil {
		w.Header().Set("X-Amz-Function-Error", "Unhandled")
	}
	_, _ = w.Write(payload)
}

// toolsCPU is what the tool functions have used.
func (s *stage) toolsCPU(t *testing.T) (total time.Duration) {
	for _, function := range s.functions {
		_, _ = function.Invoke(t.Context(), []byte("{}")) // It is refused, by a function that has started.
		total += cpu(t, function.PID())
	}
	return total
}

func (s *stage) countCommit(t *testing.T, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // The emulator refuses one that was cut short.
	r.Body = io.NopCloser(bytes.NewReader(body))
	type put struct {
		Item map[string]struct {
			S string
			B []byte
		}
	}
	commit := testkit.Decode[struct {
		put
		TransactItems []struct{ Put put }
	}](t, body)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.take.commits++
	for _, action := range append(commit.TransactItems, struct{ Put put }{commit.put}) {
		for name, v := range action.Put.Item {
			s.take.committedBytes += len(name) + len(v.S) + len(v.B)
		}
	}
}
