package eval

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

// observed is what came of one trial, or of one of its turns.
type observed struct {
	// views has one for each request, and states one for each run, those of sub-agents too.
	views      []run.View
	states     []*run.State
	downstream []string
	approvals  int
}

// together is what came of some turns in all, but for what the sandboxes counted.
func together(turns []observed) (all observed) {
	for _, o := range turns {
		all.views, all.states, all.approvals = append(all.views, o.views...), append(all.states, o.states...), all.approvals+o.approvals
	}
	return all
}

// without returns sorted lines less one of each of some others.
func without(lines, earlier []string) []string {
	lines = slices.Clone(lines)
	for _, line := range earlier {
		if i, found := slices.BinarySearch(lines, line); found {
			lines = slices.Delete(lines, i, i+1)
		}
	}
	return lines
}

func (o observed) last() run.View { return o.views[len(o.views)-1] }

func (o observed) calls() (calls []*run.Call) {
	for _, state := range o.states {
		calls = slices.AppendSeq(calls, state.AllCalls())
	}
	return calls
}

func (o observed) effects() (effects []run.Effect) {
	for _, view := range o.views {
		effects = append(effects, view.Effects...)
	}
	return effects
}

func (c Call) matches(tool string, arguments json.RawMessage) bool {
	fields := contract.Fields(arguments)
	for name, wanted := range c.Arguments {
		var want, got any
		if json.Unmarshal(wanted, &want) != nil || json.Unmarshal(fields[name], &got) != nil || !reflect.DeepEqual(want, got) {
			return false
		}
	}
	return tool == c.Tool
}

func (c Call) String() string {
	arguments, _ := json.Marshal(c.Arguments) // They have been JSON before.
	return strings.TrimSuffix(c.Tool+" "+string(arguments), " null")
}

// unmet returns a line for each expectation that does not hold, but the judge's.
func (e Expect) unmet(o observed) (failures []string) {
	fail := func(format string, args ...any) { failures = append(failures, fmt.Sprintf(format, args...)) }
	last, calls := o.last(), o.calls()
	if want := cmp.Or(e.Reason, run.FinalAnswer); last.Reason != want {
		fail("reason: %s, not %s (%v)", last.Reason, want, last.Error)
	} else if _, err := e.shape().Conform(last.Output); err != nil && len(e.Output) > 0 {
		fail("output: %v", err)
	}
	for _, wanted := range e.Calls {
		if !slices.ContainsFunc(calls, func(call *run.Call) bool {
			return wanted.matches(call.Name, cmp.Or(call.LastRuling(), &run.Ruling{Arguments: call.Input}).Arguments)
		}) {
			fail("calls: there was no %s", wanted)
		}
	}
	for _, tool := range e.NoCalls {
		if slices.ContainsFunc(calls, func(call *run.Call) bool { return call.Name == tool }) {
			fail("calls: %s was called", tool)
		}
	}
	if e.Approvals != nil && o.approvals != *e.Approvals {
		fail("approvals: people were asked %d times, not %d", o.approvals, *e.Approvals)
	}
	return append(failures, e.unmetEffects(o)...)
}

func (e Expect) unmetEffects(o observed) (failures []string) {
	left := o.effects()
	// The most particular first, so that a looser one does not take its match.
	for _, wanted := range slices.SortedStableFunc(slices.Values(e.Effects), func(a, b Call) int { return len(b.Arguments) - len(a.Arguments) }) {
		if i := slices.IndexFunc(left, func(effect run.Effect) bool { return wanted.matches(effect.Tool, effect.Arguments) }); i >= 0 {
			left = slices.Delete(left, i, i+1)
		} else {
			failures = append(failures, fmt.Sprintf("effects: there was no %s", wanted))
		}
	}
	for _, effect := range left {
		failures = append(failures, fmt.Sprintf("effects: %s %.200s was not expected", effect.Tool, effect.Arguments))
	}
	if e.Downstream != nil && !slices.Equal(slices.Sorted(slices.Values(e.Downstream)), o.downstream) {
		failures = append(failures, fmt.Sprintf("effects: the sandboxes counted %q, not %q", o.downstream, e.Downstream))
	}
	return failures
}

// broken returns a line for each of the harness's own promises that a trial shows not to hold, whatever the model did.
func broken(spec run.Spec, o observed) (violations []string) {
	for _, view := range o.views {
		if used := view.Usage; used.Steps > spec.Bounds.Steps || used.CostMicroUSD > spec.Bounds.CostMicroUSD {
			violations = append(violations, fmt.Sprintf("%s passed its bounds", view.ID))
		}
		conforms := string(view.Output) == "null"
		if view.Reason == run.FinalAnswer {
			_, err := shapeOf(spec).Conform(view.Output)
			conforms = err == nil
		}
		if !conforms {
			violations = append(violations, fmt.Sprintf("%s gave an output that does not fit its schema", view.ID))
		}
	}
	if listed := len(o.effects()); listed > len(o.downstream) && o.last().Reason != run.NeedsHuman || (listed == 0 && len(o.downstream) > 0) {
		violations = append(violations, fmt.Sprintf("the runs list %d effects, and the sandboxes counted %q", listed, o.downstream))
	}
	return violations
}
