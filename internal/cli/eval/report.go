package eval

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"interlock/internal/base/terminal"
	"interlock/internal/domain/attest"
)

// Report is an eval's result, beside the last accepted one.
type Report struct {
	Result   attest.Attestation  `json:"result"`
	Accepted *attest.Attestation `json:"last_accepted"`
	Trials   []Trial             `json:"trials"`
	// FallbackTrials are those on the agent's fallback model.
	FallbackTrials []Trial `json:"fallback_trials,omitempty"`
	PassMark       float64 `json:"pass_mark"`
	// Withheld says why no attestation was written. It is empty if one was.
	Withheld string `json:"not_attested_because,omitempty"`
}

// AllTrials are those of every model.
func (r Report) AllTrials() []Trial { return slices.Concat(r.Trials, r.FallbackTrials) }

// Passed reports whether the agent met its mark on each model, and the harness its promises.
func (r Report) Passed() bool {
	mark := cmp.Or(r.PassMark, 1)
	if fallback := r.Result.Fallback; fallback != nil && fallback.Score.PassK < mark {
		return false
	}
	return r.Result.Score.PassK >= mark && !slices.ContainsFunc(r.AllTrials(), func(t Trial) bool { return len(t.Violations) > 0 })
}

// Print writes the report for a person.
func (r Report) Print(w io.Writer) {
	var judging int64
	for i, t := range r.AllTrials() {
		judging += t.JudgeCostMicroUSD
		name := fmt.Sprintf("%s #%d", t.Case, t.Repeat)
		if i >= len(r.Trials) {
			name += " on the fallback"
		}
		for _, failure := range t.Failures {
			terminal.Printf(w, "FAIL %s  %s", name, strings.Join(strings.Fields(failure), " "))
		}
		for _, violation := range t.Violations {
			terminal.Printf(w, "HARNESS FAULT %s  %s", name, violation)
		}
	}
	now := r.Result.Score
	terminal.Printf(w, "\n%s on %s: %d cases, %d times each; pass mark %g; judging cost $%.4f", r.Result.Agent, r.Result.Model, len(now.Cases), now.Repeats, r.PassMark, float64(judging)/1e6)
	terminal.Printf(w, "%-14s %7s %8s %6s %9s %14s", "", "pass^k", "success", "steps", "cost", "interventions")
	row := func(label string, s attest.Score) {
		terminal.Printf(w, "%-14s %7.2f %8.2f %6.1f %9s %14.2f", label, s.PassK, s.Success, s.Steps, fmt.Sprintf("$%.4f", s.CostUSD), s.Interventions)
	}
	row("now", now)
	if fallback := r.Result.Fallback; fallback != nil {
		row("fallback", fallback.Score)
		terminal.Printf(w, "The fallback is %s.", fallback.Model)
	}
	if r.Accepted == nil {
		terminal.Printf(w, "There is no accepted result to compare with.")
		return
	}
	row("last accepted", r.Accepted.Score)
	r.compare(w)
}

func (r Report) compare(w io.Writer) {
	moved := map[bool][]string{}
	for _, id := range slices.Sorted(maps.Keys(r.Result.Score.Cases)) {
		if was, known := r.Accepted.Score.Cases[id]; known && was != r.Result.Score.Cases[id] {
			moved[was] = append(moved[was], id)
		}
	}
	line := terminal.Labelled(w, 15)
	line("accepted", true, "%s, on %s", r.Accepted.At.Format(time.DateOnly), r.Accepted.Model)
	for _, list := range []struct {
		label string
		items []string
	}{{"changed since", r.Accepted.Changed(r.Result.Hashes)}, {"now failing", moved[true]}, {"now passing", moved[false]}} {
		line(list.label, len(list.items) > 0, "%s", strings.Join(list.items, ", "))
	}
}
