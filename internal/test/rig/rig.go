// Package rig is the whole harness in one test process: the real worker, API and
// tool kit, with the real Bedrock, Lambda and HTTP clients talking HTTP to
// stand-ins, on a clock that can skip.
package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"interlock/functions/approve/notifier"
	"interlock/functions/approve/slackapp"
	"interlock/functions/turn/telemetry"
	"interlock/functions/turn/worker"
	"interlock/internal/aws/bedrock"
	"interlock/internal/aws/invoker"
	"interlock/internal/base/metric"
	"interlock/internal/base/redact"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/views"
	"interlock/internal/local/diskbucket"
	"interlock/internal/local/harness"
	"interlock/internal/local/timer"
	"interlock/internal/state/attachments"
	"interlock/internal/state/backend"
	"interlock/internal/state/card"
	"interlock/internal/state/decision"
	"interlock/internal/state/draft"
	"interlock/internal/state/journal"
	"interlock/internal/state/store"
	"interlock/internal/test/bank"
	"interlock/internal/test/converse"
	"interlock/internal/test/slackapi"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

// Config varies a rig. The zero value is the support agent of this folder, on the test bank and on tables in memory.
type Config struct {
	// Files replace or add to those of that agent.
	Files map[string]string
	// Tools are deployed beside the bank's.
	Tools []tool.Tool
	// Answer, if set, is what every tool invocation returns, as from a tool that was built without the kit.
	Answer string
	// Secrets are configured, by their fingerprints.
	Secrets []string
	// Open returns an empty table.
	Open func(name string) store.Store
	// Publish, if set, takes announcements.
	Publish views.Publisher
	// NoBank leaves the bank's tools out, so that Tools can take their names. Base then replaces the support agent's files.
	NoBank bool
	Base   map[string]string
	// Workers is how many the worker takes there to be.
	Workers int
	// NoTail gives each commit's events a record of their own, as in a long run, so that a test can damage them.
	NoTail bool
}

// Rig is one deployment.
type Rig struct {
	Clock        Clock
	Queue        Queue
	Model        *converse.Server
	Bank         *bank.Bank
	Runs, Ledger *Table
	// Decisions is the table alone. Logs is all that every function has logged.
	Decisions   *Table
	Drafts      *Table
	Attachments attachments.Bucket
	Logs        *Logs
	Journal     *journal.Journal
	Worker      *worker.Worker
	API         http.Handler
	Approve     notifier.Notifier
	// Slack is sent cards if the files include slack.yaml.
	Slack    *slackapi.Server
	Workflow Workflow
	Outages  Outages
	// MetricLog has the functions' metrics, as they are logged on Lambda.
	MetricLog *Logs

	t               testing.TB
	hook            atomic.Pointer[func(Point) bool]
	decisions       *decision.Table
	cards           *card.Table
	drafts          *draft.Table
	base, contracts map[string]string
	catalog         contract.Catalog
	invoke          worker.Invoker
	log             *slog.Logger
	secrets         redact.Secrets
	agents          agent.Set
	publish         views.Publisher
	workers         int
	metrics         metric.Sink
	reporter        *telemetry.Reporter
	reported        sync.Map
}

// New deploys a rig.
func New(t testing.TB, cfg Config) *Rig {
	if cfg.Open == nil {
		cfg.Open = InMemory
	}
	r := &Rig{t: t, Model: converse.Start(t), Slack: slackapi.Start(t), Logs: &Logs{t: t}, secrets: redact.Secrets{}.With(cfg.Secrets...)}
	r.log, r.Decisions = slog.New(slog.NewTextHandler(r.Logs, nil)), r.table(cfg.Open("decisions"), "", "")
	r.MetricLog, r.publish, r.workers = &Logs{t: t}, cfg.Publish, cfg.Workers
	r.metrics = metric.Sink{Log: slog.New(slog.NewJSONHandler(r.MetricLog, nil)), Namespace: Namespace}
	r.Trace("")
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the functions logged:\n%.4000s", r.Logs)
		}
	})
	r.Runs, r.Ledger = r.table(cfg.Open("runs"), BeforeCommit, AfterCommit), r.table(cfg.Open("ledger"), BeforeLedger, AfterLedger)
	r.Journal, r.decisions = journal.New(r.Runs), decision.New(r.Decisions)
	if cfg.NoTail {
		r.Journal = journal.NewWithTail(r.Runs, 0)
	}
	r.cards, r.Workflow.timers = card.New(cfg.Open("cards")), timer.Timers{Table: InMemory("timers"), Now: r.Clock.Now}
	r.Drafts = r.table(InMemory("drafts"), "", "")
	r.Attachments = diskbucket.Folder(t.TempDir())
	r.drafts = draft.New(r.Drafts)
	r.drafts.Pace = 2 * time.Millisecond

	// So that no test meets midnight, when daily totals start again, unless it skips there.
	const day = 24 * time.Hour
	r.Clock.Set(time.Now().Truncate(day).Add(day + time.Hour))

	r.Bank, r.base = bank.New(), cfg.Base
	if !cfg.NoBank {
		cfg.Tools = slices.Concat(cfg.Tools, Wire(t, bank.Tools, http.HandlerFunc(r.serveBank), "BANK_URL=$URL", "BANK_KEY=key"))
	}
	r.deployTools(cfg.Tools)
	if cfg.Answer != "" {
		r.invoke = func(context.Context, string, []byte) ([]byte, error) { return []byte(cfg.Answer), nil }
	}
	r.Deploy(cfg.Files)
	return r
}

