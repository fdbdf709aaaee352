// Package progress tells a person at a terminal what a run is doing.
package progress

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"interlock/internal/base/terminal"
	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/shared/fault"
)

// Printer returns the function that prints one run's events, and its sub-agents'.
func Printer(w io.Writer) func(depth int, event views.FeedEvent) {
	runs := map[int]*position{}
	return func(depth int, e views.FeedEvent) {
		if e.Type == "accepted" || runs[depth] == nil {
			runs[depth] = &position{said: map[string]bool{}}
		}
		// Every line is marked, so that none of a model's can pass for the command's own.
		for line := range strings.Lines(runs[depth].next(e)) {
			terminal.Printf(w, "%s%s", strings.Repeat("│ ", depth+1), strings.TrimSuffix(line, "\n"))
		}
	}
}

// position is where one run has got to.
type position struct {
	step  int
	calls []model.ToolUse
	// failing is set while the model has not answered the step.
	failing bool
	// said has the failures that have been told of in this step, so that an outage takes one line and not one for each try.
	said map[string]bool
}

func (p *position) next(e views.FeedEvent) string {
	switch e.Type {
	case run.EventAsked:
		if p.failing {
			return ""
		}
		p.step++
		clear(p.said)
	case run.EventFailed:
		p.failing = true
		if !p.first(fmt.Sprint("model ", cmp.Or(e.Error, &fault.Error{}).Code)) {
			return ""
		}
	case run.EventDeferred:
		if !p.first(fmt.Sprint(e.Call, e.Outcome.Status)) {
			return ""
		}
	case run.EventReplied, run.EventCompacted:
		p.failing, p.calls = false, e.Calls
	default:
	}
	tool := ""
	if e.Call > 0 && e.Call <= len(p.calls) {
		tool = fmt.Sprintf("%.64s", p.calls[e.Call-1].Name)
	}
	return describe(e, p.step, tool)
}

func (p *position) first(failure string) bool {
	said := p.said[failure]
	p.said[failure] = true
	return !said
}

// describe is empty for an event that a person has no need to see.
func describe(e views.FeedEvent, step int, tool string) string {
	switch {
	case e.Type == run.EventAsked && e.Summarizes != run.Span{}:
		return fmt.Sprintf("step %d: summarizing earlier messages", step)
	case e.Type == run.EventAsked:
		return fmt.Sprintf("step %d", step)
	case e.Flaw != "":
		return strings.TrimSpace(fmt.Sprintf("  unusable reply (%s) %s", e.Flaw, e.Why))
	case e.Type == run.EventReplied:
		return replied(e)
	case e.Type == run.EventFailed:
		return fmt.Sprintf("  no reply: %v", e.Error)
	case e.Type == "call_ruled" && e.Verdict != run.Allow:
		return fmt.Sprintf("  %s: %s", tool, e.Verdict)
	case e.Type == "call_decided" && e.Decision != run.Withdraw:
		return fmt.Sprintf("  %s: a person's decision is %s", tool, e.Decision)
	case e.Type == run.EventDeferred:
		return fmt.Sprintf("  %s: %s; it will be taken up again", tool, e.Outcome.Status)
	case e.Type == "call_resolved" && e.Outcome.Error != nil:
		return fmt.Sprintf("  %s: %s (%s)", tool, e.Outcome.Status, e.Outcome.Error.Code)
	case e.Type == "call_resolved":
		return fmt.Sprintf("  %s: %s", tool, e.Outcome.Status)
	case e.Blocked:
		return fmt.Sprintf("  %s: a guardrail withheld its result", tool)
	case e.Type == "recovered":
		return "resumed, after its worker had died"
	default:
		return ""
	}
}

func replied(e views.FeedEvent) string {
	var text strings.Builder
	for line := range strings.Lines(strings.TrimSpace(e.Text)) {
		fmt.Fprintf(&text, "  > %s\n", strings.TrimSpace(line))
	}
	for _, call := range e.Calls {
		fmt.Fprintf(&text, "  calling %.64s %.200s\n", call.Name, call.Input)
	}
	return text.String()
}
