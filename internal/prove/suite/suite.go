// Package suite is the contract suite: what every tool must be seen to do, through the harness and at its own door.
package suite

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"interlock/internal/domain/run"
	"interlock/internal/prove/workbench"
	"interlock/shared/contract"
)

// toolsAtOnce bounds the processes: a tool's checks take about fifty.
const toolsAtOnce = 4

// Result is one check of one tool. Err is nil unless it failed.
type Result struct {
	// Check is its name, followed by the reason if this tool could not be put through it.
	Tool, Check string
	Err         error
}

// NotShown comes before that reason.
const NotShown = " - NOT SHOWN: "

// unshown ends a check that found nothing wrong, and could not go all the way.
type unshown string

func (u unshown) Error() string { return string(u) }

func resultOf(tool, check string, err error) Result {
	if why, is := errors.AsType[unshown](err); is {
		return Result{Tool: tool, Check: check + NotShown + string(why)}
	}
	return Result{tool, check, err}
}

// exam is one check in progress, on a bench of its own.
type exam struct {
	*workbench.Bench
	ctx context.Context
	// once is what one call makes.
	once []string
}

type check struct {
	name    string
	applies bool
	run     func(context.Context, workbench.Rehearsal) error
}

func onBench(run func(exam) error) func(context.Context, workbench.Rehearsal) error {
	return func(ctx context.Context, r workbench.Rehearsal) error {
		return r.Use(ctx, func(b *workbench.Bench) error { return run(exam{b, ctx, r.Effects}) })
	}
}

func checks(tool contract.Contract) []check {
	// The checks on callers reach a compensation by way of the tool that it undoes.
	called, writes := !tool.IsCompensation(), tool.Writes()
	return []check{
		{"malformed calls fail", called, onBench(exam.malformed)},
		{"unauthorized calls fail", called, onBench(exam.unauthorized)},
		{"cross-tenant calls fail", called, onBench(exam.crossTenant)},
		{"an expired approval fails", called && writes, onBench(exam.expiredApproval)},
		{"a mismatched approval fails", called && writes, onBench(exam.mismatchedApproval)},
		{"a repeat changes nothing", called && writes, onBench(exam.repeat)},
		{"a deliberate repeat is approved, and happens once", called && writes, onBench(exam.deliberateRepeat)},
		{"what an approver is shown holds still", called && writes, onBench(exam.steady)},
		{"A, B, A ends on A", tool.SetsState(), onBench(exam.setBack)},
		{"a late redelivery overwrites nothing", tool.SetsState(), onBench(exam.redelivered)},
		{"an unused ticket overwrites nothing", tool.SetsState(), onBench(exam.overtaken)},
		{"a delayed request overwrites nothing", tool.SetsState(), onBench(exam.delayed)},
		{"throttling settles", true, settles(workbench.Throttle)},
		{"partial failure settles", true, settles(workbench.FailBefore, workbench.FailAfter)},
		{"a timeout before the effect settles", true, settles(workbench.HangBefore)},
		{"a timeout after the effect settles", writes, settles(workbench.HangAfter)},
		{"it is undone as its contract says", called && writes, onBench(exam.undo)},
		{"the audit is complete and redacted", called, onBench(exam.audit)},
		{"callers of the previous version work", called && tool.Version > 1, onBench(exam.previousVersion)},
	}
}

// Run makes every check that applies to each tool. Many run together, since some wait out a tool's real timeout.
func Run(ctx context.Context, subjects ...workbench.Subject) []Result {
	results := make([][]Result, len(subjects))
	var group errgroup.Group
	group.SetLimit(toolsAtOnce)
	for i, subject := range subjects {
		group.Go(func() error {
			results[i] = examine(ctx, subject)
			return nil
		})
	}
	_ = group.Wait() // Every failure is in a result.
	return slices.Concat(results...)
}

func examine(ctx context.Context, subject workbench.Subject) []Result {
	rehearsal, err := subject.Rehearse(ctx)
	good := Result{subject.Tool.Name, "a good call works", err}
	if err != nil {
		return []Result{good}
	}
	applying := slices.DeleteFunc(checks(subject.Tool), func(c check) bool { return !c.applies })
	results := make([]Result, len(applying))
	var group sync.WaitGroup
	for i, c := range applying {
		group.Go(func() { results[i] = resultOf(good.Tool, c.name, c.run(ctx, rehearsal)) })
	}
	group.Wait()
	return append([]Result{good}, results...)
}

// settles has each mishap befall each of the call's requests to its downstream.
func settles(mishaps ...workbench.Mishap) func(context.Context, workbench.Rehearsal) error {
	return func(ctx context.Context, r workbench.Rehearsal) error {
		var faults []workbench.Fault
		for i, boundary := range r.Boundaries {
			for _, mishap := range mishaps {
				if boundary.Port == workbench.Downstream {
					faults = append(faults, workbench.Fault{At: i, Mishap: mishap})
				}
			}
		}
		if len(faults) == 0 {
			return errors.New("the call sent its sandbox nothing that could go wrong")
		}
		failures := make([]error, len(faults))
		var group sync.WaitGroup
		for i, fault := range faults {
			group.Go(func() {
				if err := settled(ctx, r, fault); err != nil {
					failures[i] = fmt.Errorf("%s, %s: %w", r.Boundaries[fault.At].Detail, fault.Mishap, err)
				}
			})
		}
		group.Wait()
		return errors.Join(failures...)
	}
}

func settled(ctx context.Context, r workbench.Rehearsal, fault workbench.Fault) error {
	v, err := r.Try(ctx, workbench.Trial{Fault: fault, Sequel: workbench.Resumed})
	switch e := r.Tool.Effect; {
	case err != nil:
		return err
	case v.Problem != "":
		return fmt.Errorf("%s: the sandbox has %q, and one call makes %q", v.Problem, v.Effects, r.Effects)
	case v.Asked && (fault.Mishap == workbench.Throttle || (e.Reconciles && e.SettleMS > 0)):
		return errors.New("a person was asked, though the tool should have been able to tell")
	default:
		return nil
	}
}

// wantEffects requires that the sandbox has counted so many.
func (e exam) wantEffects(n int, when string) error {
	effects, err := e.Effects()
	if err == nil && len(effects) != n {
		err = fmt.Errorf("%s, the sandbox has %q; it should have %d effects", when, effects, n)
	}
	return err
}

// is requires an outcome's status and, unless none is given, one of these codes.
func is(outcome contract.Outcome, what string, status contract.Status, codes ...string) error {
	if outcome.Status == status && (len(codes) == 0 || (outcome.Error != nil && slices.Contains(codes, outcome.Error.Code))) {
		return nil
	}
	return fmt.Errorf("%s gave %s (%w); it should give %s %s", what, outcome.Status, outcome.Error, status, codes)
}

// good makes the scenario's call, with these arguments, and requires it to succeed.
func (e exam) good(what string, arguments []byte) (*run.State, *run.Call, error) {
	state, call, err := e.Play(e.ctx, e.Call.Caller, arguments)
	if err == nil {
		err = is(*call.Outcome, what, contract.Succeeded)
	}
	return state, call, err
}

// inTurn stops at the first step that fails.
func inTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
