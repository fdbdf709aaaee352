package converse

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Server answers on loopback. A request that breaks a rule gets a 400 and fails the test.
type Server struct {
	URL string
	t   testing.TB

	mu       sync.Mutex
	respond  func(Request) Response
	requests []Request
	guard    func(text string) (blocked, down bool)
	address  string
}

// Start returns a server that answers "Done." until it is given a script.
func Start(t testing.TB) *Server {
	s := &Server{t: t}
	s.Play()
	mux := http.NewServeMux()
	mux.HandleFunc("POST /model/{model}/converse", s.serve)
	mux.HandleFunc("POST /model/{model}/converse-stream", s.serve)
	mux.HandleFunc("POST /guardrail/{id}/version/{version}/apply", s.applyGuardrail)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Respond sets the function that answers.
func (s *Server) Respond(respond func(Request) Response) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.respond = respond
}

// Play gives each response to one request, in order, and then final answers.
func (s *Server) Play(script ...Response) {
	s.Respond(func(Request) (next Response) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if len(script) == 0 {
			return Say("Done.")
		}
		next, script = script[0], script[1:]
		return next
	})
}

// Follow answers by position in the conversation, so a prompt that is sent again gets the same step.
func (s *Server) Follow(script ...Response) {
	s.Respond(func(r Request) Response {
		if r.Step() >= len(script) {
			return Say("Done.")
		}
		return script[r.Step()]
	})
}

// Requests returns every request so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Last returns the latest request.
func (s *Server) Last() Request {
	requests := s.Requests()
	return requests[len(requests)-1]
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	request := Request{Model: r.PathValue("model"), Streams: strings.HasSuffix(r.URL.Path, "-stream")}
	err := json.NewDecoder(r.Body).Decode(&request)
	if err == nil {
		err = check(request)
	}
	response := Fail(http.StatusBadRequest, "ValidationException")
	if err != nil {
		s.t.Errorf("Converse would refuse this request: %v", err)
	} else {
		s.mu.Lock()
		s.requests = append(s.requests, request)
		respond := s.respond
		s.mu.Unlock()
		response = respond(request)
	}

	w.Header().Set("Content-Type", "application/json")
	if response.Status != 0 {
		w.Header().Set("X-Amzn-Errortype", response.ErrorType)
		w.WriteHeader(response.Status)
		_ = json.NewEncoder(w).Encode(map[string]string{"message": cmp.Or(response.Message, "a scripted error")})
		return
	}
	blocks := append([]Block{}, response.Content...)
	for i, block := range blocks {
		if block.Reasoning != nil && block.Reasoning.Signed != nil {
			text := block.Reasoning.Signed.Text
			blocks[i].Reasoning = &Reasoning{Signed: &Signed{Text: text, Signature: sign(request, len(request.Messages), text)}}
		}
	}
	if response.Usage == nil {
		response.Usage = map[string]int{"inputTokens": 100, "outputTokens": 10}
	}
	if request.Streams {
		response.Content = blocks
		Stream(w, response)
		return
	}
	_ = json.NewEncoder(w).Encode(struct {
		Output map[string]Message `json:"output"`
		Stop   string             `json:"stopReason"`
		Usage  map[string]int     `json:"usage"`
		Trace  json.RawMessage    `json:"trace,omitempty"`
	}{map[string]Message{"message": {Role: "assistant", Content: blocks}}, response.Stop, response.Usage, traceOf(request, response)})
}
