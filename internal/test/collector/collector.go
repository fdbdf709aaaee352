// Package collector stands in for an OTLP collector, and decodes what it is sent with OpenTelemetry's own definitions.
// It keeps to the limits that CloudWatch publishes for its traces endpoint.
package collector

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

const (
	maxRequestBytes = 5_000_000
	maxSpans        = 10_000
	maxSpanBytes    = 200_000
	maxGap          = 24 * time.Hour
	maxAge          = 14 * 24 * time.Hour
	maxLead         = 2 * time.Hour
)

// Server keeps every span that it accepts.
type Server struct {
	URL string
	// Now is optional. Without it, no span is too old or too new.
	Now func() time.Time
	t   testing.TB

	mu       sync.Mutex
	spans    []*otlp.Span
	refusals []int
}

// Start returns an empty collector.
func Start(t testing.TB) *Server {
	s := &Server{t: t}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Refuse answers the next request with a status.
func (s *Server) Refuse(status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusals = append(s.refusals, status)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var data otlp.TracesData
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // The sender ran out of time.
	}
	if err := proto.Unmarshal(body, &data); err != nil || r.URL.Path != "/v1/traces" || r.Header.Get("Content-Type") != "application/x-protobuf" {
		s.t.Errorf("the collector was sent something else, at %s: %v", r.URL.Path, err)
	}
	var sent []*otlp.Span
	for _, resource := range data.ResourceSpans {
		for _, scope := range resource.ScopeSpans {
			sent = append(sent, scope.Spans...)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.refusals) > 0 {
		w.WriteHeader(s.refusals[0])
		s.refusals = s.refusals[1:]
		return
	}
	if len(sent) == 0 || len(sent) > maxSpans || len(body) > maxRequestBytes || !s.timely(sent) {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	accepted := slices.DeleteFunc(sent, func(span *otlp.Span) bool { return proto.Size(span) > maxSpanBytes })
	s.spans = append(s.spans, accepted...)
	if rejected := len(sent) - len(accepted); rejected > 0 {
		_, _ = w.Write(partialSuccess(rejected, "span too large"))
	}
}

func (s *Server) timely(spans []*otlp.Span) bool {
	var starts []time.Time
	for _, span := range spans {
		starts = append(starts, time.Unix(0, int64(span.StartTimeUnixNano)))
	}
	first, last := slices.MinFunc(starts, time.Time.Compare), slices.MaxFunc(starts, time.Time.Compare)
	return last.Sub(first) <= maxGap && (s.Now == nil || (s.Now().Sub(first) <= maxAge && last.Sub(s.Now()) <= maxLead))
}

// partialSuccess is an ExportTraceServiceResponse.
func partialSuccess(rejected int, why string) []byte {
	partial := protowire.AppendVarint(protowire.AppendTag(nil, 1, protowire.VarintType), uint64(rejected))
	partial = protowire.AppendString(protowire.AppendTag(partial, 2, protowire.BytesType), why)
	return protowire.AppendBytes(protowire.AppendTag(nil, 1, protowire.BytesType), partial)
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
