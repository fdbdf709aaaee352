package simulation

import (
	"bytes"
	"log/slog"
	"net/http"
	"testing"
	"testing/fstest"
	"time"

	"interlock/functions/turn/worker"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/model"
	"interlock/internal/domain/quota"
	"interlock/internal/domain/run"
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

// Stack is the product, wired to ports that find their world in each call's context. So it serves any number of schedules.
type Stack struct {
	t             testing.TB
	first, second *release
	log           *slog.Logger
	panicked      func(line string)
	// clocks has how far ahead each is in this schedule.
	clocks [clockCount]time.Duration
}

// Each kind of function has instances on two clocks.
const (
	apiClock = 2 * iota
	workerClock
	toolClock
	sweepClock
	clockCount
)

func (s *Stack) clock(n int) func() time.Time {
	return func() time.Time { return time.Now().Add(s.clocks[n]) }
}

// release is one version of the agent, its policy and the tools' contracts.
type release struct {
	// permits is the largest payment that its policy pre-authorizes.
	permits int64
	// folder gives its agents folder, which is loaded once for each setting.
	folder    func(setting) fstest.MapFS
	loaded    map[setting]worker.Config
	config    worker.Config
	functions [2]map[string]*tool.Function

	// These are the instances of one schedule, which start with nothing cached.
	workers [2]*worker.Worker
	apis    [2]http.Handler
	wire    func(clock int) worker.Config
}

// NewStack wires two releases, of which the second permits less.
func NewStack(t testing.TB) *Stack {
	s := newStack(t)
	release := func(version int, permits int64, workers int) *release {
		r := s.release(version, puppet{}, workers, pager{})
		r.permits, r.folder = permits, func(set setting) fstest.MapFS { return set.folder(version, permits) }
		return r
	}
	s.first, s.second = release(1, 50, worker.DefaultWorkers), release(2, 20, 4)
	return s
}

func newStack(t testing.TB) *Stack {
	s := &Stack{t: t}
	s.log = slog.New(slog.NewTextHandler(panicWatch{s}, &slog.HandlerOptions{Level: slog.LevelError}))
	return s
}

// release has yet to be given its folder.
func (s *Stack) release(version int, m model.Model, workers int, approvals workflow.Workflow) *release {
	r, contracts := &release{loaded: map[setting]worker.Config{}, functions: [2]map[string]*tool.Function{{}, {}}}, fstest.MapFS{}
	for name, tools := range toolsByFunction(version) {
		published, err := tool.Publish(tools...)
		testkit.Must(s.t, err)
		contracts[name+"/contract.json"] = &fstest.MapFile{Data: published}
		for i, functions := range r.functions {
			ports := tool.Config{Ledger: storage(ledgerTable), Decisions: decision.New(storage(decisionsTable)), Now: s.clock(toolClock + i), Log: s.log}
			functions[name], err = tool.NewFunction(ports, tools...)
			testkit.Must(s.t, err)
		}
	}
	catalog, err := contract.Load(contracts)
	testkit.Must(s.t, err)
	r.config = worker.Config{
		Backend: backend.Backend{Tools: catalog, Workers: workers, Queue: mail{}, Workflow: approvals}, Model: m, Principals: principals(s.t), Invoke: invoke,
		// Never ready at once, or a select between it and a lapsed deadline would toss a coin of its own.
		After: func(d time.Duration) <-chan time.Time { return time.After(max(d, 1)) },
	}
	return r
}

// load adds a setting's agents to a release's configuration. It has rate limits only if its files do.
func (s *Stack) load(r *release, set setting) worker.Config {
	cfg, loaded := r.loaded[set]
	if loaded {
		return cfg
	}
	cfg, files := r.config, r.folder(set)
	agents, err := agent.Load(files, cfg.Tools)
	testkit.Must(s.t, err)
	if files["limits.yaml"] != nil {
		cfg.Quotas, err = quota.Load(files)
		testkit.Must(s.t, err)
	}
	cfg.Agents = agents
	r.loaded[set] = cfg
	return cfg
}

// startStack readies the stack for a schedule, whose heads keep so many bytes of events.
func (w *world) startStack(tail int) {
	s := w.stack
	clear(s.clocks[:])
	for i := 0; i < clockCount && w.weather.odds[skew] > 0; i++ {
		s.clocks[i] = pick(w, 0, run.MaxSkew, w.upTo(run.MaxSkew))
		w.tell("clock %d is %s ahead", i, s.clocks[i])
	}
	if s.clocks != [clockCount]time.Duration{} {
		w.suffer(skew)
	}
	for _, r := range []*release{s.first, s.second} {
		r.workers, r.apis = [2]*worker.Worker{}, [2]http.Handler{}
		r.wire = func(clock int) worker.Config {
			cfg := s.load(r, w.setting)
			b := backend.On(func(name string) store.Store { return storage(name) }, s.clock(clock), s.log)
			b.Journal = journal.NewWithTail(storage(runsTable), tail)
			b.Tools, b.Workers, b.Queue, b.Workflow = cfg.Tools, cfg.Workers, cfg.Queue, cfg.Workflow
			cfg.Backend = b
			return cfg
		}
	}
}

// instance picks one of a function's two, if their clocks can differ.
func (w *world) instance() int {
	if w.struck(skew) {
		return w.dice.IntN(2)
	}
	return 0
}

func (w *world) worker() *worker.Worker {
	r, i := w.harness, w.instance()
	if r.workers[i] == nil {
		r.workers[i] = worker.New(r.wire(workerClock + i))
	}
	return r.workers[i]
}

func (w *world) api() http.Handler {
	r, i := w.harness, w.instance()
	if r.apis[i] == nil {
		r.apis[i] = harness.New(r.wire(apiClock+i), nil).API
	}
	return r.apis[i]
}

// slack is how far a function's time can be from the world's.
func (w *world) slack() time.Duration {
	if w.struck(skew) {
		return run.MaxSkew
	}
	return 0
}

// panicWatch keeps the worker from hiding a panic in its log.
type panicWatch struct{ stack *Stack }

func (w panicWatch) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("msg=panic")) {
		w.stack.panicked(string(line))
	}
	return len(line), nil
}
