package core_test

import (
	"fmt"
	"strings"
	"time"

	"interlock/internal/domain/ceiling"
	"interlock/internal/domain/core"
	"interlock/internal/domain/model"
	"interlock/internal/domain/quota"
	"interlock/internal/domain/run"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

// The output has kinds, codes and keys, and no prose, so that rewording a message or a prompt changes no script.

const indent = "    "

func (d *driver) print(format string, args ...any) {
	d.out.WriteString(indent + fmt.Sprintf(format, args...) + "\n")
}

func (d *driver) printReady(title string, ready core.Ready) {
	if len(ready.Events) == 0 {
		return
	}
	d.print("%s:", title)
	for _, event := range ready.Events {
		d.print("  %s", describeEvent(event))
	}
	if spent := ready.Use[quota.Spend]; spent != 0 {
		d.print("  + count $%g", float64(spent)/1e6)
	}
	if calls := ready.Use[quota.ToolCalls]; calls != 0 {
		d.print("  + count calls=%d", calls)
	}
	printCharges := func(verb string, charges []ceiling.Charge) {
		for _, charge := range charges {
			d.print("  + %s %d of the ceiling %s", verb, charge.Amount, charge.Ceiling)
		}
	}
	printCharges("release", ready.Released)
	if ready.Grant != nil {
		printCharges("reserve", ready.Grant.Charges)
	}
	if ready.Turn != nil {
		d.print("  + the conversation's turn")
	}
}

func describeEvent(e run.Event) string {
	words := []string{string(e.Kind())}
	if e.Call > 0 {
		words = append(words, fmt.Sprintf("#%d", e.Call))
	}
	switch {
	case e.Replied != nil:
		words = append(words, string(e.Replied.Stop), labelled("flaw", e.Replied.Flaw))
	case e.Failed != nil:
		words = append(words, string(e.Failed.Kind))
	case e.Ruled != nil:
		words = append(words, describeRuling(*e.Ruled)...)
	case e.Decided != nil:
		words = append(words, string(e.Decided.Choice))
	case e.Outcome() != nil:
		words = append(words, string(e.Outcome().Status))
		if cause := e.Outcome().Error; cause != nil {
			words = append(words, cause.Code)
		}
	case e.Held != nil:
		words = append(words, e.Held.Code)
	case e.Stopping != nil:
		words = append(words, describeEnding(*e.Stopping))
	case e.Finished != nil:
		words = append(words, describeEnding(*e.Finished))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func describeRuling(r run.Ruling) []string {
	words := []string{string(r.Verdict), labelled("rules", strings.Join(r.Rules, ","))}
	if r.ApprovedBy != "" {
		words = append(words, "approved")
	}
	if r.Ticket != nil {
		words = append(words, labelled("ticket", shortKey(r.Ticket.DownstreamKey())))
	}
	return append(words, labelled("repeats", shortKey(r.Repeats)))
}

func describeEnding(e run.Ending) string {
	if e.Error == nil {
		return string(e.Reason)
	}
	return string(e.Reason) + " " + e.Error.Code
}

func (d *driver) printAction() {
	in := func(until time.Time) time.Duration { return until.Sub(d.now).Round(time.Millisecond) }
	switch a := d.action.(type) {
	case core.Ask:
		d.print("next: ask the model%s", describeResults(a.Request.Messages))
	case core.Gate:
		d.print("next: gate %s", describeCalls(a.Calls...))
	case core.Execute:
		calls := describeCalls(a.Calls...)
		if a.Fresh {
			calls += ", freshly granted"
		}
		d.print("next: execute %s", calls)
	case core.Reconcile:
		d.print("next: reconcile %s", describeCalls(a.Call))
	case core.Await:
		d.print("next: await a decision for %s", in(a.Until))
	case core.Sleep:
		d.print("next: sleep %s", in(a.Until))
	case core.Hold:
		d.print("next: hold %s for %s", a.Hold.Code, in(a.Until))
	case core.End:
		d.printEnd()
	default:
		d.print("next: %T", a)
	}
}

func (d *driver) printEnd() {
	state := d.machine.State
	d.print("next: end as %s, with steps=%d effects=%d", state.Ending.Reason, state.Usage.Steps, len(d.downstream.keys))
	for _, action := range testkit.Actions(state, d.tools) {
		d.print("  action %s: %s", action.Tool, action.Status)
	}
	if at := d.machine.FollowUpAt(d.now); !at.IsZero() {
		d.print("  follow up in %s", at.Sub(d.now))
	}
}

// describeResults says which calls the end of a prompt answers.
func describeResults(messages []model.Message) (text string) {
	for i, block := range messages[len(messages)-1].Blocks {
		switch result := block.ToolResult; {
		case result == nil:
		case result.Failed:
			text += fmt.Sprintf(", with an error for #%d", i+1)
		default:
			text += fmt.Sprintf(", with a result for #%d", i+1)
		}
	}
	return text
}

func describeCalls(calls ...*run.Call) string {
	var names []string
	for _, call := range calls {
		name := fmt.Sprintf("#%d %s", call.Number, call.Name)
		if ticket := call.Ticket(); ticket != nil {
			name += " " + labelled("ticket", shortKey(ticket.DownstreamKey()))
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}

func shortKey(downstreamKey string) string {
	if downstreamKey == "" {
		return ""
	}
	ticket := contract.TicketOf(downstreamKey)
	return fmt.Sprintf("%.6s-%d", ticket.Key, ticket.Generation)
}

func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + "=" + value
}
