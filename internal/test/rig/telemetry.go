package rig

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"interlock/functions/turn/telemetry"
	"interlock/internal/domain/views"
	"interlock/internal/domain/views/trace"
	"interlock/internal/test/testkit"
)

// Namespace is that of a rig's metrics.
const Namespace = "Interlock/rig"

// Datum is one value of a metric, under one of its sets of dimensions.
type Datum struct {
	// Series is a name, and for a dimension its label too: "ToolErrors" or "ToolErrors Tool=refund_payment".
	Series string
	Value  float64
}

// Metrics reads the log as CloudWatch would, by the rules of the embedded metric format.
func (r *Rig) Metrics() (data []Datum) {
	for line := range strings.Lines(r.MetricLog.String()) {
		members := testkit.Decode[map[string]json.RawMessage](r.t, []byte(line))
		for _, directive := range testkit.Decode[struct {
			CloudWatchMetrics []struct {
				Namespace  string
				Dimensions [][]string
				Metrics    []struct{ Name string }
			}
		}](r.t, members["_aws"]).CloudWatchMetrics {
			for _, dimensions := range directive.Dimensions {
				var labels string
				if len(dimensions) > 0 {
					labels = " " + strings.Join(dimensions, ",") + "=" + testkit.Decode[string](r.t, members[dimensions[0]])
				}
				if directive.Namespace != Namespace || strings.HasSuffix(labels, "=") {
					r.t.Errorf("CloudWatch would drop %s", line)
				}
				for _, m := range directive.Metrics {
					data = append(data, Datum{m.Name + labels, testkit.Decode[float64](r.t, members[m.Name])})
				}
			}
		}
	}
	return data
}

// WantSums requires the sum of each series.
func (r *Rig) WantSums(want map[string]float64) {
	r.t.Helper()
	sums := map[string]float64{}
	for _, datum := range r.Metrics() {
		sums[datum.Series] += datum.Value
	}
	for series, sum := range want {
		if sums[series] != sum {
			r.t.Errorf("the sum of %s is %v, want %v", series, sums[series], sum)
		}
	}
}

// Trace sends spans to a collector from now on.
func (r *Rig) Trace(url string) {
	reporting := telemetry.Config{Metrics: r.metrics, Client: http.DefaultClient, Service: "rig", Provider: "scripted", Now: r.Clock.Now, Log: r.log}
	if url != "" {
		reporting.URL = url + "/v1/traces"
	}
	r.reporter = telemetry.New(reporting)
}

// observe holds every test to reporting no span twice, whatever dies.
func (r *Rig) observe(spans []trace.Span) {
	for _, s := range spans {
		if _, twice := r.reported.LoadOrStore(fmt.Sprint(s.ID, s.End), true); twice {
			r.t.Errorf("%s of %s was reported twice", s.Name, s.RunID)
		}
	}
	r.reporter.Observe(spans)
}

// Bus keeps what is announced.
type Bus struct {
	Down  atomic.Bool
	mu    sync.Mutex
	items []views.Announcement
}

// Publish announces, unless the bus is down or the process is dead.
func (b *Bus) Publish(ctx context.Context, item views.Announcement) error {
	if b.Down.Load() || ctx.Err() != nil {
		return errors.New("the bus is unreachable")
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.items = append(b.items, item)
	return nil
}

// Items returns what was announced.
func (b *Bus) Items() []views.Announcement {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.items)
}
