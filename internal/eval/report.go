package eval

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"interlock/internal/terminal"
	"interlock/shared/attest"
)

// Report is an eval's result, beside the last accepted one.
type Report struct {
	Result   attest.Attestation  `json:"result"`
	Accepted *attest.Attestation `json:"last_accepted"`
	Trials   []Trial             `json:"trials"`
	PassMark float64             `json:"pass_mark"`
	// Withheld says why no attestation was written. It is empty if one was.
	Withheld string `json:"not_attested_because,omitempty"`
}

// Passed reports whether the agent met its mark, and the harness its promises.
func (r Report) Passed() bool {
	return r.Result.Score.PassK >= cmp.Or(r.PassMark, 1) && !slices.ContainsFunc(r.Trials, func(t Trial) bool { return len(t.Violations) > 0 })
}

// Print writes the report for a person.
func (r Report) Print(w io.Writer) {
	var judging int64
	for _, t := range r.Trials {
		judging += t.JudgeCostMicroUSD
		for _, failure := range t.Failures {
			terminal.Printf(w, "FAIL %s #%d  %s", t.Case, t.Repeat, strings.Join(strings.Fields(failure), " "))
		}
		for _, violation := range t.Violations {
			terminal.Printf(w, "HARNESS FAULT %s #%d  %s", t.Case, t.Repeat, violation)
		}
	}
	now := r.Result.Score
	terminal.Printf(w, "\n%s on %s: %d cases, %d times each; pass mark %g; judging cost $%.4f", r.Result.Agent, r.Result.Model, len(now.Cases), now.Repeats, r.PassMark, float64(judging)/1e6)
	terminal.Printf(w, "%-14s %7s %8s %6s %9s %14s", "", "pass^k", "success", "steps", "cost", "interventions")
	row := func(label string, s attest.Score) {
		terminal.Printf(w, "%-14s %7.2f %8.2f %6.1f %9s %14.2f", label, s.PassK, s.Success, s.Steps, fmt.Sprintf("$%.4f", s.CostUSD), s.Interventions)
	}
	if row("now", now); r.Accepted == nil {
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
