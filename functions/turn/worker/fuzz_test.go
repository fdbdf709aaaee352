package worker_test

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-lambda-go/events"

	"interlock/functions/turn/worker"
	"interlock/internal/cli/tracetree"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/model"
	"interlock/internal/domain/replay"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/domain/views/trace"
	"interlock/internal/local/memory"
	"interlock/internal/state/backend"
	"interlock/internal/state/decision"
	"interlock/internal/state/draft"
	"interlock/internal/state/journal"
	"interlock/internal/state/queue"
	"interlock/internal/state/store"
	"interlock/internal/test/bank"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

type finalAnswer struct{}

func (finalAnswer) Converse(context.Context, model.Request) (model.Reply, *model.Failure) {
	return model.Reply{Stop: model.EndTurn, Blocks: []model.Block{{Text: "Done."}}}, nil
}

// moments returns the runs table as it was after each commit of an eventful run.
func moments(f *testing.F, r *rig.Rig) (tables [][]store.Write) {
	var mu sync.Mutex
	r.At(func(p rig.Point) bool {
		mu.Lock()
		defer mu.Unlock()
		if p == rig.AfterCommit {
			tables = append(tables, r.Runs.Dump())
		}
		return false
	})
	r.Bank.Inject(bank.DropResponse)
	r.Model.Play(Fail(503, "ServiceUnavailableException"), Call(Use("list_payments", "{}"), rig.Refund("pi_mug", 100), rig.Refund("pi_chair", 24000)))
	r.Decide(r.WantWaiting(r.Run(rig.Request("a"))), run.Approve)
	if view := r.Settle(rig.Request("a").RunID()); len(view.Effects) != 2 {
		f.Fatalf("the run is %+v", view)
	}
	return tables
}

// FuzzJournal damages the latest record of a run's events, and gives the run to all that reads it. None may panic or hang.
func FuzzJournal(f *testing.F) {
	r, id := rig.New(f, rig.Config{Open: rig.InMemory}), rig.Request("a").RunID()
	tables := moments(f, r)
	latest := func(table []store.Write) int {
		return slices.IndexFunc(table, func(w store.Write) bool { return w.Sort == "head" }) - 1
	}
	for i, table := range tables {
		value := string(table[latest(table)].Value)
		f.Add(uint8(i), value)
		// A decoder ignores a field that it does not know, so each of these loses one.
		names := map[string]bool{}
		for part := range strings.SplitSeq(value, `":`) {
			names[part[strings.LastIndex(part, `"`)+1:]] = true
		}
		for _, name := range slices.Sorted(maps.Keys(names)) {
			f.Add(uint8(i), strings.ReplaceAll(value, `"`+name+`":`, `"lost":`))
		}
	}
	tools, err := contract.Load(rig.Contracts(f))
	testkit.Must(f, err)
	agents, err := agent.Load(rig.Agents(f, nil), tools)
	testkit.Must(f, err)

	f.Fuzz(func(t *testing.T, moment uint8, value string) {
		writes, table, logs, now := slices.Clone(tables[int(moment)%len(tables)]), memory.New(), &rig.Logs{}, &rig.Clock{}
		writes[latest(writes)].Value = []byte(value)
		if table.Commit(t.Context(), writes...) != nil {
			return // It is too large to have been stored.
		}
		j := journal.New(table)
		head, err := j.Head(t.Context(), id)
		testkit.Must(t, err)
		if recording, err := j.Recording(t.Context(), head); err == nil {
			_, _ = tracetree.Of(recording.Events)
			if state, err := replay.Run(recording, agents["support"], func(replay.Entry) {}); err == nil {
				views.Audit(state, tools)
			}
		}
		now.Set(head.Due)
		_, err = worker.New(worker.Config{
			Backend: backend.Backend{
				Tools: tools, Journal: j, Drafts: draft.New(r.Drafts), Decisions: decision.New(r.Decisions.Store), Queue: &rig.Queue{}, Workflow: &r.Workflow,
				Clock: now.Now, Log: slog.New(slog.NewTextHandler(logs, nil)),
			},
			Agents: agents, Model: finalAnswer{},
			Invoke: func(context.Context, string, []byte) ([]byte, error) { return nil, errors.New("no tool") },
			After:  now.After, Observe: func([]trace.Span) {},
		}).Handle(t.Context(), events.SQSEvent{Records: []events.SQSMessage{{MessageId: "m", Body: queue.WakeUp(id)}}})
		testkit.Must(t, err)
		if strings.Contains(logs.String(), "msg=panic") {
			t.Fatal(logs)
		}
	})
}
