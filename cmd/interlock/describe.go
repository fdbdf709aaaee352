package main

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"interlock/internal/base/terminal"
	"interlock/internal/cli/figure"
	"interlock/internal/cli/review"
	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/shared/client"
)

// describe keeps standard output for the answer.
func describe(h host, view run.View) {
	if view.Mode == run.Shadow {
		terminal.Printf(h.stderr, "SHADOW: nothing is done and nobody is asked, whatever the reply says.")
	}
	if view.Output != nil && view.Reason == run.FinalAnswer && view.Removed == "" {
		terminal.Printf(h.stdout, "%s", client.Reply(view))
	}
	review.Actions(h.stderr, "action: ", view)
	for _, effect := range view.Effects {
		if overtaken(effect, view.Actions) {
			continue
		}
		terminal.Printf(h.stderr, "effect: %s %s %s %s", effect.Status, effect.Tool, effect.Arguments, effect.ID)
		if effect.ApprovalID != "" {
			terminal.Printf(h.stderr, "To say whether it happened: interlock approvals settle %s happened|did-not-happen", effect.ApprovalID)
		}
	}
	for _, approval := range view.WaitingFor {
		if approval.IsConfirmation() {
			review.Confirmation(h.stderr, approval)
			caller, _ := json.Marshal(approval.Requester) // It is a plain struct.
			terminal.Printf(h.stderr, "To decide, as its requester: interlock approvals approve|reject %s --actor '%s'", approval.ID, strings.ReplaceAll(string(caller), "'", `\u0027`))
			continue
		}
		terminal.Printf(h.stderr, "waiting for approval: %s %s%s", approval.Tool, approval.Arguments, review.Flags(views.Case{Approval: approval}))
		terminal.Printf(h.stderr, "%s\nTo decide: interlock approvals approve|reject %s", approval.Reason, approval.ID)
	}
	if view.HandOff != nil {
		terminal.Printf(h.stderr, "handed off: %q\nTo hand it back: interlock handoffs return %s", view.HandOff.Summary, view.ID)
	} else if view.Reason == run.HandedOff && view.Mode != run.Shadow {
		terminal.Printf(h.stderr, "A person has this conversation, so the agent is silent.")
	}
	if view.Held != nil {
		terminal.Printf(h.stderr, "waiting, because %s", view.Held.Message)
	}
	if view.Error != nil {
		terminal.Printf(h.stderr, "error: %v", view.Error)
	}
	if view.Removed != "" {
		terminal.Printf(h.stderr, "This request was answered earlier, and its content is %s.", view.Removed)
	}
	terminal.Printf(h.stderr, "%s: %s after %d steps, %s",
		view.ID, cmp.Or(string(view.Reason), string(view.Status)), view.Usage.Steps, figure.Dollars(view.Usage.CostMicroUSD))
}

// overtaken reports whether an effect, which is as it was when its run ended, has since failed or been settled.
func overtaken(effect run.Effect, today []actions.Entry) bool {
	i := slices.IndexFunc(today, func(a actions.Entry) bool { return a.EffectID == effect.ID })
	return i >= 0 && !strings.EqualFold(string(today[i].Status), string(effect.Status))
}
