package telemetry

import (
	"encoding/hex"
	"strings"
	"time"

	common "go.opentelemetry.io/proto/otlp/common/v1"
	resource "go.opentelemetry.io/proto/otlp/resource/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"interlock/internal/domain/views/trace"
)

// encode returns the body of an OTLP export request, which on the wire is the same as TracesData.
func (cfg Config) encode(spans []*otlp.Span) ([]byte, error) {
	scope := &otlp.ScopeSpans{Scope: &common.InstrumentationScope{Name: "interlock"}, Spans: spans}
	var service attributes
	service.text("service.name", cfg.Service)
	return proto.Marshal(&otlp.TracesData{ResourceSpans: []*otlp.ResourceSpans{{
		Resource: &resource.Resource{Attributes: service}, ScopeSpans: []*otlp.ScopeSpans{scope},
	}}})
}

// span starts no sooner than earliest. If it really did, an attribute says when.
func (cfg Config) span(s trace.Span, earliest time.Time) *otlp.Span {
	described := cfg.describe(s)
	if s.Start.Before(earliest) {
		described.text("interlock.started_at", s.Start.UTC().Format(time.RFC3339Nano))
		s.Start = earliest
		if s.End.Before(earliest) {
			s.End = earliest
		}
	}
	span := &otlp.Span{
		TraceId: id(trace.ID(s.RunID)), SpanId: id(s.ID), ParentSpanId: id(s.Parent), Name: s.Name, Kind: kindOf(s.Kind),
		StartTimeUnixNano: uint64(s.Start.UnixNano()), EndTimeUnixNano: uint64(s.End.UnixNano()), Attributes: described,
	}
	if s.Code != "" {
		span.Status = &otlp.Status{Code: otlp.Status_STATUS_CODE_ERROR}
	}
	if parent, _, _ := strings.Cut(s.DelegatedBy, "/"); parent != "" && s.Kind == trace.Run {
		span.Links = []*otlp.Span_Link{{TraceId: id(trace.ID(parent)), SpanId: id(trace.CallID(s.DelegatedBy))}}
	}
	return span
}

func id(text string) []byte {
	raw, _ := hex.DecodeString(text) // It is a digest.
	return raw
}

func kindOf(kind trace.Kind) otlp.Span_SpanKind {
	switch kind {
	case trace.Run, trace.Request:
		return otlp.Span_SPAN_KIND_SERVER
	case trace.Queue:
		return otlp.Span_SPAN_KIND_CONSUMER
	case trace.Model, trace.Attempt:
		return otlp.Span_SPAN_KIND_CLIENT
	default:
		return otlp.Span_SPAN_KIND_INTERNAL
	}
}

// describe follows OpenTelemetry's GenAI conventions, version 1.41.
func (cfg Config) describe(s trace.Span) (a attributes) {
	a.text("interlock.run.id", s.RunID)
	a.text("interlock.tenant", s.Tenant)
	a.text("interlock.outcome", s.Outcome)
	a.text("interlock.ref", s.Ref)
	a.list("interlock.rules", s.Rules...)
	a.text("error.type", s.Code)
	a.text("gen_ai.agent.name", s.Agent)
	a.text("gen_ai.conversation.id", s.Conversation)
	a.text("gen_ai.tool.name", s.Tool)
	a.text("gen_ai.tool.call.id", s.CallName)
	if s.Kind != trace.Run && s.Kind != trace.Model && s.Kind != trace.Call {
		return a
	}
	operation, _, _ := strings.Cut(s.Name, " ")
	a.text("gen_ai.operation.name", operation)
	a.number("interlock.cost_micro_usd", s.Usage.CostMicroUSD)
	if s.Kind == trace.Call {
		return a
	}
	a.text("gen_ai.provider.name", cfg.Provider)
	a.text("gen_ai.request.model", s.ModelID)
	a.text("interlock.prompt.version", s.PromptVersion)
	a.number("gen_ai.usage.input_tokens", s.Usage.Input+s.Usage.CacheRead+s.Usage.CacheWrite) // Unlike Bedrock's, this includes cached tokens.
	a.number("gen_ai.usage.output_tokens", s.Usage.Output)
	a.number("gen_ai.usage.cache_read.input_tokens", s.Usage.CacheRead)
	a.number("gen_ai.usage.cache_creation.input_tokens", s.Usage.CacheWrite)
	if s.Kind == trace.Model && s.Outcome != "" {
		a.list("gen_ai.response.finish_reasons", s.Outcome)
	}
	return a
}

// attributes leaves out empty text and empty lists.
type attributes []*common.KeyValue

func textValue(text string) *common.AnyValue {
	return &common.AnyValue{Value: &common.AnyValue_StringValue{StringValue: text}}
}

func (a *attributes) text(key, value string) {
	if value != "" {
		*a = append(*a, &common.KeyValue{Key: key, Value: textValue(value)})
	}
}

func (a *attributes) number(key string, value int64) {
	*a = append(*a, &common.KeyValue{Key: key, Value: &common.AnyValue{Value: &common.AnyValue_IntValue{IntValue: value}}})
}

func (a *attributes) list(key string, values ...string) {
	array := &common.ArrayValue{}
	for _, value := range values {
		array.Values = append(array.Values, textValue(value))
	}
	if len(values) > 0 {
		*a = append(*a, &common.KeyValue{Key: key, Value: &common.AnyValue{Value: &common.AnyValue_ArrayValue{ArrayValue: array}}})
	}
}
