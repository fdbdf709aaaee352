package workbench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/local/scenario"
)

// Sequel is what follows a fault.
type Sequel string

// Under the last two, the fault is fatal.
const (
	Resumed Sequel = "resumed"
	// Replanned has another run make the call, in other words, before the first resumes. If that has to wait for the first, it goes on afterwards.
	Replanned Sequel = "re-planned first"
	// KeysExpired resumes the run after the downstream has forgotten its idempotency keys.
	KeysExpired Sequel = "keys expired"
)

// Trial is a subject's call, with something going wrong.
type Trial struct {
	Fault  Fault
	Sequel Sequel
	// Copies is how many of each queue message are delivered at once. Zero means one.
	Copies int
	// Twice has the model make the call twice in one reply.
	Twice bool
}

// Rehearsal is a subject's call with nothing going wrong.
type Rehearsal struct {
	Subject
	Boundaries []Boundary
	Effects    []string
}

// trial is one in progress.
type trial struct {
	*Bench
	want    []string
	started time.Time
	// before counts the effects from before the trial. undoes is the effect that a compensation is for.
	before int
	undoes string
	runs   []string
	asked  bool
}

// Rehearse makes the call once, and requires what the scenario says of it.
func (s Subject) Rehearse(ctx context.Context) (r Rehearsal, err error) {
	r.Subject = s
	err = s.Use(ctx, func(b *Bench) error {
		t := &trial{Bench: b}
		if err := t.begin(ctx, Trial{}); err != nil {
			return err
		}
		_, call, err := b.Finish(ctx, t.runs[0])
		if err != nil {
			return err
		}
		r.Boundaries = b.Crossed()
		r.Effects, err = t.effects()
		switch {
		case !call.Outcome.Applied() || call.Outcome.Error != nil:
			return fmt.Errorf("the scenario's call gave %s: %w%s", call.Outcome.Status, call.Outcome.Error, b.logged())
		case err != nil:
			return err
		case s.Tool.IsCompensation() && len(r.Effects) == 0:
			return fmt.Errorf("the sandbox counted nothing when %s was undone", s.Call.Tool)
		case len(s.Before) > 0 && len(r.Effects) == 0:
			return fmt.Errorf("the call gave %s, and the sandbox counted nothing", call.Outcome.Status)
		case !s.Tool.IsCompensation() && len(s.Before) == 0 && len(r.Effects) != int(s.Call.Effects):
			return fmt.Errorf("the scenario says that the call has %d effects, and the sandbox counted %q", s.Call.Effects, r.Effects)
		default:
			return nil
		}
	})
	return r, err
}

// Try runs a trial on a fresh bench. Its error means that there is no verdict.
func (r Rehearsal) Try(ctx context.Context, plan Trial) (v Verdict, err error) {
	plan.Fault.Fatal = plan.Fault.Mishap != "" && (plan.Sequel == Replanned || plan.Sequel == KeysExpired)
	err = r.Use(ctx, func(b *Bench) (err error) {
		t := &trial{Bench: b, want: r.Effects}
		if err := t.play(ctx, plan); err != nil {
			return err
		}
		if plan.Fault.Mishap != "" && len(b.Crossed()) <= plan.Fault.At {
			return fmt.Errorf("boundary %d was not reached, so the call does not go the same way each time", plan.Fault.At)
		}
		if !b.downstream.gaveUp() {
			return errors.New("the tool is still waiting for its downstream, long after its timeout; pass its context to every request")
		}
		b.Arm(Fault{})
		v, err = t.judge(ctx)
		return err
	})
	return v, err
}

// prelude makes the calls that come before the trial's own.
func (t *trial) prelude(ctx context.Context) error {
	earlier := t.Before
	if t.Tool.IsCompensation() || t.Again {
		earlier = []scenario.Arguments{t.Call.Arguments}
	}
	for _, arguments := range earlier {
		state, call, err := t.Play(ctx, t.Call.Caller, arguments.JSON())
		if err != nil {
			return err
		}
		made, err := t.Effects()
		if err != nil {
			return err
		}
		t.undoes, t.before = state.EffectID(call), len(made)
	}
	if t.Again {
		t.Clock.Skip(time.Duration(t.Tool.Effect.WindowMS) * time.Millisecond)
	}
	return nil
}

func (t *trial) begin(ctx context.Context, plan Trial) error {
	if err := t.prelude(ctx); err != nil {
		return err
	}
	t.started = t.Clock.Now()
	t.Arm(plan.Fault)
	arguments := []json.RawMessage{t.Call.Arguments.JSON()}
	if plan.Twice {
		arguments = append(arguments, t.Reworded("Once more."))
	}
	return t.ask(ctx, arguments...)
}

func (t *trial) ask(ctx context.Context, arguments ...json.RawMessage) (err error) {
	var id string
	if t.Tool.IsCompensation() {
		id, err = t.Order(ctx, t.undoes)
	} else {
		id, err = t.Begin(ctx, t.Call.Caller, arguments...)
	}
	t.runs = append(t.runs, id)
	return err
}

func (t *trial) play(ctx context.Context, plan Trial) error {
	how := Driving{Copies: plan.Copies, UntilKilled: true, Witness: t.witness}
	err := t.begin(ctx, plan)
	if err == nil {
		_, err = t.Drive(ctx, t.runs[0], how)
	}
	switch {
	case err == nil && plan.Sequel == Replanned:
		// What only the first run can finish holds the second up, but not before the second has had time to settle it wrongly.
		err = t.replan(ctx, 2*time.Duration(t.Tool.Effect.SettleMS)*time.Millisecond+3*time.Minute)
	case err == nil && plan.Sequel == KeysExpired:
		err = t.OutliveKeys()
	}
	how.UntilKilled = false
	for i := 0; i < len(t.runs) && err == nil; i++ {
		_, err = t.Drive(ctx, t.runs[i], how)
	}
	return err
}

func (t *trial) replan(ctx context.Context, patience time.Duration) error {
	err := t.ask(ctx, t.Reworded(fmt.Sprint("Wording ", len(t.runs))))
	if err == nil {
		_, err = t.Drive(ctx, t.runs[len(t.runs)-1], Driving{Patience: patience, Witness: t.witness})
	}
	return err
}

func (t *trial) effects() ([]string, error) {
	all, err := t.Effects()
	return all[min(t.before, len(all)):], err
}

// witness is a person who looks in the downstream system, and says what is there.
func (t *trial) witness() (run.Choice, error) {
	t.asked = true
	got, err := t.effects()
	if len(surplus(t.want, got)) > 0 {
		return run.DidNotHappen, err
	}
	return run.Happened, err
}

// surplus returns the lines of a that b has no match for.
func surplus(a, b []string) []string {
	a = slices.Clone(a)
	for _, line := range b {
		if i := slices.Index(a, line); i >= 0 {
			a = slices.Delete(a, i, i+1)
		}
	}
	return a
}
