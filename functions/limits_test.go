package functions_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"interlock/functions/approve/notifier"
	"interlock/internal/domain/attachment"
	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/slackapi"
	"interlock/internal/test/testkit"
	"interlock/shared/client/api"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

// limit is a row of docs/limits.md. try returns what was said of an input of size n.
type limit struct {
	name    string
	most    int
	refusal string
	try     func(t testing.TB, r *rig.Rig, n int) string
}

func padded(before string, n int, after string) string {
	return before + strings.Repeat("x", n-len(before)-len(after)) + after
}

func nested(n int) string { return strings.Repeat(`{"a":`, n) + "1" + strings.Repeat("}", n) }

func post(t testing.TB, r *rig.Rig, change func(*run.Request)) string {
	request := rig.Request("a")
	change(&request)
	return r.Call(request.Actor, "POST /v1/runs", request.RequestID, testkit.Encode(t, request.Body)).Body.String()
}

func sized(upload attachment.Upload, n int) attachment.Upload {
	upload.Data = append(upload.Data, make([]byte, n-len(upload.Data))...)
	return upload
}

// attach sends so many copies of a file. It encodes the file once, and streams the copies.
func attach(t testing.TB, r *rig.Rig, copies int, upload attachment.Upload) string {
	one := testkit.Encode(t, upload)
	parts := []io.Reader{strings.NewReader(`{"agent":"support","input":"a","attachments":[`), strings.NewReader(one)}
	for range copies - 1 {
		parts = append(parts, strings.NewReader(","), strings.NewReader(one))
	}
	return stream(t, r, io.MultiReader(append(parts, strings.NewReader("]}"))...))
}

// stream posts a run's body without giving its length, so that the test need not hold all of it.
func stream(t testing.TB, r *rig.Rig, body io.Reader) string {
	request, response := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/v1/runs", body), httptest.NewRecorder()
	request.Header = http.Header{api.ActorHeader: {testkit.Encode(t, rig.Customer())}, "Idempotency-Key": {"a"}}
	r.API.ServeHTTP(response, request)
	return response.Body.String()
}

type spaces struct{}

func (spaces) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte(" "), len(p))), nil }

// told plays a reply, and returns what the model was then sent.
func told(r *rig.Rig, calls ...Block) string {
	r.Model.Play(Call(calls...))
	r.WantEnd(r.Run(rig.Request("a")), run.FinalAnswer, "")
	return r.Model.Last().Prose()
}

func decide(r *rig.Rig, ballot string) string {
	r.Model.Play(Call(rig.Refund("pi_chair", 24000)))
	approval := r.WantWaiting(r.Run(rig.Request("a")))
	return r.Call(rig.Approver(1), "POST /v1/approvals/"+approval.ID+"/decision", "", `{"digest":"`+approval.Digest+`",`+ballot+"}").Body.String()
}

