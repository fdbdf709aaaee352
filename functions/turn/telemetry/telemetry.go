// Package telemetry reports the spans that a worker ends: as metrics at once, and over OTLP in batches.
package telemetry

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"interlock/internal/base/metric"
	"interlock/internal/domain/views/trace"
)

const (
	// sendAfter is the most that a worker's death can take out of a trace.
	sendAfter   = 5 * time.Second
	sendTimeout = time.Second
	// restFor spares every invocation the timeout while the collector is down.
	restFor = time.Minute
	// maxBacklog bounds the memory that spans take while it is.
	maxBacklog = 10_000
)

// Config is every effect that reporting has.
type Config struct {
	Metrics metric.Sink
	// URL takes OTLP over HTTP. Without one, no span is sent.
	URL    string
	Client *http.Client
	// Service names the stack, and Provider whoever serves its models.
	Service, Provider string
	Now               func() time.Time
	Log               *slog.Logger
}

// Reporter is safe for concurrent use.
type Reporter struct {
	cfg Config
	// sending is held through a request, so that Flush also waits for one that the timer began.
	sending sync.Mutex

	mu        sync.Mutex
	backlog   []trace.Span
	timer     *time.Timer
	restUntil time.Time
}

// New returns a reporter.
func New(cfg Config) *Reporter { return &Reporter{cfg: cfg} }

// Observe takes spans that have ended. It never waits for the network.
func (r *Reporter) Observe(spans []trace.Span) {
	now := r.cfg.Now()
	for _, s := range spans {
		for _, record := range measure(s) {
			r.cfg.Metrics.Emit(now, record)
		}
	}
	if r.cfg.URL == "" {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.keep(spans)
	if r.timer == nil {
		r.timer = time.AfterFunc(sendAfter, func() { r.Flush(context.Background()) })
	}
}

// keep needs mu.
func (r *Reporter) keep(spans []trace.Span) {
	room := min(len(spans), maxBacklog-len(r.backlog))
	r.backlog = append(r.backlog, spans[:room]...)
	if room < len(spans) {
		r.cfg.Log.Warn("spans dropped, since too many are waiting for the collector", "run_id", spans[room].RunID, "spans", len(spans)-room)
	}
}

// Flush sends what has been observed. What a passing failure leaves unsent waits for the first flush after a rest.
func (r *Reporter) Flush(ctx context.Context) {
	r.sending.Lock()
	defer r.sending.Unlock()
	batches := r.cfg.batches(r.take(), r.cfg.Now())
	timeout := sendTimeout
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, time.Until(deadline)/2) // An invocation that times out has its message redelivered.
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for i, b := range batches {
		part, err := r.cfg.send(ctx, b)
		if part.rejected > 0 {
			r.cfg.Log.Warn("spans rejected by the collector", "run_id", b.spans[0].RunID, "spans", part.rejected, "error", part.why)
		}
		if err == nil {
			continue
		}
		r.cfg.Log.Warn("spans not exported; interlock doctor says why", "run_id", b.spans[0].RunID, "spans", len(b.spans), "error", err)
		if _, final := errors.AsType[refusal](err); !final {
			r.rest(batches[i:])
			return
		}
		r.rest(nil)
	}
}

// take gives nothing during a rest.
func (r *Reporter) take() (spans []trace.Span) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.timer != nil {
		r.timer.Stop()
		r.timer = nil
	}
	if r.cfg.Now().Before(r.restUntil) {
		return nil
	}
	spans, r.backlog = r.backlog, nil
	return spans
}

func (r *Reporter) rest(unsent []*batch) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.restUntil = r.cfg.Now().Add(restFor)
	for _, b := range unsent {
		r.keep(b.spans)
	}
}
