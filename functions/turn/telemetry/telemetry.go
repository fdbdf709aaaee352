// Package telemetry reports the spans that a worker ends: as metrics at once, and over OTLP in batches.
package telemetry

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"interlock/shared/metric"
	"interlock/shared/trace"
)

const (
	// sendAfter is the most that a worker's death can take out of a trace.
	sendAfter   = 5 * time.Second
	sendTimeout = time.Second
	// restFor spares every invocation the timeout while the collector is down.
	restFor = time.Minute
	// maxBatch keeps a request far inside CloudWatch's limits. Spans beyond it are dropped.
	maxBatch = 2000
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
	batch     []trace.Span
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
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cfg.URL == "" || now.Before(r.restUntil) {
		return
	}
	if r.batch = append(r.batch, spans[:min(len(spans), maxBatch-len(r.batch))]...); r.timer == nil {
		r.timer = time.AfterFunc(sendAfter, func() { r.Flush(context.Background()) })
	}
}

// Flush sends what has been observed. A failure is logged, and those spans are then only in the journal.
func (r *Reporter) Flush(ctx context.Context) {
	r.sending.Lock()
	defer r.sending.Unlock()
	spans := r.take()
	if len(spans) == 0 {
		return
	}
	if err := r.send(ctx, spans); err != nil {
		r.cfg.Log.Warn("spans not exported; interlock doctor says why", "run_id", spans[0].RunID, "spans", len(spans), "error", err)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.batch, r.restUntil = nil, r.cfg.Now().Add(restFor)
	}
}

func (r *Reporter) take() (spans []trace.Span) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.timer != nil {
		r.timer.Stop()
	}
	spans, r.batch, r.timer = r.batch, nil, nil
	return spans
}

func (r *Reporter) send(ctx context.Context, spans []trace.Span) error {
	timeout := sendTimeout
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, time.Until(deadline)/2) // An invocation that times out has its message redelivered.
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	body, err := r.cfg.encode(spans)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.cfg.URL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-protobuf")
	response, err := r.cfg.Client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err = io.Copy(io.Discard, response.Body); response.StatusCode != http.StatusOK {
		return errors.New("the collector answered " + response.Status)
	}
	return err
}