func limits() []limit {
	text := func(n int) string { return strings.Repeat("x", n) }
	return []limit{
		{"input", 512 << 10, "too_large", func(t testing.TB, r *rig.Rig, n int) string {
			return post(t, r, func(q *run.Request) { q.Input, q.UntrustedInput = text(n/2), text(n-n/2) })
		}},
		{"input by the queue", 512 << 10, "too_large", func(_ testing.TB, r *rig.Rig, n int) string {
			request := rig.Request("a")
			request.Input = text(n)
			r.Send(request)
			if len(r.Queue.Dead()) > 0 {
				return r.Queue.Dead()[0].Cause.Code
			}
			return ""
		}},
		{"HTTP body", 32 << 20, "too_large", func(t testing.TB, r *rig.Rig, n int) string {
			const body = `{"agent":"support","input":"a"}`
			return stream(t, r, io.LimitReader(io.MultiReader(strings.NewReader(body), spaces{}), int64(n)))
		}},
		{"idempotency key", 256, "is over 256", func(t testing.TB, r *rig.Rig, n int) string {
			return post(t, r, func(q *run.Request) { q.RequestID = text(n) })
		}},
		{"conversation ID", 256, "is over 256", func(t testing.TB, r *rig.Rig, n int) string {
			return post(t, r, func(q *run.Request) { q.ConversationID = text(n) })
		}},
		{"caller", 8 << 10, "the limit is 8192", func(t testing.TB, r *rig.Rig, n int) string {
			return post(t, r, func(q *run.Request) {
				q.Actor.ID, q.Actor.Tenant, q.Actor.Roles, q.Actor.Attributes = text(n-1), "t", nil, nil
			})
		}},
		{"page", 200, "invalid_limit", func(_ testing.TB, r *rig.Rig, n int) string {
			return r.Call(rig.Customer(), fmt.Sprint("GET /v1/runs?limit=", n), "", "").Body.String()
		}},
		{"unanswered requests", 100, "conversation_full", func(t testing.TB, r *rig.Rig, n int) (last string) {
			for i := range n {
				last = post(t, r, func(q *run.Request) { q.RequestID, q.ConversationID = fmt.Sprint(i), "c" })
			}
			return last
		}},
		{"rate", 20, "rate_limited", func(t testing.TB, r *rig.Rig, n int) (last string) {
			r.Deploy(map[string]string{"limits.yaml": "user: [{runs: 20, per: 24h}]"})
			for i := range n {
				last = post(t, r, func(q *run.Request) { q.RequestID = fmt.Sprint(i) })
			}
			return last
		}},
		{"reason", 1000, "too_large", func(_ testing.TB, r *rig.Rig, n int) string {
			r.Deploy(nil)
			return decide(r, `"decision":"reject","reason":"`+strings.Repeat("é", n)+`"`)
		}},
		{"edit", 256 << 10, "too_large", func(_ testing.TB, r *rig.Rig, n int) string {
			r.Deploy(nil)
			return decide(r, `"decision":"edit","arguments":`+padded(`{"reason":"`, n, `"}`))
		}},
		{"Slack body", 1 << 20, "unreadable_body", func(t testing.TB, r *rig.Rig, n int) string {
			r.Deploy(map[string]string{"slack.yaml": slackapi.Settings})
			event := slackapi.Event(padded("payload={}&x=", n, ""), slackapi.SigningSecret, time.Now())
			response, err := r.Approve.Handle(t.Context(), notifier.Event{APIGatewayV2HTTPRequest: event})
			testkit.Must(t, err)
			if response.StatusCode >= http.StatusInternalServerError {
				t.Errorf("got %d", response.StatusCode)
			}
			return response.Body
		}},
		{"calls in a reply", 25, "too_many_calls", func(_ testing.TB, r *rig.Rig, n int) string {
			var calls []Block
			for range n {
				calls = append(calls, Use("make", `{"bytes":10}`))
			}
			return told(r, calls...)
		}},
		{"depth of a call", 64, "too_deep", func(_ testing.TB, r *rig.Rig, n int) string { return told(r, Use("make", nested(n))) }},
		{"notes", 4 << 10, "are over 4096", func(_ testing.TB, r *rig.Rig, n int) string {
			return told(r, Use("keep_notes", padded(`{"goal":"`, n, `"}`)))
		}},
		{"a sub-agent's task", 32 << 10, "1 to 32768", func(_ testing.TB, r *rig.Rig, n int) string {
			files := rig.Support("[make]", "sub_agents: {helper: {purpose: Helps., tools: [make]}}")
			files["support/helper.md"] = "Help."
			r.Deploy(files)
			return told(r, Use("delegate_to_helper", `{"task":"`+text(n)+`"}`))
		}},
		{"a note about the caller", 500, "500 bytes", func(_ testing.TB, r *rig.Rig, n int) string {
			r.Deploy(rig.Support("[make]", "memory: true"))
			return told(r, Use("save_memory", `{"text":"`+text(n)+`"}`))
		}},
		{"the reason for a repeat", 2000, "2000 bytes", func(_ testing.TB, r *rig.Rig, n int) string {
			r.Deploy(nil)
			return told(r, Use("repeat_action", `{"effect_id":"eff_0","why":"`+text(n)+`"}`))
		}},
		{"an image", 3_750_000, "too_large", func(t testing.TB, r *rig.Rig, n int) string { return attach(t, r, 1, sized(testkit.Photo(2, 2), n)) }},
		{"an image's width", 8000, "too_large", func(t testing.TB, r *rig.Rig, n int) string { return attach(t, r, 1, testkit.Photo(n, 1)) }},
		{"a PDF", 4_500_000, "too_large", func(t testing.TB, r *rig.Rig, n int) string { return attach(t, r, 1, sized(testkit.PDF(""), n)) }},
		{"images", 20, "too_large", func(t testing.TB, r *rig.Rig, n int) string { return attach(t, r, n, testkit.Photo(2, 2)) }},
		{"PDFs", 5, "too_large", func(t testing.TB, r *rig.Rig, n int) string { return attach(t, r, n, testkit.PDF("")) }},
		{"thousands of bytes of attachments", 17_000, "too_large", func(t testing.TB, r *rig.Rig, n int) string {
			return attach(t, r, 5, sized(testkit.PDF(""), n*200))
		}},
		{"queued runs", 20, "rate_limited", func(t testing.TB, r *rig.Rig, n int) (last string) {
			r.Deploy(map[string]string{"limits.yaml": "user: [{queued_runs: 20}]"})
			for i := range n {
				last = post(t, r, func(q *run.Request) { q.RequestID = fmt.Sprint(i) })
			}
			return last
		}},
		{"open approvals", 5, "too_many_approvals", func(t testing.TB, r *rig.Rig, n int) string {
			r.Deploy(map[string]string{"limits.yaml": "user: [{open_approvals: 5}]"})
			var last run.View
			for i := range n {
				r.Model.Play(Call(rig.Refund("pi_chair", 20000+i)))
				last = r.View(r.Send(rig.Request(fmt.Sprint(i))))
			}
			return testkit.Encode(t, last)
		}},
		{"output", 4 << 20, "invalid_tool_output", func(_ testing.TB, r *rig.Rig, n int) string {
			return told(r, Use("make", fmt.Sprintf(`{"bytes":%d}`, n)))
		}},
		{"depth of an output", 64, "invalid_tool_output", func(_ testing.TB, r *rig.Rig, n int) string {
			return told(r, Use("make", fmt.Sprintf(`{"depth":%d}`, n)))
		}},
	}
}

