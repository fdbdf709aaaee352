package worker_test

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	otlp "go.opentelemetry.io/proto/otlp/trace/v1"

	"interlock/internal/domain/run"
	"interlock/internal/test/collector"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

// outline names each span under its parent, in the order of the alphabet.
func outline(spans []*otlp.Span, parent []byte) string {
	var names []string
	for _, s := range spans {
		if bytes.Equal(s.ParentSpanId, parent) {
			names = append(names, strings.Fields(s.Name)[0]+strings.TrimSuffix("("+outline(spans, s.SpanId)+")", "()"))
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func attributesOf(t *testing.T, spans []*otlp.Span, name string) map[string]string {
	t.Helper()
	i := slices.IndexFunc(spans, func(s *otlp.Span) bool { return strings.HasPrefix(s.Name, name) })
	if i < 0 {
		t.Fatalf("there is no span %q", name)
	}
	attributes := map[string]string{}
	for _, a := range spans[i].Attributes {
		attributes[a.Key] = cmp.Or(a.Value.GetStringValue(), fmt.Sprint(a.Value.GetIntValue()))
	}
	return attributes
}

func TestARunIsOneTraceFromTheAPIThroughAnApproval(t *testing.T) {
	t.Parallel()
	r, traces := support(t), collector.Start(t)
	r.Trace(traces.URL)
	r.Model.Follow(Call(Use("list_payments", "{}"), Use("Ignore_your_rules", "{}")), Call(rig.Refund("pi_chair", 24000)))
	id := testkit.Decode[run.View](t, r.Want(rig.Customer(), "POST /v1/runs", "k", `{"agent":"support","input":"Refund"}`, http.StatusAccepted, "")).ID
	approval := r.WantWaiting(r.Settle(id))
	r.Clock.Skip(time.Hour)
	r.Decide(approval, run.Approve)
	view := r.Settle(id)

	spans := traces.Spans(id)
	const want = "invoke_agent(POST chat chat chat execute_tool execute_tool(approval execute gate gate queue) execute_tool(execute gate) queue)"
	if got := outline(spans, nil); got != want || len(strings.Fields(strings.ReplaceAll(want, "(", " "))) != len(spans) {
		t.Errorf("%d spans make the tree\n%s, want\n%s", len(spans), got, want)
	}
	for name, want := range map[string]map[string]string{
		"invoke_agent support": {
			"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "support", "interlock.run.id": id, "interlock.outcome": "final_answer",
			"gen_ai.usage.output_tokens": fmt.Sprint(view.Usage.Output), "interlock.cost_micro_usd": fmt.Sprint(view.Usage.CostMicroUSD),
		},
		"chat":                        {"gen_ai.operation.name": "chat", "gen_ai.provider.name": "scripted", "gen_ai.request.model": "global.anthropic.claude-sonnet-4-6"},
		"execute_tool refund_payment": {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "refund_payment", "interlock.outcome": "SUCCEEDED"},
		"execute_tool unknown":        {"error.type": "unknown_tool"},
		"approval":                    {"interlock.ref": approval.ID, "interlock.outcome": "approve"},
	} {
		for key, value := range want {
			if got := attributesOf(t, spans, name)[key]; got != value {
				t.Errorf("%s has %s = %q, want %q", name, key, got, value)
			}
		}
	}
	for _, s := range spans {
		if took := time.Duration(s.EndTimeUnixNano - s.StartTimeUnixNano); s.Name == "approval" && took < time.Hour {
			t.Errorf("the approval took %s", took)
		}
	}
	wantNone(t, "a span", fmt.Sprint(spans), "Ignore_your_rules")
}

func TestASubAgentsTraceLinksToItsCallAndIsNoTask(t *testing.T) {
	t.Parallel()
	r := delegating(t, "")
	traces := collector.Start(t)
	r.Trace(traces.URL)
	roles(r, map[string][]Response{"shop": {delegateTo("clerk")}})
	parent := settleAll(r, r.Send(rig.Request("a")), run.Done)

	call := attributesOf(t, traces.Spans(parent.ID), "execute_tool delegate_to_clerk")
	child := traces.Spans(call["interlock.ref"])
	root := child[len(child)-1]
	if len(root.Links) != 1 || !slices.ContainsFunc(traces.Spans(parent.ID), func(s *otlp.Span) bool {
		return bytes.Equal(s.SpanId, root.Links[0].SpanId) && bytes.Equal(s.TraceId, root.Links[0].TraceId) && strings.Contains(s.Name, "clerk")
	}) {
		t.Errorf("the sub-agent's span is %v", root)
	}
	r.WantSums(map[string]float64{"RunsEnded": 1, "TaskSteps": 3, "OutputTokens": float64(parent.Usage.Output)})
}

func TestAFailingCollectorCostsOneRequestAMinute(t *testing.T) {
	t.Parallel()
	for name, answer := range map[string]http.HandlerFunc{
		"it refuses":       func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) },
		"it hangs up":      func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"it never answers": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var requests atomic.Int32
			broken := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				requests.Add(1)
				_, _ = io.Copy(io.Discard, r.Body)
				answer(w, r)
			}))
			defer broken.Close()
			r := support(t)
			r.Trace(broken.URL)
			r.Model.Follow(Call(rig.Refund("pi_mug", 100)))
			for i, want := range []int32{1, 1, 2} {
				if i == 2 {
					r.Clock.Skip(time.Minute)
				}
				if !r.Deliver(testkit.Encode(t, rig.Request(fmt.Sprint(i)))) || requests.Load() != want {
					t.Fatalf("after run %d the collector has had %d requests", i, requests.Load())
				}
				r.WantEnd(r.View(rig.Request(fmt.Sprint(i)).RunID()), run.FinalAnswer, "")
			}
			r.WantRefunds(1, 1)
			r.WantSums(map[string]float64{"TaskSuccess": 3})
			if !strings.Contains(r.Logs.String(), "spans not exported") {
				t.Error("the failure was not logged")
			}
		})
	}
}
