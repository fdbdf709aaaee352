// Package figure words numbers and spans for people, alike in the terminal and the console.
package figure

import (
	"fmt"
	"strings"
	"time"

	"interlock/internal/domain/views/trace"
)

// Dollars keeps a fraction of a cent, since that is what a step costs.
func Dollars(microUSD int64) string { return fmt.Sprintf("$%.4f", float64(microUSD)/1e6) }

// Duration keeps two or three digits.
func Duration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	default:
		return d.Round(time.Second).String()
	}
}

// Millis is Duration for a number of milliseconds.
func Millis(ms int64) string { return Duration(time.Duration(ms) * time.Millisecond) }

// Facts is what is worth saying of a span beside its name and its duration. The first is how it ended.
func Facts(s trace.Span) (facts []string) {
	add := func(holds bool, format string, args ...any) {
		if holds {
			facts = append(facts, fmt.Sprintf(format, args...))
		}
	}
	add(s.Outcome != "", "%s", s.Outcome)
	add(s.Outcome == "" && s.Open(), "open")
	add(s.Code != "" && s.Code != s.Outcome, "%s", s.Code)
	add(s.Usage.Steps > 0, "%d steps", s.Usage.Steps)
	add(s.Usage.Total() > 0, "%d → %d tokens", s.Usage.Total()-s.Usage.Output, s.Usage.Output)
	add(s.Usage.CostMicroUSD > 0 && s.Kind != trace.Call, "%s", Dollars(s.Usage.CostMicroUSD))
	add(s.Retries > 0, "%d retries", s.Retries)
	add(len(s.Rules) > 0, "%s", strings.Join(s.Rules, ", "))
	add(s.Ref != "" && s.Kind != trace.Gate, "%s", s.Ref)
	return facts
}
