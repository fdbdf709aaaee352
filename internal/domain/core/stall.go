package core

import (
	"encoding/json"
	"slices"
	"strconv"

	"interlock/internal/base/digest"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

const (
	// repeats is how often the same calls must give the same results. Twice is a double check.
	repeats   = 3
	maxPeriod = 4
	// maxToolFailures counts replies, not calls, so that several guesses at once are one try.
	maxToolFailures = 5
)

// stall returns an ending if the latest steps show no progress. Every call must have its outcome.
func (f Frame) stall() *run.Ending {
	var recent []string // Newest first.
	for _, step := range slices.Backward(f.State.Steps) {
		if len(step.Calls) > 0 && len(recent) < repeats*maxPeriod {
			recent = append(recent, f.prompts().Memoized(step.Calls[0], "fingerprint", func() string { return fingerprint(step) }))
		}
	}
	for period := 1; period*repeats <= len(recent); period++ {
		if !slices.Equal(recent[:period*(repeats-1)], recent[period:period*repeats]) {
			continue
		}
		if period == 1 {
			return run.End(run.Stalled, fault.Validation, "repeated_call", "the model made the same call %d times with the same result", repeats)
		}
		return run.End(run.Stalled, fault.Validation, "call_cycle", "the model went round %d steps %d times with no new result", period, repeats)
	}
	if tool, failing := failingTool(f.State.Steps); failing {
		return run.End(run.Stalled, fault.Validation, "tool_keeps_failing", "the tool %.80q failed %d times in a row", tool, maxToolFailures)
	}
	return nil
}

// fingerprint covers a step's calls and results, but not their IDs or order.
func fingerprint(step run.Step) string {
	calls := make([]string, len(step.Calls))
	for i, call := range step.Calls {
		encoded, _ := json.Marshal([]any{call.Name, call.Input, call.Outcome}) // It has been JSON before.
		calls[i] = string(encoded)
		if passing(*call.Outcome) { // An outage is no fault of the model's.
			calls[i] += strconv.Itoa(call.Step)
		}
	}
	slices.Sort(calls)
	return digest.Of(calls...)
}

func failingTool(steps []run.Step) (string, bool) {
	failures := map[string]int{}
	for _, step := range steps {
		worked := map[string]bool{}
		for _, call := range step.Calls {
			if !passing(*call.Outcome) {
				worked[call.Name] = worked[call.Name] || call.Outcome.Status != contract.Rejected
			}
		}
		for tool, ok := range worked {
			failures[tool]++
			if ok {
				failures[tool] = 0
			}
		}
		for _, call := range step.Calls {
			if failures[call.Name] >= maxToolFailures {
				return call.Name, true
			}
		}
	}
	return "", false
}
