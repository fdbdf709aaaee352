// Package fleet is a stack under load, on a virtual clock: the real API, worker, journal and tool kit, in many instances.
// Its tables keep DynamoDB's limits for each key, and each request to a table, the queue or a tool takes a fixed time.
package fleet

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"interlock/functions/turn/worker"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/quota"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/local/harness"
	"interlock/internal/state/backend"
	"interlock/internal/state/decision"
	"interlock/internal/state/queue"
	"interlock/internal/state/workflow"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
	"interlock/shared/client/api"
	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/tool"
)

// Latency is how long each request takes.
const Latency = 5 * time.Millisecond

// Config varies a fleet.
type Config struct {
	// Ceiling is each tenant's for a day, in minor units.
	Ceiling int64
	// Workers is MaxConcurrentRuns.
	Workers int
	// Model is how long each of its calls takes.
	Model time.Duration
}

// Fleet is on a virtual clock if it is made and used inside a synctest bubble.
type Fleet struct {
	Tables *Tables

	t         *testing.T
	shop      shop
	clerk     clerk
	aged      bool
	config    worker.Config
	api       http.Handler
	functions map[string]*tool.Function
	// busy counts the messages that are being handled.
	busy sync.WaitGroup

	mu   sync.Mutex
	idle []backend.Backend
}

// New deploys an agent that has the sample's ceilings, and limits that no load reaches.
func New(t *testing.T, cfg Config) *Fleet {
	f := &Fleet{t: t, Tables: newTables(), clerk: clerk{takes: cfg.Model}, functions: map[string]*tool.Function{}}
	contracts, log := fstest.MapFS{}, slog.New(slog.DiscardHandler)
	for i, one := range f.shop.tools() {
		name := fmt.Sprint("tool-", i)
		published, err := tool.Publish(one)
		testkit.Must(t, err)
		contracts[name+"/contract.json"] = &fstest.MapFile{Data: published}
		f.functions[name], err = tool.NewFunction(tool.Config{Ledger: f.Tables.open("ledger"), Decisions: decision.New(f.Tables.open("decisions")), Now: time.Now, Log: log}, one)
		testkit.Must(t, err)
	}
	catalog, err := contract.Load(contracts)
	testkit.Must(t, err)
	agents, err := agent.Load(agentFolder(cfg.Ceiling), catalog)
	testkit.Must(t, err)
	quotas, err := quota.Load(agentFolder(cfg.Ceiling))
	testkit.Must(t, err)
	f.config = worker.Config{
		Backend: backend.Backend{Tools: catalog, Log: log, Workers: cfg.Workers}, Agents: agents, Quotas: quotas,
		Model: &f.clerk, Invoke: f.invoke, After: time.After, Publish: publish,
	}
	front := f.config
	front.Backend = f.instance()
	f.api = harness.New(front, nil).API
	return f
}

func agentFolder(ceiling int64) fstest.MapFS {
	return fstest.MapFS{
		"models.yaml":       {Data: []byte("anthropic.claude-sonnet-4-6: {input: 3, output: 15}")},
		"limits.yaml":       {Data: []byte("tenant: [{model_usd: 5000000, per: 24h}]")},
		"support/prompt.md": {Data: []byte(strings.Repeat("You refund payments. ", 200))},
		"support/agent.yaml": {Data: fmt.Appendf(nil, `
model: anthropic.claude-sonnet-4-6
prompt_version: 1
tools: [list_payments, refund_payment]
ceilings:
  - {name: customer-per-day, tools: [refund_payment], per: user, period: day, money: {gbp: 10000}}
  - {name: shop-per-day, tools: [refund_payment], per: tenant, period: day, money: {gbp: %d}}`, ceiling)},
		"support/policy.cedar": {Data: []byte("permit (principal, action, resource);")},
	}
}

// instance has nothing in common with another but the tables.
func (f *Fleet) instance() backend.Backend {
	b := backend.On(f.Tables.open, time.Now, f.config.Log)
	b.Tools, b.Workers, b.Queue, b.Workflow = f.config.Tools, f.config.Workers, mail{f}, nobody{}
	return b
}

// Request has a new customer of a tenant ask for a refund, and returns their run's ID.
func (f *Fleet) Request(tenant string, n int) string {
	caller := actor.Actor{ID: fmt.Sprint("customer-", n), Tenant: tenant}
	request := run.Request{RequestID: "refund", Actor: caller, Body: run.Body{Agent: "support", Input: caller.ID}}
	post := httptest.NewRequestWithContext(f.t.Context(), http.MethodPost, "/v1/runs", strings.NewReader(testkit.Encode(f.t, request.Body)))
	post.Header.Set(api.ActorHeader, testkit.Encode(f.t, caller))
	post.Header.Set("Idempotency-Key", request.RequestID)
	response := httptest.NewRecorder()
	f.api.ServeHTTP(response, post)
	if response.Code != http.StatusAccepted {
		f.t.Errorf("a request got %d %s", response.Code, response.Body)
	}
	return request.RunID()
}

// deliver has an idle instance, or else a new one, handle a run's wake-up on a clock that is some way ahead.
func (f *Fleet) deliver(id string, ahead time.Duration) {
	cfg := f.config
	cfg.Backend = f.take()
	defer f.release(cfg.Backend)
	cfg.Clock = func() time.Time { return time.Now().Add(ahead) }
	_, err := worker.New(cfg).Handle(f.t.Context(), events.SQSEvent{Records: []events.SQSMessage{{MessageId: "m", Body: queue.WakeUp(id)}}})
	if err != nil {
		f.t.Error(err)
	}
}

func (f *Fleet) take() backend.Backend {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.idle) == 0 {
		return f.instance()
	}
	oldest := f.idle[0]
	f.idle = f.idle[1:]
	return oldest
}

func (f *Fleet) release(instance backend.Backend) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.idle = append(f.idle, instance)
}

// Wait returns once no message is left.
func (f *Fleet) Wait() { f.busy.Wait() }

// Refunded is the sum that has reached the shop.
func (f *Fleet) Refunded() int64 { return f.shop.refunded.Load() }

func (f *Fleet) invoke(ctx context.Context, function string, payload []byte) ([]byte, error) {
	time.Sleep(Latency)
	var request contract.Request
	if err := json.Unmarshal(payload, &request); err != nil {
		return nil, err
	}
	response, err := f.functions[function].Handle(ctx, request)
	if err != nil {
		return nil, err
	}
	return json.Marshal(response)
}

func publish(context.Context, views.Announcement) error {
	time.Sleep(Latency)
	return nil
}

type mail struct{ *Fleet }

func (m mail) Wake(_ context.Context, id string) error {
	time.Sleep(Latency)
	m.busy.Go(func() {
		m.deliver(id, 0)
		if m.aged {
			m.age(id)
		}
	})
	return nil
}

func (m mail) DeadLetter(_ context.Context, body string, cause *fault.Error) error {
	m.t.Errorf("%s was set aside: %v", body, cause)
	return nil
}

// nobody is a workflow that asks no one.
type nobody struct{}

func (nobody) Start(context.Context, workflow.Ref) error { return nil }
func (nobody) Nudge(context.Context, workflow.Ref) error { return nil }
