package simulation

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"interlock/functions/turn/worker"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/model"
	"interlock/internal/domain/quota"
	"interlock/internal/local/harness"
	"interlock/internal/state/backend"
	"interlock/internal/state/decision"
	"interlock/internal/state/journal"
	"interlock/internal/state/store"
	"interlock/internal/state/workflow"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

// The agent's limits. Its bounds are tight, so that runs meet them.
const (
	ceilingAmount   = 100
	maxSteps        = 7
	maxCostMicroUSD = 70_000
	maxReplyTokens  = 200
	maxAge          = time.Hour
	approvalTime    = 12 * time.Minute
	// approvalMargin is how long after its expiry an approval can still be used.
	approvalMargin = 15 * time.Minute
	// The prices are in millionths of a dollar for each token.
	inputPrice, outputPrice = 3, 15
)

// Stack is the product, wired to ports that find their world in each call's context. So it serves any number of schedules.
type Stack struct {
	first, second *release
	panicked      func(line string)
}

// release is one version of the agent, its policy and the tools' contracts.
type release struct {
	// permits is the largest payment that its policy pre-authorizes.
	permits   int64
	agents    agent.Set
	quotas    quota.Set
	worker    *worker.Worker
	api       http.Handler
	functions map[string]*tool.Function
}

// NewStack wires two releases, of which the second permits less.
func NewStack(t testing.TB) *Stack {
	s := &Stack{}
	release := func(version int, permits int64, workers int) *release {
		r := s.release(t, version, agentFolder(version, permits), puppet{}, workers, pager{})
		r.permits = permits
		return r
	}
	s.first, s.second = release(1, 50, worker.DefaultWorkers), release(2, 20, 4)
	return s
}

// release has rate limits only if its files do.
func (s *Stack) release(t testing.TB, version int, files fstest.MapFS, m model.Model, workers int, approvals workflow.Workflow) *release {
	log := slog.New(slog.NewTextHandler(panicWatch{s}, &slog.HandlerOptions{Level: slog.LevelError}))
	decisions, contracts, functions := decision.New(storage(decisionsTable)), fstest.MapFS{}, map[string]*tool.Function{}
	for name, tools := range toolsByFunction(version) {
		published, err := tool.Publish(tools...)
		testkit.Must(t, err)
		contracts[name+"/contract.json"] = &fstest.MapFile{Data: published}
		functions[name], err = tool.NewFunction(tool.Config{Ledger: storage(ledgerTable), Decisions: decisions, Now: time.Now, Log: log}, tools...)
		testkit.Must(t, err)
	}
	catalog, err := contract.Load(contracts)
	testkit.Must(t, err)
	agents, err := agent.Load(files, catalog)
	testkit.Must(t, err)
	cfg := worker.Config{Model: m}
	if files["limits.yaml"] != nil {
		cfg.Quotas, err = quota.Load(files)
		testkit.Must(t, err)
	}

	cfg.Backend = backend.On(func(name string) store.Store { return storage(name) }, time.Now, log)
	cfg.Tools, cfg.Workers, cfg.Queue, cfg.Workflow = catalog, workers, mail{}, approvals
	cfg.Agents, cfg.Principals, cfg.Invoke = agents, principals(t), invoke
	// Never ready at once, or a select between it and a lapsed deadline would toss a coin of its own.
	cfg.After = func(d time.Duration) <-chan time.Time { return time.After(max(d, 1)) }
	handlers := harness.New(cfg, nil)
	return &release{agents: agents, quotas: cfg.Quotas, functions: functions, api: handlers.API, worker: handlers.Worker}
}

// restart has a release forget what it cached in the last schedule, and keep so many bytes of events in a head.
func (r *release) restart(tail int) {
	*r.worker.Journal, *r.worker.Decisions = *journal.NewWithTail(storage(runsTable), tail), *decision.New(storage(decisionsTable))
}

func paymentTools() (names []string) {
	for _, k := range kinds() {
		if !k.sets {
			names = append(names, k.name)
		}
	}
	return names
}

func agentFolder(version int, permits int64) fstest.MapFS {
	var writes, actions []string
	for _, k := range kinds() {
		writes, actions = append(writes, k.name), append(actions, fmt.Sprintf("Action::%q", k.name))
	}
	file := func(format string, args ...any) *fstest.MapFile {
		return &fstest.MapFile{Data: fmt.Appendf(nil, format, args...)}
	}
	return fstest.MapFS{
		"models.yaml":     file("anthropic.claude-sonnet-4-6: {input: %d, output: %d}", inputPrice, outputPrice),
		"payer/prompt.md": file("You pay for orders, in version %d.", version),
		"payer/agent.yaml": file(`
model: anthropic.claude-sonnet-4-6
prompt_version: %d
tools: [%s, %s]
bounds: {steps: %d, cost_usd: %g, reply_tokens: %d, age: %s}
approval: {expires: %s}
ceilings: [{name: each-user, tools: [%s], per: user, period: ever, amount: %d}]`,
			version, readTool, strings.Join(writes, ", "), maxSteps, maxCostMicroUSD/1e6, maxReplyTokens, maxAge, approvalTime,
			strings.Join(paymentTools(), ", "), ceilingAmount),
		"payer/policy.cedar": file(`
permit (principal, action == Action::%q, resource);
forbid (principal, action in [%s], resource) unless { context.facts.own };
permit (principal, action in [%[2]s], resource) when { context.origin.to.user && context.arguments.amount <= %d };
permit (principal, action in [%[2]s], resource) when { context.arguments.order == %[4]q };`,
			readTool, strings.Join(actions, ", "), permits, lastOrder),
	}
}

// panicWatch keeps the worker from hiding a panic in its log.
type panicWatch struct{ stack *Stack }

func (w panicWatch) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("msg=panic")) {
		w.stack.panicked(string(line))
	}
	return len(line), nil
}