type order struct {
	Bytes int `json:"bytes,omitempty"`
	Depth int `json:"depth,omitempty"`
}

func limitsRig(t testing.TB) *rig.Rig {
	return rig.New(t, rig.Config{Files: rig.Support("[make]", ""), Tools: []tool.Tool{rig.Tool(tool.Spec[order, any]{
		Name: "make", Version: 1, Purpose: "Makes an output of that size.", Risk: contract.Read,
		Execute: func(_ context.Context, _ tool.Call, in order) (any, error) {
			if in.Depth > 0 {
				return json.RawMessage(nested(in.Depth)), nil
			}
			return json.RawMessage(padded(`"`, max(2, in.Bytes), `"`)), nil
		},
	})}})
}

func TestEachLimitHoldsAtTenTimesItsSize(t *testing.T) {
	t.Parallel()
	for _, l := range limits() {
		t.Run(l.name, func(t *testing.T) {
			for _, n := range []int{l.most, l.most + 1, 10 * l.most} {
				if said := l.try(t, limitsRig(t), n); strings.Contains(said, l.refusal) != (n > l.most) {
					t.Errorf("at %d, with the limit at %d: %.500s", n, l.most, said)
				}
			}
		})
	}
}

// A decoder that allows 10,000 levels takes this call, and could not read it back from inside a record.
func TestACallAtTheDecodersOwnDepthLeavesItsRunReadable(t *testing.T) {
	t.Parallel()
	r := limitsRig(t)
	told(r, Use("make", nested(9_994)))
	r.Want(rig.Customer(), "GET /v1/runs/"+rig.Request("a").RunID()+"/events", "", "", http.StatusOK, "finished")
}

// BenchmarkLimits times all that a try does, with making its input and the stand-ins.
func BenchmarkLimits(b *testing.B) {
	for _, l := range limits() {
		for _, n := range []int{l.most / 10, l.most, 10 * l.most} {
			b.Run(fmt.Sprint(l.name, "/", n), func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					r := limitsRig(b)
					b.StartTimer()
					l.try(b, r, n)
				}
			})
		}
	}
}
