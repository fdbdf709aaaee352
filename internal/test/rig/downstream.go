package rig

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"interlock/internal/domain/run"
	"interlock/internal/test/converse"
	"interlock/internal/test/testkit"
	"interlock/shared/tool"
	"interlock/shared/tool/standin"
)

// Function is a rig around one function's tools, which its support agent has and may call freely.
type Function struct {
	*Rig
	Sandbox *standin.Server

	mu        sync.Mutex
	intercept func(http.ResponseWriter, *http.Request) (handled bool)
	writes    []string
	asked     int
}

// NewFunction deploys a wiring, with settings as for Wire, on a sandbox. tools is a YAML list.
func NewFunction(t *testing.T, wiring tool.Wiring, open func(string) (*standin.Server, error), tools string, settings ...string) *Function {
	sandbox, err := open(t.TempDir())
	testkit.Must(t, err)
	f := &Function{Sandbox: sandbox}
	f.Rig = New(t, Config{Tools: Wire(t, wiring, http.HandlerFunc(f.serveDownstream), settings...), Files: Support(tools, "")})
	return f
}

func (f *Function) serveDownstream(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if r.Method != http.MethodGet {
		body, _ := io.ReadAll(r.Body)
		f.writes, r.Body = append(f.writes, string(body)), io.NopCloser(bytes.NewReader(body))
	}
	if f.intercept == nil || !f.intercept(w, r) {
		f.Sandbox.ServeHTTP(w, r)
	}
}

// Intercept sees each request to the sandbox first.
func (f *Function) Intercept(intercept func(http.ResponseWriter, *http.Request) (handled bool)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.intercept = intercept
}

// LoseResponses has the sandbox carry out every write, and its answer lost.
func (f *Function) LoseResponses() {
	f.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodGet {
			f.Sandbox.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		return false
	})
}

// Writes returns the body of each write that the tools have sent, whatever became of it.
func (f *Function) Writes() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return append([]string{}, f.writes...)
}

// Behind makes a request to the sandbox behind the tools' backs, as the user "someone".
func (f *Function) Behind(route, body string) string {
	method, path, _ := strings.Cut(route, " ")
	request, answer := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer someone")
	f.Sandbox.ServeHTTP(answer, request)
	return answer.Body.String()
}

// Ask has a caseworker's model make one call, in a run of its own.
func (f *Function) Ask(tool, arguments string) run.View {
	f.t.Helper()
	f.asked++
	f.Model.Play(converse.Call(converse.Use(tool, arguments)))
	request := Request(fmt.Sprint(f.asked))
	request.Actor.Roles = []string{"caseworker"}
	return f.Run(request)
}

// WantEffects requires what the sandbox has counted.
func (f *Function) WantEffects(want ...string) {
	f.t.Helper()
	if got := f.Sandbox.Effects(); fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		f.t.Fatalf("the sandbox has %q, want %q", got, want)
	}
}
