package workbench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"interlock/internal/base/builtin"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/local/script"
	"interlock/internal/state/journal"
	"interlock/internal/state/queue"
	"interlock/shared/actor"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

const (
	// maxWakeUps is far more than any run needs.
	maxWakeUps = 200
	// leastWait spares a run the short waits that follow its quick tries.
	leastWait = 30 * time.Second
)

// noQueue loses every wake-up. The bench wakes the run that it means to.
type noQueue struct{}

func (noQueue) Wake(context.Context, string) error                     { return nil }
func (noQueue) DeadLetter(context.Context, string, *fault.Error) error { return nil }

func (b *Bench) nextKey() string {
	b.requests++
	return fmt.Sprint("request-", b.requests)
}

// Begin accepts a run in which the model makes a call with each of these arguments, in one reply.
func (b *Bench) Begin(ctx context.Context, caller actor.Actor, arguments ...json.RawMessage) (id string, err error) {
	var lines []string
	for _, one := range arguments {
		lines = append(lines, script.Spell(b.offered().Name, one))
	}
	return b.accept(ctx, caller, strings.Join(lines, "\n"))
}

// BeginRepeat accepts a run in which the model asks for an effect to be made once more.
func (b *Bench) BeginRepeat(ctx context.Context, caller actor.Actor, effect string) (id string, err error) {
	arguments := fmt.Appendf(nil, `{"effect_id": %q, "why": "The user means a second one."}`, effect)
	return b.accept(ctx, caller, script.Spell(builtin.Repeat, arguments))
}

func (b *Bench) accept(ctx context.Context, caller actor.Actor, input string) (id string, err error) {
	request := run.Request{Body: run.Body{Agent: agentName, Input: input}, RequestID: b.nextKey(), Actor: caller}
	head, _, err := b.Backend.Journal.Create(ctx, request, b.Clock.Now().UTC(), journal.Admission{Check: func(run.Request) error { return nil }})
	return head.ID, err
}

// Order has the operator order an effect undone.
func (b *Bench) Order(ctx context.Context, effect string) (id string, err error) {
	view, err := b.Operator.Compensate(ctx, effect, b.nextKey(), "It was made by the bench.")
	return view.ID, err
}

// Wake delivers some copies of a run's wake-up at once, and reports whether their worker was killed.
func (b *Bench) Wake(ctx context.Context, id string, copies int) (killed bool) {
	life, kill := context.WithCancel(context.WithValue(ctx, workerKey{}, true))
	defer kill()
	b.mu.Lock()
	b.killWorker = kill
	b.mu.Unlock()
	var workers sync.WaitGroup
	for range copies {
		workers.Go(func() {
			_, _ = b.handlers.Worker.Handle(life, events.SQSEvent{Records: []events.SQSMessage{{MessageId: id, Body: queue.WakeUp(id)}}}) // A failed run is due again.
		})
	}
	workers.Wait()
	return life.Err() != nil
}

// State folds a run.
func (b *Bench) State(ctx context.Context, id string) (*run.State, journal.Head, error) {
	head, err := b.Backend.Journal.Head(ctx, id)
	if err != nil {
		return nil, head, err
	}
	state, err := b.Backend.Journal.Load(ctx, head)
	return state, head, err
}

// Decide has an approver decide.
func (b *Bench) Decide(ctx context.Context, approval run.Approval, choice run.Choice) error {
	approver := actor.Actor{ID: "bench-approver", Tenant: approval.Requester.Tenant, Roles: []string{approval.ApproverRole}}
	_, err := b.handlers.Approve.Decide(ctx, approver, approval.ID, views.Ballot{Choice: choice, Digest: approval.Digest})
	return err
}

// Driving says how a run is taken along. Every action that waits is approved.
type Driving struct {
	// Copies is how many of each wake-up are delivered. Zero means one.
	Copies int
	// UntilKilled leaves the run where its worker dies.
	UntilKilled bool
	// Patience leaves a run that has been waiting out a passing failure for so long. Zero never does.
	Patience time.Duration
	// Witness says whether an uncertain effect happened. With none, that is an error.
	Witness func() (run.Choice, error)
}

// Drive wakes a run, skipping to each time that it is due, until nothing about it is open. One that keeps
// retrying is woken later each time, as it could be by a slow queue, so that a wait of days takes few wake-ups.
func (b *Bench) Drive(ctx context.Context, id string, how Driving) (*run.State, error) {
	var retried time.Duration
	for range maxWakeUps {
		killed := b.Wake(ctx, id, max(1, how.Copies))
		state, head, err := b.State(ctx, id)
		if err != nil || (killed && how.UntilKilled) || (head.Result != nil && len(head.Approvals) == 0) {
			return state, err
		}
		answered, err := b.answer(ctx, slices.Concat(state.Approvals(), state.Referrals()), how)
		if err != nil {
			return state, err
		}
		switch wait := head.Due.Sub(b.Clock.Now()); {
		case answered:
		case state.Hold == nil || !state.Hold.Retrying:
			retried = 0
			b.Clock.Skip(wait)
		case how.Patience > 0 && retried >= how.Patience:
			return state, nil
		default:
			wait = max(wait, retried, leastWait)
			retried += wait
			b.Clock.Skip(wait)
		}
	}
	return nil, fmt.Errorf("the run was still open after %d wake-ups", maxWakeUps)
}

func (b *Bench) answer(ctx context.Context, questions []run.Approval, how Driving) (answered bool, err error) {
	for _, question := range questions {
		decided, err := b.Backend.Decisions.Get(ctx, question.ID)
		choice := run.Approve
		switch {
		case decided != nil:
			continue
		case err == nil && question.Kind == run.AboutOutcome && how.Witness == nil:
			err = errors.New("a person was asked whether it had happened" + b.logged())
		case err == nil && question.Kind == run.AboutOutcome:
			choice, err = how.Witness()
		}
		if err == nil {
			err = b.Decide(ctx, question, choice)
		}
		if err != nil {
			return false, err
		}
		answered = true
	}
	return answered, nil
}

// Play takes one call through the harness, and returns the run and its last call: for a bulk tool, the one after the dry run.
func (b *Bench) Play(ctx context.Context, caller actor.Actor, arguments json.RawMessage) (*run.State, *run.Call, error) {
	id, err := b.Begin(ctx, caller, arguments)
	if err != nil {
		return nil, nil, err
	}
	return b.Finish(ctx, id)
}

// Finish is Play for a run that has begun.
func (b *Bench) Finish(ctx context.Context, id string) (*run.State, *run.Call, error) {
	state, err := b.Drive(ctx, id, Driving{})
	if err != nil {
		return nil, nil, err
	}
	calls := slices.Collect(state.AllCalls())
	if len(calls) == 0 {
		return nil, nil, fmt.Errorf("the run made no call, and ended as %s", state.Ending.Reason)
	}
	return state, calls[len(calls)-1], nil
}

// Invoke goes straight to the tool, as a harness that checked nothing would.
func (b *Bench) Invoke(ctx context.Context, request contract.Request) (response contract.Response, err error) {
	request.Format, request.Tool = contract.Format, b.Tool.Name
	payload, err := json.Marshal(request)
	if err == nil {
		payload, err = b.invokeOnce(ctx, payload)
	}
	if err != nil {
		return response, err
	}
	return b.Tool.ReadResponse(request, payload)
}

func (b *Bench) invokeOnce(ctx context.Context, payload []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 3*contract.MaxTimeout)
	defer cancel()
	return b.function.Invoke(ctx, payload)
}
