package workbench

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"interlock/internal/domain/model"
	"interlock/internal/state/store"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// Port is what a boundary lies between.
type Port string

// The worker crosses the first three, and the tool the others.
const (
	Journal    Port = "journal commit"
	Model      Port = "model call"
	Invoke     Port = "invoke"
	Ledger     Port = "ledger commit"
	Downstream Port = "downstream"
)

// Boundary is one crossing of a port.
type Boundary struct {
	Port   Port
	Detail string
}

// Mishap is what goes wrong at a boundary.
type Mishap string

// The first two can happen anywhere, the next two at an invoke, and all but Doubled at the downstream.
const (
	KillBefore   Mishap = "killed before"
	KillAfter    Mishap = "killed after"
	Doubled      Mishap = "delivered twice"
	LoseResponse Mishap = "response lost"
	LoseRequest  Mishap = "request lost"
	LandLate     Mishap = "lands late"
	Outage       Mishap = "response lost, then an outage"
	FailBefore   Mishap = "503, not applied"
	FailAfter    Mishap = "502, applied"
	Throttle     Mishap = "429"
	HangBefore   Mishap = "times out, not applied"
	HangAfter    Mishap = "times out, applied"
)

// Fault is a mishap at the boundary of that index, counted from when it is armed. The zero value is none.
type Fault struct {
	At     int
	Mishap Mishap
	// Fatal then kills the worker and the tool as well, as a host that goes down would.
	Fatal bool
}

var errBroken = errors.New("the bench broke this")

type faults struct {
	mu      sync.Mutex
	armed   Fault
	crossed []Boundary
	// killWorker cuts the worker off from every port, which is all that the rest could see of its death.
	killWorker context.CancelFunc
	// executes are the payloads of every execute so far.
	executes [][]byte
	// denied is how many effects the sandbox had when the tool, cut off from it, said that nothing had happened.
	denied int
}

// Arm sets the fault, and starts counting boundaries again.
func (f *faults) Arm(fault Fault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.armed, f.crossed = fault, nil
}

// Crossed returns the boundaries since Arm.
func (f *faults) Crossed() []Boundary {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.crossed)
}

// cross calls do, with any mishap but a death, unless the process dies first.
func (b *Bench) cross(boundary Boundary, do func(Mishap) error) error {
	b.mu.Lock()
	var due Fault
	if len(b.crossed) == b.armed.At {
		due = b.armed
	}
	b.crossed = append(b.crossed, boundary)
	killWorker := b.killWorker
	b.mu.Unlock()

	err := errBroken
	if due.Mishap != KillBefore {
		err = do(due.Mishap)
	}
	killed, inTool := due.Mishap == KillBefore || due.Mishap == KillAfter, boundary.Port == Ledger || boundary.Port == Downstream
	if due.Fatal || (killed && !inTool) {
		killWorker()
	}
	if due.Fatal || (killed && inTool) {
		b.function.Kill()
	}
	if killed || due.Fatal {
		return errBroken
	}
	return err
}

// workerKey marks the context of a worker. The API's commits are no boundary.
type workerKey struct{}

type breakableTable struct {
	store.Store
	bench *Bench
	port  Port
}

func (t breakableTable) Commit(ctx context.Context, writes ...store.Write) error {
	commit := func(Mishap) error { return t.Store.Commit(ctx, writes...) }
	if ctx.Err() != nil || (t.port == Journal && ctx.Value(workerKey{}) == nil) {
		return commit("")
	}
	boundary := Boundary{Port: t.port}
	if t.port == Ledger {
		boundary.Detail = t.purpose(ctx, writes[0])
	}
	return t.bench.cross(boundary, commit)
}

// purpose names a ledger's commit by what it does to the record that it is about.
func (t breakableTable) purpose(ctx context.Context, write store.Write) string {
	pending := []byte(`"state":"pending"`)
	was, _ := t.Get(ctx, write.Key) // Only the name depends on it.
	switch {
	case bytes.Contains(write.Value, pending):
		return "intent"
	case bytes.Contains(was.Value, pending):
		return "outcome"
	default:
		return "note"
	}
}

type breakableModel struct {
	model.Model
	bench *Bench
}

func (m breakableModel) Converse(ctx context.Context, request model.Request) (reply model.Reply, failure *model.Failure) {
	if m.bench.cross(Boundary{Port: Model}, func(Mishap) error {
		reply, failure = m.Model.Converse(ctx, request)
		return nil
	}) != nil {
		return reply, &model.Failure{Kind: model.Lost, Error: fault.From(errBroken)}
	}
	return reply, failure
}

func (b *Bench) invokeBreakably(ctx context.Context, _ string, payload []byte) (response []byte, err error) {
	var request contract.Request
	if err := errors.Join(ctx.Err(), json.Unmarshal(payload, &request)); err != nil {
		return nil, err
	}
	if request.Op == contract.Execute {
		b.mu.Lock()
		b.executes = append(b.executes, payload)
		b.mu.Unlock()
	}
	err = b.cross(Boundary{Invoke, string(request.Op)}, func(mishap Mishap) (err error) {
		var twin sync.WaitGroup
		if mishap == Doubled {
			twin.Go(func() { _, _ = b.function.Invoke(ctx, payload) }) // Nobody is waiting for its answer.
		}
		response, err = b.function.Invoke(ctx, payload)
		twin.Wait()
		if mishap == LoseResponse {
			return errBroken
		}
		return err
	})
	if err == nil && request.Ticket != nil {
		err = b.noteDenial(response)
	}
	return response, err
}

// noteDenial catches a tool that takes an outage for a no. Its run would try again and might hide that, but need not: it could be cancelled.
func (b *Bench) noteDenial(response []byte) error {
	var outcome contract.Outcome
	_ = json.Unmarshal(response, &outcome) // The worker deals with an answer that makes no sense.
	if outcome.Status != contract.Rejected || !b.downstream.catchUp(b.Clock.Now()) {
		return nil
	}
	effects, err := b.downstream.effects()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.denied = max(b.denied, len(effects))
	return err
}