func (r *Rig) serve(handler http.Handler) string {
	server := httptest.NewServer(handler)
	r.t.Cleanup(server.Close)
	return server.URL
}

// deployTools serves each tool as a function behind the Lambda Invoke API. The harness knows them only by their published contracts.
func (r *Rig) deployTools(tools []tool.Tool) {
	functions := map[string]*tool.Function{}
	r.contracts = map[string]string{}
	for i, t := range tools {
		name := fmt.Sprint("tool-", i)
		published, err := tool.Publish(t)
		testkit.Must(r.t, err)
		r.contracts[name+"/contract.json"] = string(published)
		functions[name], err = tool.NewFunction(tool.Config{Ledger: r.Ledger, Decisions: r.decisions, Now: r.Clock.Now, Log: r.log}, t)
		testkit.Must(r.t, err)
	}
	r.catalog = catalogOf(r.t, r.contracts)

	invoke := invoker.New(testkit.AWS(r.serve(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		ctx, kill := mortal(context.WithoutCancel(req.Context())) // A function outlives its caller.
		defer kill()
		var request contract.Request
		var response contract.Response
		err := json.NewDecoder(req.Body).Decode(&request)
		if r.lambdaRefuses(w, request) {
			return
		}
		if err == nil {
			response, err = functions[r.catalog[request.Tool].Function].Handle(ctx, request)
		}
		if err != nil || ctx.Err() != nil {
			w.Header().Set("X-Amz-Function-Error", "Unhandled")
			_, _ = io.WriteString(w, `{"errorMessage":"the function died"}`)
			return
		}
		_ = json.NewEncoder(w).Encode(response)
	}))), "test-")
	r.invoke = func(ctx context.Context, function string, payload []byte) ([]byte, error) {
		if err := r.pass(ctx, BeforeInvoke); err != nil {
			return nil, err
		}
		defer func() { _ = r.pass(ctx, AfterInvoke) }()
		return invoke(ctx, function, payload)
	}
}

// Deploy replaces the functions with ones whose agent folders have these changes.
func (r *Rig) Deploy(files map[string]string) {
	deployed := deploymentOf(r.t, r.contracts, r.base, files)
	r.agents = deployed.Agents
	var slack *slackapp.App
	if deployed.Slack != nil {
		slack = &slackapp.App{Settings: deployed.Slack, URL: r.Slack.URL, Credentials: func(context.Context) (slackapp.Credentials, error) {
			return slackapp.Credentials{BotToken: slackapi.BotToken, SigningSecret: slackapi.SigningSecret}, nil
		}}
	}
	handlers := harness.New(worker.Config{
		Backend: backend.Backend{
			Journal: r.Journal, Decisions: r.decisions, Cards: r.cards, Drafts: r.drafts, Attachments: r.Attachments,
			Queue: &r.Queue, Workflow: &r.Workflow,
			Tools: r.catalog, Secrets: r.secrets, Workers: r.workers, Clock: r.Clock.Now, Log: r.log, Metrics: r.metrics,
		},
		Agents: deployed.Agents, Quotas: deployed.Quotas, Principals: senders{deployed.Principals},
		Model: mortalModel{bedrock.New(testkit.AWS(r.Model.URL)), r}, Guard: bedrock.NewGuard(testkit.AWS(r.Model.URL)),
		Invoke: r.invoke, After: r.Clock.After, Publish: r.publish, Observe: r.observe,
	}, slack)
	r.Worker, r.API, r.Approve = handlers.Worker, handlers.API, handlers.Approve
}
