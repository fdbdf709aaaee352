package tool_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/local/clock"
	"interlock/internal/state/decision"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/tool"
)

type letter struct {
	To   string `json:"to"`
	Body string `json:"body"`
}

// post is a write to a downstream that has no idempotency keys and no look-up.
func post(send func() (string, error)) tool.Spec[letter, string] {
	return rig.Complete(tool.Spec[letter, string]{
		Name: "post", Version: 1, Purpose: "Posts a letter.", Risk: contract.Irreversible,
		Effect:  &tool.Effect{KeyFields: []string{"to"}, ResourceField: "to", Window: time.Hour},
		Execute: func(context.Context, tool.Call, letter) (string, error) { return send() },
	})
}

type bench struct {
	*testing.T
	function  *tool.Function
	decisions *decision.Table
	clock     clock.Clock
}

func newBench(t *testing.T, spec tool.Spec[letter, string]) *bench {
	b := &bench{T: t}
	var err error
	db := testkit.DB(t)
	b.decisions = decision.New(db.Table("decisions"))
	b.function, err = tool.NewFunction(tool.Config{Ledger: db.Table("ledger"), Decisions: b.decisions, Now: b.clock.Now, Log: slog.New(slog.DiscardHandler)}, tool.New(spec))
	testkit.Must(t, err)
	return b
}

func asking(call, tenant string) contract.Request {
	return contract.Request{
		Format: contract.Format, Op: contract.Prepare, Tool: "post", Call: call,
		Actor: actor.Actor{ID: "u", Tenant: tenant}, Arguments: json.RawMessage(`{"to":"a","body":"` + call + `"}`),
	}
}

// prepared returns the request that would execute a call.
func (b *bench) prepared(call, tenant string) contract.Request {
	request := asking(call, tenant)
	request.Op, request.Ticket = contract.Execute, b.handle(request).Prepared.Ticket
	return request
}

func (b *bench) handle(request contract.Request) contract.Response {
	response, err := b.function.Handle(b.Context(), request)
	if err != nil {
		b.Error(err)
	}
	return response
}

func (b *bench) want(request contract.Request, fragment string) {
	b.Helper()
	if got := testkit.Encode(b, b.handle(request)); !strings.Contains(got, fragment) {
		b.Fatalf("got %.500s, want %s", got, fragment)
	}
}

func TestF3TheToolDedupesARepeatedInvoke(t *testing.T) {
	t.Parallel()
	var sent atomic.Int32
	b := newBench(t, post(func() (string, error) {
		sent.Add(1)
		return "receipt", nil
	}))
	request, rival := b.prepared("one", "t"), b.prepared("two", "t")
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() {
			if status := b.handle(request).Status; status != contract.Succeeded && status != contract.Uncertain {
				t.Errorf("a copy of the call was told %s", status)
			}
		})
	}
	group.Wait()
	b.clock.Skip(48 * time.Hour) // A call's own result outlasts the window.
	b.want(request, `"SUCCEEDED","output":"receipt"`)
	b.want(rival, `"ALREADY_APPLIED","output":"receipt"`)
	if sent.Load() != 1 {
		t.Fatalf("sent %d times", sent.Load())
	}
	b.want(b.prepared("one", "another tenant"), "SUCCEEDED")
}

func TestWithNoKeyAndNoLookUpALostAnswerIsNeverResent(t *testing.T) {
	t.Parallel()
	sent := 0
	b := newBench(t, post(func() (string, error) {
		sent++
		return "", errors.New("connection reset: secret detail")
	}))
	request := b.prepared("one", "t")
	b.want(request, `"RECONCILE","safe_message":"the request may or may not have taken effect`)
	b.clock.Skip(1000 * time.Hour)
	b.want(request, "HUMAN")
	if sent != 1 {
		t.Fatalf("sent %d times", sent)
	}
}

// slowPost can be looked up, and settles in a minute. It shows a letter once landed is set.
func slowPost(landed *bool, downstreamKey time.Duration, send func() (string, error)) tool.Spec[letter, string] {
	spec := post(send)
	spec.Effect.Settle, spec.Effect.DownstreamKey = time.Minute, downstreamKey
	spec.Reconcile = func(context.Context, tool.Call, letter) (found tool.Finding[string], _ error) {
		if *landed {
			found.Happened = new("late receipt")
		}
		return found, nil
	}
	return spec
}

