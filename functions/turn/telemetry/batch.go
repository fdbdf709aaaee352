package telemetry

import (
	"slices"
	"time"

	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"interlock/internal/domain/views/trace"
)

// CloudWatch refuses a whole request that has over 10,000 spans or 5 MB, spans over 24 hours apart, or one over 14 days old.
const (
	maxBatchSpans = 1000
	maxBatchBytes = 1 << 20
	maxSpread     = 24 * time.Hour
	maxAge        = 14*24*time.Hour - time.Hour
)

// batch is the spans of one request, and each one's wire form.
type batch struct {
	spans   []trace.Span
	encoded []*otlp.Span
	extent
}

// extent is what some spans take up of a request's limits.
type extent struct {
	count, bytes int
	from, to     uint64
	// long spans count only by their starts. The limits do not say whether that is right, so they go with no other.
	long bool
}

func extentOf(span *otlp.Span) extent {
	e := extent{count: 1, bytes: proto.Size(span), from: span.StartTimeUnixNano, to: max(span.StartTimeUnixNano, span.EndTimeUnixNano)}
	if e.to-e.from > uint64(maxSpread) {
		e.to, e.long = e.from, true
	}
	return e
}

func (e extent) plus(other extent) extent {
	return extent{count: e.count + other.count, bytes: e.bytes + other.bytes, from: min(e.from, other.from), to: max(e.to, other.to), long: e.long}
}

func (e extent) fits() bool {
	return e.count <= maxBatchSpans && e.bytes <= maxBatchBytes && e.to-e.from <= uint64(maxSpread)
}

// batches puts each span in the first request that has room for it.
func (cfg Config) batches(spans []trace.Span, now time.Time) (all []*batch) {
	for _, s := range spans {
		encoded := cfg.span(s, now.Add(-maxAge))
		e := extentOf(encoded)
		i := slices.IndexFunc(all, func(b *batch) bool { return b.long == e.long && b.plus(e).fits() })
		if i < 0 {
			all = append(all, &batch{spans: []trace.Span{s}, encoded: []*otlp.Span{encoded}, extent: e})
			continue
		}
		b := all[i]
		b.spans, b.encoded, b.extent = append(b.spans, s), append(b.encoded, encoded), b.plus(e)
	}
	return all
}
