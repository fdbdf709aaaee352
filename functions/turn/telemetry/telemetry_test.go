package telemetry_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"interlock/functions/turn/telemetry"
	"interlock/internal/domain/views/trace"
	"interlock/internal/local/clock"
	"interlock/internal/test/collector"
)

const (
	runID = "run_0123456789abcdef0123456789abcdef"
	day   = 24 * time.Hour
)

type export struct {
	*telemetry.Reporter
	t         *testing.T
	collector *collector.Server
	clock     clock.Clock
	log       strings.Builder
}

func start(t *testing.T) *export {
	e := &export{t: t, collector: collector.Start(t)}
	e.collector.Now = e.clock.Now
	e.Reporter = telemetry.New(telemetry.Config{
		URL: e.collector.URL + "/v1/traces", Client: http.DefaultClient, Now: e.clock.Now, Log: slog.New(slog.NewTextHandler(&e.log, nil)),
	})
	return e
}

// span has just ended.
func (e *export) span(name string, took time.Duration) trace.Span {
	now := e.clock.Now()
	return trace.Span{Subject: trace.Subject{RunID: runID}, ID: trace.CallID(name), Kind: trace.Hold, Name: name, Start: now.Add(-took), End: now, Closed: 1}
}

func (e *export) send(spans ...trace.Span) {
	e.Observe(spans)
	e.Flush(e.t.Context())
}

func (e *export) want(names ...string) {
	e.t.Helper()
	if got := slices.Sorted(slices.Values(e.collector.Names(runID))); !slices.Equal(got, names) {
		e.t.Errorf("the collector has %q, want %q; the log has %q", got, names, e.log.String())
	}
}

func TestAnOldSpanSpoilsNoOther(t *testing.T) {
	t.Parallel()
	e := start(t)
	took := map[string]time.Duration{"a": time.Second, "b": day - time.Second, "c": day + time.Second, "d": 3 * day, "e": 13 * day, "f": 15 * day, "g": 400 * day}
	var spans []trace.Span
	for name, duration := range took {
		spans = append(spans, e.span(name, duration))
	}
	e.send(spans...)
	e.want("a", "b", "c", "d", "e", "f", "g")
	for _, s := range e.collector.Spans(runID) {
		started := time.Unix(0, int64(s.StartTimeUnixNano))
		for _, attribute := range s.Attributes {
			if attribute.Key == "interlock.started_at" {
				started, _ = time.Parse(time.RFC3339Nano, attribute.Value.GetStringValue())
			}
		}
		if got := time.Unix(0, int64(s.EndTimeUnixNano)).Sub(started); got != took[s.Name] {
			t.Errorf("%s took %s, want %s", s.Name, got, took[s.Name])
		}
	}
}

func TestABurstIsSentWhole(t *testing.T) {
	t.Parallel()
	for count, rules := range map[int]int{5000: 0, 40: 1500} { // The second is over 5 MB.
		e := start(t)
		spans := make([]trace.Span, count)
		for i := range spans {
			spans[i] = e.span(fmt.Sprint(i), time.Second)
			spans[i].Rules = slices.Repeat([]string{strings.Repeat("r", 100)}, rules)
		}
		e.send(spans...)
		for range 20 { // What a slow machine does not send in a second is kept for later.
			e.clock.Skip(time.Minute)
			e.Flush(t.Context())
		}
		if got := len(slices.Compact(slices.Sorted(slices.Values(e.collector.Names(runID))))); got != count {
			t.Errorf("the collector has %d of %d; the log has %q", got, count, e.log.String())
		}
	}
}

func TestAPartialSuccessIsLoggedAndNotResent(t *testing.T) {
	t.Parallel()
	e := start(t)
	e.send(e.span("a", time.Second), e.span(strings.Repeat("b", 300_000), time.Second))
	e.send(e.span("c", time.Second))
	e.want("a", "c")
	if log := e.log.String(); !strings.Contains(log, "spans=1 ") || !strings.Contains(log, "span too large") {
		t.Errorf("the log has %q", log)
	}
}

func TestSpansOutlastAnOutage(t *testing.T) {
	t.Parallel()
	for status, want := range map[int][]string{503: {"a", "b", "c"}, 429: {"a", "b", "c"}, 400: {"b", "c"}} {
		e := start(t)
		e.collector.Refuse(status)
		e.send(e.span("a", time.Second))
		e.send(e.span("b", time.Second))
		e.want()
		e.clock.Skip(2 * day)
		e.send(e.span("c", time.Second))
		e.want(want...)
	}
}

func TestWhatDoesNotFitInTheBacklogIsLogged(t *testing.T) {
	t.Parallel()
	e := start(t)
	e.collector.Refuse(503)
	e.send(e.span("a", time.Second))
	e.send(slices.Repeat([]trace.Span{e.span("b", time.Second)}, 10_006)...)
	if log := e.log.String(); !strings.Contains(log, "spans dropped") || !strings.Contains(log, "spans=7") {
		t.Errorf("the log has %q", log)
	}
}
