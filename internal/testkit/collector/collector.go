// Package collector stands in for an OTLP collector, and decodes what it is sent with OpenTelemetry's own definitions.
package collector

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

// Server keeps every span.
type Server struct {
	URL string
	t   testing.TB

	mu    sync.Mutex
	spans []*otlp.Span
}

// Start returns an empty collector.
func Start(t testing.TB) *Server {
	s := &Server{t: t}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

func (s *Server) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	var data otlp.TracesData
	body, err := io.ReadAll(r.Body)
	if err = cmp.Or(err, proto.Unmarshal(body, &data)); err != nil || r.URL.Path != "/v1/traces" || r.Header.Get("Content-Type") != "application/x-protobuf" {
		s.t.Errorf("the collector was sent something else, at %s: %v", r.URL.Path, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, resource := range data.ResourceSpans {
		for _, scope := range resource.ScopeSpans {
			s.spans = append(s.spans, scope.Spans...)
		}
	}
}

// Spans returns those in a run's trace.
func (s *Server) Spans(runID string) []*otlp.Span {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.spans), func(span *otlp.Span) bool { return fmt.Sprintf("run_%x", span.TraceId) != runID })
}

// Names returns their names.
func (s *Server) Names(runID string) (names []string) {
	for _, span := range s.Spans(runID) {
		names = append(names, span.Name)
	}
	return names
}
