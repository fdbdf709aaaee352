// Package metric writes CloudWatch metrics as log lines, in the embedded metric format.
package metric

import (
	"context"
	"log/slog"
	"time"
)

// Unit is one of CloudWatch's.
type Unit string

// The units. CloudWatch has none for money.
const (
	Count        Unit = "Count"
	Milliseconds Unit = "Milliseconds"
	Dollars      Unit = "None"
)

// Value is one measurement.
type Value struct {
	Name  string  `json:"Name"`
	Unit  Unit    `json:"Unit"`
	Value float64 `json:"-"`
}

// Of is a count.
func Of[N int | int64](name string, n N) Value { return Value{name, Count, float64(n)} }

// Flag is 1 or 0, so that its average is a rate.
func Flag(name string, set bool) Value {
	if set {
		return Of(name, 1)
	}
	return Of(name, 0)
}

// Took is a duration.
func Took(name string, d time.Duration) Value {
	return Value{name, Milliseconds, float64(d) / float64(time.Millisecond)}
}

// Cost is an amount in millionths of a dollar.
func Cost(name string, microUSD int64) Value { return Value{name, Dollars, float64(microUSD) / 1e6} }

// Record is values that are counted for the whole stack and, if it has one, by a dimension.
type Record struct {
	// Each Label of a Dimension is billed as a metric of its own, so there must be few.
	Dimension, Label string
	// RunID is for finding the line in the logs.
	RunID  string
	Values []Value
}

// Sink is where metrics go. The zero value drops them.
type Sink struct {
	Log       *slog.Logger
	Namespace string
}

type directive struct {
	Namespace  string
	Dimensions [][]string
	Metrics    []Value
}

type metadata struct {
	Timestamp         int64
	CloudWatchMetrics []directive
}

// Count emits one occurrence of something.
func (s Sink) Count(at time.Time, runID, name string) {
	s.Emit(at, Record{RunID: runID, Values: []Value{Of(name, 1)}})
}

// Emit writes one line, which needs a JSON handler.
func (s Sink) Emit(at time.Time, r Record) {
	if s.Namespace == "" || len(r.Values) == 0 {
		return
	}
	d, attrs := directive{s.Namespace, [][]string{{}}, r.Values}, make([]slog.Attr, 0, len(r.Values)+3)
	if r.Dimension != "" {
		d.Dimensions, attrs = append(d.Dimensions, []string{r.Dimension}), append(attrs, slog.String(r.Dimension, r.Label))
	}
	if r.RunID != "" {
		attrs = append(attrs, slog.String("run_id", r.RunID))
	}
	for _, v := range r.Values {
		attrs = append(attrs, slog.Float64(v.Name, v.Value))
	}
	s.Log.LogAttrs(context.Background(), slog.LevelInfo, "metrics", append(attrs, slog.Any("_aws", metadata{at.UnixMilli(), []directive{d}}))...)
}