func TestSilenceIsProofOnlyAfterTheSettleTime(t *testing.T) {
	t.Parallel()
	for landed, want := range map[bool]string{true: "late receipt", false: "not_applied"} {
		sent, visible := 0, false
		b := newBench(t, slowPost(&visible, 0, func() (string, error) {
			sent++
			return "", context.DeadlineExceeded
		}))
		request := b.prepared("one", "t")
		b.want(request, "UNCERTAIN")
		b.clock.Skip(30 * time.Second)
		b.want(request, "settles_by")
		b.clock.Skip(31 * time.Second)
		b.want(request, "settles_by") // Another instance's clock may have set the deadline.
		visible = landed
		b.clock.Skip(run.MaxSkew)
		b.want(request, want)
		if sent != 1 {
			t.Fatalf("sent %d times", sent)
		}
	}
}

func TestARefusedResendSaysNothingOfTheFirstAttempt(t *testing.T) {
	t.Parallel()
	landed, answers := false, []error{context.DeadlineExceeded, tool.Refuse(fault.Conflict, "refused", "", "")}
	b := newBench(t, slowPost(&landed, time.Hour, func() (_ string, err error) {
		err, answers = answers[0], answers[1:]
		return "", err
	}))
	request := b.prepared("one", "t")
	b.want(request, "UNCERTAIN")
	b.want(request, "UNCERTAIN")
	landed = true
	b.want(request, "late receipt")
	if len(answers) != 0 {
		t.Fatal("it was not resent")
	}
}

func TestAnAttemptInFlightIsNotResent(t *testing.T) {
	t.Parallel()
	var b *bench
	var request contract.Request
	sent := 0
	b = newBench(t, slowPost(new(false), time.Hour, func() (string, error) {
		sent++
		if sent == 1 {
			b.want(request, "settles_by")
		}
		return "receipt", nil
	}))
	request = b.prepared("one", "t")
	b.want(request, "SUCCEEDED")
	if sent != 1 {
		t.Fatalf("sent %d times", sent)
	}
}

func TestTheToolChecksWhatItIsSent(t *testing.T) {
	t.Parallel()
	b := newBench(t, post(func() (string, error) {
		t.Error("it was sent")
		return "", nil
	}))
	for want, change := range map[string]func(*contract.Request){
		"invalid_arguments": func(r *contract.Request) { r.Arguments = json.RawMessage(`{"to":"a","body":"b","cc":"c"}`) },
		"ticket_mismatch":   func(r *contract.Request) { r.Arguments = json.RawMessage(`{"to":"someone else","body":"b"}`) },
		"another action":    func(r *contract.Request) { r.Actor.Tenant = "another tenant" },
	} {
		request := b.prepared("one", "t")
		change(&request)
		b.want(request, want)
	}
	unticketed := b.prepared("one", "t")
	unticketed.Ticket = nil
	if _, err := b.function.Handle(t.Context(), unticketed); err == nil {
		t.Error("a write without a ticket was accepted")
	}
}

func TestF18AnOutcomeIsRecordedWhateverItsSize(t *testing.T) {
	t.Parallel()
	for size, want := range map[int]string{1 << 20: `"output":"aaaa`, 5 << 20: "invalid_tool_output"} {
		sent := 0
		b := newBench(t, post(func() (string, error) {
			sent++
			return strings.Repeat("a", size), nil
		}))
		request := b.prepared("one", "t")
		b.want(request, "SUCCEEDED")
		b.want(request, want)
		if sent != 1 {
			t.Fatalf("sent %d times", sent)
		}
	}
}

func TestAToolThatWasFrozenDoesNotResendUnderAnExpiredKey(t *testing.T) {
	t.Parallel()
	var b *bench
	sent := 0
	spec := slowPost(new(false), time.Hour, func() (string, error) {
		sent++
		return "", context.DeadlineExceeded
	})
	spec.Reconcile = func(context.Context, tool.Call, letter) (tool.Finding[string], error) {
		b.clock.Skip(2 * time.Hour) // The first attempt may land meanwhile, and its key be forgotten.
		return tool.Finding[string]{}, nil
	}
	b = newBench(t, spec)
	request := b.prepared("one", "t")
	b.want(request, "UNCERTAIN")
	b.want(request, "UNCERTAIN")
	if sent != 1 {
		t.Fatalf("sent %d times", sent)
	}
}
