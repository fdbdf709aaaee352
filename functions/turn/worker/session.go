package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"interlock/internal/base/parallel"
	"interlock/internal/base/retry"
	"interlock/internal/domain/core"
	"interlock/internal/domain/origin"
	"interlock/internal/domain/quota"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views/trace"
	"interlock/internal/state/journal"
	"interlock/internal/state/record"
	"interlock/shared/fault"
)

const (
	// recheckEvery bounds the delay when the wake-up of a waiting or queued run is lost.
	recheckEvery = 5 * time.Minute
	// retryAfterError is how soon a run is due when its worker could not go on.
	retryAfterError = 5 * time.Second
)

var (
	// errLetGo unwinds a driver that has left its run, with a due time, to a later worker.
	errLetGo = errors.New("the run was let go")
	// errGivenBack wraps the error of a worker that has left its run free, and due.
	errGivenBack = errors.New("the run was given back")
)

// session is one worker's hold on one run: its head, its lease and its machine. Events are committed only when something
// depends on them, which makes a step two commits: before the model is asked, and before its calls are executed.
type session struct {
	*Worker
	life *lifetime
	head journal.Head
	run  *core.Machine
	// loaded is how many events the machine began with.
	loaded int
	spans  trace.Tracer
	// holder names this session in its lease. leasedUntil is zero until it has tried to take one.
	holder      string
	leasedUntil time.Time
	// due is when the run itself next needs a worker. Its outbox can make the head due sooner.
	due time.Time
	// counts is how many commits have added to the counts behind quotas.
	counts int
	// askedAboutReads is whether any read of the caller's has been put to a person. It is nil until the run first comes to the gate.
	askedAboutReads *bool
}

// load folds the run's journal, and has the tracer catch up. Whoever committed those events has reported their spans.
func (s *session) load(ctx context.Context) error {
	deployed, err := s.Agents.Get(s.head.Agent)
	if err != nil && !fault.Is(err, fault.CodeUnknownAgent) {
		return fmt.Errorf("loading the agent: %w", err)
	}
	frame := core.Frame{Agent: deployed, Tools: s.Tools, Secrets: s.Secrets, Counted: s.head.Counted, Now: s.Now()}
	var entries []journal.Entry
	frame.State, entries, err = s.Journal.Resume(ctx, s.head)
	s.run, s.loaded = core.New(frame), s.head.Seq
	s.retrace(entries)
	return err
}

func (s *session) retrace(entries []journal.Entry) {
	s.spans = trace.Tracer{}
	for i := 0; i < len(entries) && s.Observe != nil; i++ {
		s.spans.SkipTo(entries[i].Seq)
		_, _ = s.spans.Add(entries[i].Event) // It has been folded before.
	}
}

// restore gives the machine what its run froze.
func (s *session) restore(ctx context.Context, start run.Start) error {
	spec, err := s.Journal.Specs.Of(ctx, s.run.State.Request, start)
	if err != nil {
		return fmt.Errorf("reading the run's spec: %w", err)
	}
	return s.restoreWith(ctx, spec, start.Turns)
}

func (s *session) restoreWith(ctx context.Context, spec run.Spec, turns int) error {
	var history run.History
	var earlier []origin.Evidence
	var withPerson bool
	err := parallel.Do(ctx,
		func(ctx context.Context) (err error) {
			history, err = s.Journal.Conversations.History(ctx, s.head, turns, spec)
			return err
		},
		func(ctx context.Context) (err error) {
			earlier, err = s.Journal.Conversations.Evidence(ctx, s.head, turns, spec)
			return err
		},
		func(ctx context.Context) (err error) {
			withPerson, err = s.Journal.HandOffs.WithPerson(ctx, s.head)
			return err
		})
	if err != nil {
		return fmt.Errorf("reading the conversation: %w", err)
	}
	if s.head.Direct {
		traces, err := s.Journal.Direct.Traces(ctx, s.head)
		if err != nil {
			return fmt.Errorf("reading the caller's earlier calls: %w", err)
		}
		for _, trace := range traces {
			earlier, history.Memory.Actions = append(earlier, trace.Evidence), append(history.Memory.Actions, trace.Met...)
		}
	}
	s.step(core.Restored{Spec: spec, History: history, Earlier: earlier, WithPerson: withPerson})
	return nil
}

func (s *session) step(in core.Input) bool { return s.run.Step(s.Now(), in) }

// salvage ends a run whose records are damaged.
func (s *session) salvage(ctx context.Context, cause *fault.Error) error {
	head, sound, known, err := s.Journal.Salvage(ctx, s.head)
	if err != nil {
		return fmt.Errorf("salvaging the run: %w", err)
	}
	s.Log.Error("a run's records are damaged", "run_id", head.ID, "error", cause)
	s.head = head
	s.retrace(sound)
	s.step(core.Damaged{Cause: cause, Sound: journal.EventsOf(sound), Known: known, Unsettled: head.Unsettled, Result: head.Result})
	return s.finish(ctx)
}

// finish stores the result of a run that has ended.
func (s *session) finish(ctx context.Context) error {
	if err := s.commit(ctx, journal.Change{Due: s.run.FollowUpAt(s.Now())}); err != nil {
		return err
	}
	ending := s.run.State.Ending
	log := s.Log.With("run_id", s.head.ID, "agent", s.head.Agent, "reason", ending.Reason, "steps", s.run.State.Usage.Steps)
	if ending.Reason == run.Failed || ending.Reason == run.NeedsHuman {
		log.Error("run ended", "code", ending.Error.Code)
	} else {
		log.Info("run ended")
	}
	return errLetGo
}

// letGo commits, and leaves the run until it is woken or falls due.
func (s *session) letGo(ctx context.Context, due time.Time) error {
	s.due = due
	uncommitted, _ := s.run.Uncommitted()
	dueAlready := s.head.Due.After(s.Now()) && !s.head.Due.After(due)
	if !uncommitted && dueAlready && s.head.Lease == nil && s.head.Places == (quota.Places{}) {
		return errLetGo
	}
	return cmp.Or(s.commit(ctx, journal.Change{Due: due, IdleAfter: s.loaded}), errLetGo)
}

// handOver passes the run to a fresh invocation.
func (s *session) handOver(ctx context.Context) error {
	if err := s.commit(ctx, journal.Change{Standing: quota.Working, Due: s.Now()}); err != nil {
		return err
	}
	s.Wake(ctx, s.head.ID)
	return errLetGo
}

// giveBack frees a run whose worker has met an error, so that it need not wait out the lease. What was not committed is void.
// While the store is down nothing else can free it, so a worker that may hold the lease keeps trying until that ends.
func (s *session) giveBack(ctx context.Context, cause error) error {
	after := retryAfterError
	if record.TooNew(cause) {
		after = recheckEvery
	}
	whileLeased := func(failures int, err error) (time.Duration, bool) {
		wait := min(50*time.Millisecond<<min(failures, 10), retryAfterError)
		return wait, !record.Unreadable(err) && s.Now().Add(wait).Before(s.leasedUntil)
	}
	release := func() error { return s.Journal.Release(ctx, s.head.ID, s.holder, s.Now().Add(after), s.Now()) }
	if ctx.Err() != nil || retry.DoOn(ctx, s.After, whileLeased, release) != nil {
		return cause
	}
	return fmt.Errorf("%w: %w", errGivenBack, cause)
}
